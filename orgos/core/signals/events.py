"""The events of a signal's life, and the two parts by which any event hands work on."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal

from orgos.core.signals.drafts import Draft
from orgos.files import times
from orgos.files.events import Event
from orgos.files.stored import Codec, Instant

NEVER = math.inf


def _load_expiry(stored: str) -> float:
    return NEVER if stored == "never" else times.from_iso(stored)


def _dump_expiry(at: float) -> str:
    return "never" if at == NEVER else times.iso(at)


Expiry = Annotated[float, Codec(_load_expiry, _dump_expiry)]


class Sending(Event, carrying="sends"):
    """Its drafts become signals exactly once: in this command, or after a crash in the next."""

    sends: tuple[Annotated[Draft, Codec(Draft.from_stored, Draft.stored)], ...] = ()

    def entry(self) -> dict[str, object]:
        entry = super().entry()
        if not self.sends:
            entry.pop("sends", None)
        return entry


class Consuming(Event, carrying="shares"):
    """It consumes these shares of that signal, if it has any. `actions.own_shares` gives the actor's."""

    signal: str | None = None
    shares: tuple[str, ...] | None = None
    note: str | None = None


class SignalEvent(Event):
    signal: str


class SignalTerms(SignalEvent):
    """Only the terms that change are stored. Each has the name of its field in `Signal`."""

    path: str | None = None
    digest: str | None = None
    marks: str | None = None
    type: str | None = None
    priority: str | None = None
    title: str | None = None
    sender: str | None = None
    to: tuple[str, ...] | None = None
    met: Instant | None = None
    created: Instant | None = None
    start: Instant | None = None
    due: Instant | None = None
    expires: Expiry | None = None
    wake: bool | None = None
    key: str | None = None
    cause: str | None = None
    thread: str | None = None
    hops: int | None = None
    status: str | None = None
    done_by: tuple[str, ...] | None = None
    consumed: tuple[str, ...] | None = None


class SignalMet(SignalTerms, name="signal.met"):
    """orgos has seen a new file in `signals/`."""


class SignalHandoff(SignalTerms, name="signal.handoff"):
    """As `signal.met`, where the signal is from a role, or is a follow-up."""


class SignalRenamed(SignalTerms, name="signal.renamed"):
    """An open signal's file has a new name."""

    was: str
    escalated: bool = False
    snoozed: Mapping[str, Instant] = {}


class SignalEdited(SignalTerms, name="signal.edited"):
    """The terms of an open signal have changed."""


class SignalReopened(SignalTerms, name="signal.reopened"):
    """A closed or expired signal is open again."""

    note: str | None = None


class SignalWithdrawn(SignalEvent, name="signal.withdrawn"):
    """Its file was deleted while it was open."""

    title: str = ""


class SignalExpired(SignalEvent, name="signal.expired"):
    """Its expiry came while it was open."""

    digest: str | None = None
    title: str = ""
    waiting: tuple[str, ...] = ()


class SignalClosed(SignalEvent, Sending, name="signal.closed"):
    """No share is left, or it was closed by hand."""

    how: Literal["done", "cancelled"]
    digest: str | None = None
    title: str = ""
    cut_short: tuple[str, ...] | None = None  # those who still had a share when it was closed by hand


class SignalArchived(SignalEvent, name="signal.archived"):
    """A closed signal's file moves to the archive."""

    path: str  # "" if the file was gone by then


class SignalEscalated(SignalEvent, Sending, name="signal.escalated"):
    """It is late, and its type's `escalate_to` is told."""


class SignalSkipped(SignalEvent, name="signal.skipped"):
    """A follow-up that was owed is not written: its chain is too long, or a signal with its key is open."""

    why: Literal["hops", "key"]
    cause: str = ""
    title: str = ""
    twin: str | None = None


class SignalConsumed(Consuming, name="signal.consumed"):
    """Its actor is done with it."""


class SignalAnswered(Consuming, name="signal.answered"):
    """A role consumed a signal from the founder, with a note that the brief shows."""


class SignalReplied(Consuming, Sending, name="signal.replied"):
    """Its actor consumed it, and sent a reply."""


class SignalForwarded(SignalEvent, name="signal.forwarded"):
    """Shares are handed on to others."""

    shares: tuple[str, ...]
    to: tuple[str, ...]
    title: str = ""
    hops: int | None = None
    note: str | None = None


class SignalSnoozed(SignalEvent, name="signal.snoozed"):
    """It is hidden from these recipients for a time."""

    shares: tuple[str, ...]
    until: Instant
    title: str = ""
    expires: Expiry | None = None


MET = (SignalMet, SignalHandoff)
