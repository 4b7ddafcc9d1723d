"""The events of the company as a whole."""

from collections.abc import Mapping

from orgos.files.events import Event
from orgos.files.stored import Instant


class RoleBooted(Event, name="role.booted"):
    """A boot record. Its actor is the role."""

    run: str | None = None
    inputs: Mapping[str, str] = {}  # the digest of each file that the role was given
    signals: tuple[str, ...] = ()
    tokens: int = 0


class JournalRewound(Event, name="journal.rewound"):
    """This clone's journal has lost events, as after `git stash`."""

    machine: str


class ClockJumped(Event, name="clock.jumped"):
    """By its clock, this clone had written nothing for months."""

    since: Instant


class AlertRaised(Event, name="trouble.raised"):
    """An alert is put in the brief."""

    trouble: str  # the alert's kind and id, as in `flag:archive`
    text: str


class AlertsDismissed(Event, name="trouble.dismissed"):
    """The founder took alerts out of the brief."""

    troubles: tuple[str, ...]
