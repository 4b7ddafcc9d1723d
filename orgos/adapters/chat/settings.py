"""The `channels` and `quiet_hours` of company.yaml, as they are written."""

import re
from typing import Annotated, Literal, NamedTuple

from orgos.core.state.roles import NAMES_ROLE
from orgos.files.records import Also, Spelled

Kind = Literal["telegram", "discord", "discord-webhook", "slack", "webhook"]

# Names of our own: an agent's program may well need TELEGRAM_BOT_TOKEN for a bot of its own.
VARIABLES: dict[Kind, str] = {
    "telegram": "ORGOS_TELEGRAM_TOKEN",
    "discord": "ORGOS_DISCORD_TOKEN",
    "discord-webhook": "ORGOS_DISCORD_WEBHOOK",
    "slack": "ORGOS_SLACK_WEBHOOK",
    "webhook": "ORGOS_WEBHOOK_URL",
}
VARIABLE_KEYS = ("token_env", "url_env", "webhook_env")

_CLOCK_TIME = r"(\d{1,2})(?:[:.](\d\d))? *([ap]m)?"
_HOURS_ON_DIAL = 12
_HOURS_IN_DAY = 24
_MINUTES_IN_HOUR = 60


def minute_of_day(hour: int, minute: int) -> int:
    return hour * _MINUTES_IN_HOUR + minute


def _parse_variable(written: str) -> str:
    match = re.fullmatch(r"\$?\{?([A-Za-z_][A-Za-z0-9_]{0,63})\}?", written)
    if not match:
        raise ValueError("takes the name of an environment variable, like MY_BOT_TOKEN, and not the secret.")
    return match[1]


def _refuse_secret(written: str) -> str:
    raise ValueError(
        "a secret does not belong in this file. Put it in an environment variable, and name that in "
        "'token_env' (a bot) or 'url_env' (a webhook)."
    )


def _parse_id(written: str) -> str:
    if not re.fullmatch(r"[0-9]{1,20}", written):
        raise ValueError(
            "is not a numeric id. Names can change hands; docs/chat.md shows how to find the id."
        )
    return written


def _parse_chat(written: str) -> str:
    """Telegram's groups have negative ids, and its public channels a name."""
    return written if re.fullmatch(r"-[0-9]{1,20}|@\w{1,64}", written) else _parse_id(written)


def _parse_base_url(written: str) -> str:
    if not re.fullmatch(r"https?://[^\s@?#/]+(/[^\s?#]*)?", written):
        raise ValueError("is not a base URL. Write it like https://api.telegram.org.")
    return written.rstrip("/")


def _parse_span(written: str) -> tuple[int, ...]:
    """Its start and end, in minutes of the day."""
    if match := re.fullmatch(rf"{_CLOCK_TIME} *(?:-|–|—|~|to) *{_CLOCK_TIME}", written.casefold()):
        start = _parse_clock_time(*match.groups()[:3])
        end = _parse_clock_time(*match.groups()[3:])
        if start is not None and end is not None and start != end:
            return start, end
    raise ValueError(f"'{written[:40]}' is not a span of the day. Write it like 22:00-07:00.")


def _parse_clock_time(hour_digits: str, minute_digits: str | None, am_or_pm: str | None) -> int | None:
    hour = int(hour_digits)
    minute = int(minute_digits or 0)
    last_hour = _HOURS_ON_DIAL if am_or_pm else _HOURS_IN_DAY
    if hour > last_hour or minute >= _MINUTES_IN_HOUR:
        return None
    hour %= last_hour  # both 12am and 24:00 are midnight
    if am_or_pm == "pm":
        hour += _HOURS_ON_DIAL
    return minute_of_day(hour, minute)


class Channel(NamedTuple):
    kind: Annotated[Kind, Also("type")]
    serves: Annotated[tuple[str, ...], Also("for", "roles", "role", "department"), NAMES_ROLE] = ()
    chat: Annotated[str, Spelled(_parse_chat), Also("chat_id", "channel", "channel_id")] = ""
    thread: Annotated[str, Spelled(_parse_id), Also("thread_id", "topic")] = ""
    founder_id: Annotated[str, Spelled(_parse_id), Also("founder", "user_id", "user")] = ""
    token_env: Annotated[str, Spelled(_parse_variable), Also(*VARIABLE_KEYS)] = ""
    base_url: Annotated[str, Spelled(_parse_base_url), Also("api_url")] = ""
    meetings: bool = False  # every meeting is shown in it, and what the founder writes there is said in it
    # A key only so that a secret which is written here gets its own error.
    token: Annotated[str, Spelled(_refuse_secret), Also("url", "webhook", "webhook_url", "bot_token")] = ""
    lines: dict[str, int] = {}

    def validate(self) -> None:
        if self.is_bot and not self.address:
            hint = " For a webhook, write 'kind: discord-webhook'." if self.kind == "discord" else ""
            raise ValueError(f"has no 'chat'. Add the id of the chat or channel.{hint}")
        if self.kind == "discord" and not self.chat.isdigit():
            raise ValueError("'chat' is not a Discord channel's id. Use Copy Channel ID.")
        if self.kind == "discord" and self.thread:
            raise ValueError("a thread is a channel to a Discord bot. Give its id as 'chat'.")
        if not self.is_bot and self.founder_id:
            raise ValueError(
                "a webhook cannot receive. Remove 'founder_id', or use a telegram or discord bot."
            )
        if not self.is_bot and self.base_url:
            raise ValueError(f"a webhook's whole URL comes from {self.variable}. Remove 'base_url'.")

    @property
    def is_bot(self) -> bool:
        return self.kind in ("telegram", "discord")

    @property
    def receives(self) -> bool:
        return bool(self.founder_id)

    @property
    def variable(self) -> str:
        """The environment variable that holds its secret."""
        return self.token_env or VARIABLES[self.kind]

    @property
    def address(self) -> str:
        """A person's own chat with a Telegram bot has that person's id."""
        if self.kind == "telegram":
            return self.chat or self.founder_id
        return self.chat


class Keys(NamedTuple):
    channels: dict[str, Channel | None] = {}
    quiet_hours: Annotated[tuple[int, ...], Spelled(_parse_span)] = ()
