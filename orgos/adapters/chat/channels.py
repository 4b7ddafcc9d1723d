"""A company's channels: which can be used, whose each is, and since when."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from orgos.adapters.chat.events import ChatOpened
from orgos.adapters.chat.settings import VARIABLE_KEYS, VARIABLES, Channel, Keys, minute_of_day
from orgos.core.state import settings
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import header
from orgos.files.errors import OrgosError, Problem
from orgos.files.ledger import Topic
from orgos.files.queries import Bookmark

# Where in the journal each channel was first met.
OPENED: Topic[Bookmark, ChatOpened] = Topic(
    name="chat channels",
    events=(ChatOpened,),
    keys=lambda event: [event.channel],
    fold=lambda first, event, name: first or Bookmark(n=event.n, at=event.at),
)


class _UncheckedKeys(NamedTuple):
    """`channels` just as it is written, mistakes included."""

    channels: Any = None


def usable(snap: Snapshot) -> dict[str, Channel]:
    keys = snap.config(Keys).record or Keys()
    return {name: channel for name, channel in keys.channels.items() if channel}


def recipients(snap: Snapshot, name: str, channel: Channel) -> tuple[str, ...]:
    """The roles, departments or founder whose channel it is. `problems` reports a name that is unknown."""
    known: list[str] = []
    for recipient in channel.serves or (name,):
        with suppress(OrgosError):
            known += snap.team.recipients([recipient])
    return tuple(known)


def for_recipient(snap: Snapshot, recipient: str) -> list[str]:
    """Its channels' names. A role with none uses its department's, and a department with none its members'."""
    serving = snap.memo(_by_recipient)
    if recipient in serving:
        return serving[recipient]
    role = snap.team.roles.get(recipient)
    if role and role.department in serving:
        return serving[role.department]
    members = snap.team.members(recipient)
    return list(dict.fromkeys(name for member in members for name in serving.get(member, ())))


def in_quiet_hours(snap: Snapshot) -> bool:
    keys = snap.config(Keys).record
    if not (keys and keys.quiet_hours):
        return False
    start, end = keys.quiet_hours
    local = datetime.fromtimestamp(snap.now, snap.zone)
    now = minute_of_day(local.hour, local.minute)
    if start < end:
        return start <= now < end
    return now >= start or now < end  # they run over midnight


def record_new(tx: Transaction) -> None:
    """A new channel is told what happens from now on, and not the company's past."""
    for name in usable(tx):
        if name not in tx.ledger.live(OPENED):
            tx.record_housekeeping([ChatOpened(channel=name)])


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.config(Keys).problems
    for name, channel in usable(snap).items():
        if channel.meetings and not channel.serves:
            continue  # it need be nobody's
        try:
            snap.team.recipients(channel.serves or (name,))
        except OrgosError as error:
            line = channel.lines.get("serves") or channel.lines.get("")
            hint = "" if channel.serves else f" Say whose channel it is, such as 'for: {FOUNDER}'."
            message = f"channels: {name}: {error}{hint}"
            yield Problem(path=settings.PATH, line=line, severity="error", message=message)


def secret_variables(snap: Snapshot) -> Iterator[str]:
    """The variables to keep from agents. Those of a channel with a mistake in it count too."""
    yield from VARIABLES.values()
    written = (snap.config(_UncheckedKeys).record or _UncheckedKeys()).channels or ()
    entries = written.values() if isinstance(written, dict) else written
    variable_keys = set(map(header.key, VARIABLE_KEYS))
    for entry in entries:
        if isinstance(entry, dict):
            for key, value in entry.items():
                if header.key(key) in variable_keys:
                    yield str(value).strip("${}")


def _by_recipient(snap: Snapshot) -> dict[str, list[str]]:
    serving: dict[str, list[str]] = {}
    for name, channel in usable(snap).items():
        for recipient in recipients(snap, name, channel):
            serving.setdefault(recipient, []).append(name)
    return serving
