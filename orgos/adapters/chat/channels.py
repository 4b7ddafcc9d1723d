"""The `channels` and `quiet_hours` of company.yaml."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple

from orgos.core.state import settings
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import header, times
from orgos.files.errors import OrgosError, Problem
from orgos.files.ledger import UntypedTopic
from orgos.files.records import Also, Spelled

# Names of our own: an agent's program may well need TELEGRAM_BOT_TOKEN for a bot of its own.
VARIABLES = {
    "telegram": "ORGOS_TELEGRAM_TOKEN",
    "discord": "ORGOS_DISCORD_TOKEN",
    "discord-webhook": "ORGOS_DISCORD_WEBHOOK",
    "slack": "ORGOS_SLACK_WEBHOOK",
    "webhook": "ORGOS_WEBHOOK_URL",
}
BOTS = ("telegram", "discord")
_VARIABLE_KEYS = ("token_env", "url_env", "webhook_env")


def _variable(given: str) -> str:
    if not (name := re.fullmatch(r"\$?\{?([A-Za-z_][A-Za-z0-9_]{0,63})\}?", given)):
        raise ValueError("takes the name of an environment variable, like MY_BOT_TOKEN, and not the secret.")
    return name[1]


def _no_secret(given: str) -> str:
    raise ValueError(
        "a secret does not belong in this file. Put it in an environment variable, and name that in "
        "'token_env' (a bot) or 'url_env' (a webhook)."
    )


def _number(given: str) -> str:
    if not re.fullmatch(r"[0-9]{1,20}", given):
        raise ValueError(
            "is not a numeric id. Names can change hands; docs/chat.md shows how to find the id."
        )
    return given


def _chat(given: str) -> str:
    return given if re.fullmatch(r"-[0-9]{1,20}|@\w{1,64}", given) else _number(given)


def _base_url(given: str) -> str:
    if not re.fullmatch(r"https?://[^\s@?#/]+(/[^\s?#]*)?", given):
        raise ValueError("is not a base URL. Write it like https://api.telegram.org.")
    return given.rstrip("/")


def _hours(given: str) -> tuple[int, ...]:
    """Its start and end, in minutes of the day."""
    clock = r"(\d{1,2})(?:[:.](\d\d))? *([ap]m)?"
    found = re.fullmatch(rf"{clock} *(?:-|–|—|~|to) *{clock}", given.casefold())
    minutes = []
    for hour, minute, half in (found.groups()[:3], found.groups()[3:]) if found else ():
        if int(hour) <= (12 if half else 24) and int(minute or 0) < 60:
            of_day = int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour) % 24
            minutes.append(of_day * 60 + int(minute or 0))
    if len(set(minutes)) != 2:
        raise ValueError(f"'{given[:40]}' is not a span of the day. Write it like 22:00-07:00.")
    return tuple(minutes)


class Channel(NamedTuple):
    kind: Annotated[Literal["telegram", "discord", "discord-webhook", "slack", "webhook"], Also("type")]
    serves: Annotated[tuple[str, ...], Also("for", "roles", "role", "department")] = ()
    chat: Annotated[str, Spelled(_chat), Also("chat_id", "channel", "channel_id")] = ""
    thread: Annotated[str, Spelled(_number), Also("thread_id", "topic")] = ""
    founder_id: Annotated[str, Spelled(_number), Also("founder", "user_id", "user")] = ""
    token_env: Annotated[str, Spelled(_variable), Also(*_VARIABLE_KEYS)] = ""
    base_url: Annotated[str, Spelled(_base_url), Also("api_url")] = ""
    token: Annotated[str, Spelled(_no_secret), Also("url", "webhook", "webhook_url", "bot_token")] = ""
    lines: dict[str, int] = {}

    def validate(self) -> None:
        if self.kind in BOTS and not self.address:
            hook = " For a webhook, write 'kind: discord-webhook'." if self.kind == "discord" else ""
            raise ValueError(f"has no 'chat'. Add the id of the chat or channel.{hook}")
        if self.kind == "discord" and not self.chat.isdigit():
            raise ValueError("'chat' is not a Discord channel's id. Use Copy Channel ID.")
        if self.kind == "discord" and self.thread:
            raise ValueError("a thread is a channel to a Discord bot. Give its id as 'chat'.")
        if self.kind not in BOTS and self.founder_id:
            raise ValueError(
                "a webhook cannot receive. Remove 'founder_id', or use a telegram or discord bot."
            )
        if self.kind not in BOTS and self.base_url:
            raise ValueError(f"a webhook's whole URL comes from {self.variable}. Remove 'base_url'.")

    @property
    def variable(self) -> str:
        return self.token_env or VARIABLES[self.kind]

    @property
    def address(self) -> str:
        """A person's own chat with a Telegram bot has that person's id."""
        return self.chat or (self.founder_id if self.kind == "telegram" else "")


class Keys(NamedTuple):
    channels: dict[str, Channel | None] = {}
    quiet_hours: Annotated[tuple[int, ...], Spelled(_hours)] = ()


class _Unchecked(NamedTuple):
    channels: Any = None


OPENED: UntypedTopic[tuple[int, float]] = UntypedTopic(
    "chat channels",
    ("chat.opened",),
    lambda event: [event.data["channel"]],
    lambda first, event, key: first or (event.n, event.at),
)


def usable(snap: Snapshot) -> dict[str, Channel]:
    keys = snap.config(Keys).record
    return {name: channel for name, channel in (keys.channels if keys else {}).items() if channel}


def served(snap: Snapshot, name: str, channel: Channel) -> tuple[str, ...]:
    """The roles, departments or founder whose channel it is. `problems` reports a name that is unknown."""
    found: list[str] = []
    for recipient in channel.serves or (name,):
        with suppress(OrgosError):
            found += snap.team.recipients([recipient])
    return tuple(found)


def of(snap: Snapshot, recipient: str) -> list[str]:
    """A recipient's channels. A role that has none of its own uses its department's."""
    serving = snap.memo(_by_recipient)
    role = snap.team.roles.get(recipient)
    own = serving.get(recipient) or (role and serving.get(role.department))
    members = snap.team.members(recipient)
    return own or list(dict.fromkeys(name for member in members for name in serving.get(member, ())))


def _by_recipient(snap: Snapshot) -> dict[str, list[str]]:
    serving: dict[str, list[str]] = {}
    for name, channel in usable(snap).items():
        for recipient in served(snap, name, channel):
            serving.setdefault(recipient, []).append(name)
    return serving


def is_quiet(snap: Snapshot) -> bool:
    keys = snap.config(Keys).record
    if not (keys and keys.quiet_hours):
        return False
    start, end = keys.quiet_hours
    hour, minute = map(int, times.show(snap.now, snap.zone, "%H %M").split())
    return (hour * 60 + minute - start) % 1440 < (end - start) % 1440


def meet(tx: Transaction) -> None:
    """A new channel is told what happens from now on, and not the company's past."""
    for name in usable(tx):
        if name not in tx.ledger.live(OPENED):
            tx.untyped_append([{"event": "chat.opened", "channel": name}])


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.config(Keys).problems
    for name, channel in usable(snap).items():
        line = channel.lines.get("serves") or channel.lines.get("")
        try:
            snap.team.recipients(channel.serves or (name,))
        except OrgosError as error:
            hint = "" if channel.serves else f" Say whose channel it is, such as 'for: {FOUNDER}'."
            yield Problem(settings.PATH, line, "error", f"channels: {name}: {error}{hint}")


def secrets(snap: Snapshot) -> Iterator[str]:
    """Also those of a channel that has a mistake in it, which must not hand its token to the agents."""
    yield from VARIABLES.values()
    written = (snap.config(_Unchecked).record or _Unchecked()).channels
    wanted = set(map(header.key, _VARIABLE_KEYS))
    for keys in written.values() if isinstance(written, dict) else written or ():
        for key, value in keys.items() if isinstance(keys, dict) else ():
            if header.key(key) in wanted:
                yield str(value).strip("${}")
