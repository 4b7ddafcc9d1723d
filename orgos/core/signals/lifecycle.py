"""A signal's life, folded from the journal."""

import sys
from typing import Literal, NamedTuple

from orgos.core.signals.events import (
    NEVER,
    Consuming,
    SignalArchived,
    SignalClosed,
    SignalConsumed,
    SignalEdited,
    SignalEscalated,
    SignalEvent,
    SignalExpired,
    SignalForwarded,
    SignalHandoff,
    SignalMet,
    SignalRenamed,
    SignalReopened,
    SignalSnoozed,
    SignalTerms,
    SignalWithdrawn,
)
from orgos.core.state.roles import FOUNDER
from orgos.files.events import Event
from orgos.files.ledger import Topic

State = Literal["open", "scheduled", "done", "expired", "withdrawn", "renamed"]
End = Literal["", "done", "cancelled", "expired", "withdrawn", "renamed"]
Colour = Literal["green", "yellow", "red"]

DOTS = {"green": "🟢", "yellow": "🟡", "red": "🔴"}


class Note(NamedTuple):
    """Something that someone did with a signal."""

    what: str  # done, forwarded to ..., snoozed, brought back or reopened
    actor: str
    at: float
    text: str


class Signal(NamedTuple):
    """No field depends on the time. A *share* is an entry of `to`: a role, a department or the founder.

    A share keeps the name that it had when the signal was met. `Team.follow` tells who answers for it today.
    """

    id: str
    # From `path` to `consumed` these are its terms. Their names are keys in users' journals: never rename one.
    path: str = ""
    digest: str = ""  # of its file's text
    marks: str = ""  # see resolve.py. Empty while its terms rest on a file that cannot be read.
    type: str = "message"
    priority: str = "normal"
    title: str = ""
    sender: str = ""
    to: tuple[str, ...] = ()
    met: float = 0  # when orgos first saw its file
    created: float = 0
    start: float = 0  # when its SLA starts to run
    due: float = 0
    expires: float | None = None
    wake: bool = False  # it wakes its roles whatever its priority
    key: str = ""  # while it is pending, no other signal with this key is sent
    cause: str = ""  # the id of what it follows from
    thread: str = ""  # the id of the signal that began its thread; empty in that one
    hops: int = 0  # follow-ups and forwards that led to it
    status: str = ""  # done or cancelled, typed by hand
    done_by: tuple[str, ...] = ()  # the shares that were consumed by hand, in its header
    consumed: tuple[str, ...] = ()  # and those that were consumed by a command
    # The rest follows from its other events.
    snoozed: tuple[tuple[str, float], ...] = ()  # each share, and when it comes back
    notes: tuple[Note, ...] = ()
    escalated: bool = False
    end: End = ""  # how it ended, once that is journalled. `state` knows sooner.
    ended: float = 0  # and when
    archived: str | None = None  # its path in the archive; "" if the file was gone by then
    copies: tuple[str, ...] = ()  # digests of a follow-up as each clone wrote it

    @property
    def waiting(self) -> tuple[str, ...]:
        """The shares that nobody has consumed."""
        if self.status or self.end in ("done", "cancelled"):
            return ()
        gone = self.consumed + self.done_by
        return _without(self.to, gone) if gone else self.to

    @property
    def current_path(self) -> str:
        """Where its file lies, in the archive or not. Empty if the file was gone when it was to be archived."""
        return self.path if self.archived is None else self.archived

    def awake(self, now: float) -> tuple[str, ...]:
        """The waiting shares that are not snoozed."""
        if not self.snoozed:
            return self.waiting
        comes_back = dict(self.snoozed)
        return tuple(share for share in self.waiting if comes_back.get(share, 0) <= now)

    def state(self, now: float) -> State:
        """It is `scheduled` before its `not_before`, and while every waiting share is snoozed."""
        if self.end:
            return "done" if self.end == "cancelled" else self.end
        handled = self.status or self.consumed or self.done_by
        if handled and not self.waiting:
            return "done"
        if self.expires is not None and now >= self.expires:
            return "expired"
        # Only `not_before` hides a signal. A sender's clock that ran ahead does not.
        if now < self.start and self.start != self.created:
            return "scheduled"
        if self.snoozed and not self.awake(now):
            return "scheduled"
        return "open"

    @property
    def is_answer_to_founder(self) -> bool:
        """Such a signal is information. Nobody waits on it, so it is never late."""
        return self.type == "reply" and self.to == (FOUNDER,)

    def is_late(self, now: float) -> bool:
        return self.due < now and not self.is_answer_to_founder

    def colour(self, now: float) -> Colour:
        """Green within its SLA, yellow for as long again, and then red. It stops changing when it ends."""
        at = self.ended if self.end else now
        if not self.is_late(at):
            return "green"
        sla = self.due - self.start
        return "yellow" if at - self.due < sla else "red"


TERMS = Signal._fields[Signal._fields.index("path") : Signal._fields.index("consumed") + 1]
_POSITIONS = {term: Signal._fields.index(term) for term in TERMS}
_BLANK = Signal(id="")


def changed_terms(old: Signal | None, new: Signal) -> dict[str, object]:
    """The fields of the `SignalTerms` event that turns `old` into `new`."""
    old = old or _BLANK
    terms: dict[str, object] = {
        term: new[position] for term, position in _POSITIONS.items() if new[position] != old[position]
    }
    if "expires" in terms and new.expires is None:
        terms["expires"] = NEVER  # None would be left out, and read as no change
    return terms


def keys(event: SignalEvent | Consuming) -> list[str]:
    """The ids of the signals that an event changes."""
    if isinstance(event, SignalRenamed):
        return [event.signal, event.was]
    if event.signal is None:
        return []
    return [event.signal]


def fold(signal: Signal | None, event: SignalEvent | Consuming, key: str) -> Signal | None:
    if isinstance(event, (SignalMet, SignalHandoff, SignalRenamed)):
        if key == event.signal:
            return _met(signal, event)
        # This is the signal under its old name.
        return signal._replace(end="renamed", ended=event.at) if signal else None
    if signal is None:
        return None
    if isinstance(event, (Consuming, SignalForwarded, SignalSnoozed)):
        return _handled(signal, event)
    if isinstance(event, (SignalClosed, SignalExpired, SignalWithdrawn)):
        return _ended(signal, event)
    return _updated(signal, event)


def _met(signal: Signal | None, event: SignalMet | SignalHandoff | SignalRenamed) -> Signal:
    # Only a follow-up, which has a cause, is written by several clones.
    copies = (event.digest,) if event.cause and event.digest else ()
    if signal and signal.end != "renamed":
        # Several clones may meet one file, and the first to do so fixes its terms.
        return signal._replace(copies=signal.copies + copies)
    if not (event.to and event.path and event.due):
        raise ValueError(event.signal)  # the ledger reports the line as malformed
    new = Signal(id=event.signal, copies=copies)
    if isinstance(event, SignalRenamed):
        new = new._replace(escalated=event.escalated, snoozed=tuple(event.snoozed.items()))
    return _with_terms(new, event)


def _handled(signal: Signal, event: Consuming | SignalForwarded | SignalSnoozed) -> Signal:
    """What a recipient did with its shares."""
    if isinstance(event, SignalForwarded):
        return _forwarded(signal, event)
    if isinstance(event, SignalSnoozed):
        return _snoozed(signal, event)
    if event.shares is None:
        return signal
    consumed = tuple(dict.fromkeys(signal.consumed + event.shares))
    return _noted(signal._replace(consumed=consumed), "done", event, event.note)


def _forwarded(signal: Signal, event: SignalForwarded) -> Signal:
    # A new recipient owes it afresh, even one that has consumed or snoozed it before.
    forwarded = signal._replace(
        to=tuple(dict.fromkeys(_without(signal.to, event.shares) + event.to)),
        consumed=_without(signal.consumed, event.to),
        done_by=_without(signal.done_by, event.to),
        snoozed=tuple((share, until) for share, until in signal.snoozed if share not in event.to),
        hops=signal.hops if event.hops is None else event.hops,
    )
    return _noted(forwarded, f"forwarded to {', '.join(event.to)}", event, event.note)


def _snoozed(signal: Signal, event: SignalSnoozed) -> Signal:
    comes_back = dict(signal.snoozed) | dict.fromkeys(event.shares, event.until)
    signal = signal._replace(snoozed=tuple(comes_back.items()), title=event.title or signal.title)
    if event.expires is not None:
        signal = signal._replace(expires=None if event.expires == NEVER else event.expires)
    return _noted(signal, "snoozed" if event.until > event.at else "brought back", event)


def _ended(signal: Signal, event: SignalClosed | SignalExpired | SignalWithdrawn) -> Signal:
    # Where two clones disagree, work that was done counts for more than an expiry. Otherwise the first end stands.
    overrules = isinstance(event, SignalClosed) and signal.end in ("expired", "withdrawn")
    if signal.end and not overrules:
        return signal
    if isinstance(event, SignalWithdrawn):
        return signal._replace(end="withdrawn", ended=event.at)
    end: End = event.how if isinstance(event, SignalClosed) else "expired"
    digest = signal.digest if event.digest is None else event.digest
    return signal._replace(end=end, ended=event.at, digest=digest)


def _updated(signal: Signal, event: SignalEvent) -> Signal:
    if isinstance(event, SignalArchived):
        return signal._replace(archived=event.path or signal.archived or "")
    if isinstance(event, SignalEscalated):
        return signal._replace(escalated=True)
    if isinstance(event, SignalReopened) and signal.end:
        fresh = signal._replace(status="", done_by=(), consumed=(), snoozed=(), end="", ended=0)
        return _noted(_with_terms(fresh, event), "reopened", event, event.note)
    if isinstance(event, SignalEdited) and signal.end in ("", "withdrawn"):
        # A withdrawn signal resumes when its file comes back.
        return _with_terms(signal._replace(end="", ended=0, archived=None), event)
    return signal


def _with_terms(signal: Signal, event: SignalTerms) -> Signal:
    """The signal with the terms that the event stores.

    It runs for every signal when the cache is cold, so it goes by position, which is quicker than `_replace`.
    """
    fields: list[object] = list(signal)
    for name, value in vars(event).items():
        if name not in _POSITIONS:
            continue
        # Interned, a word that many signals share is cached once.
        if type(value) is str:
            fields[_POSITIONS[name]] = sys.intern(value)
        elif type(value) is tuple:
            fields[_POSITIONS[name]] = tuple(map(sys.intern, value))
        else:
            fields[_POSITIONS[name]] = None if value == NEVER else value
    return Signal._make(fields)


def _noted(signal: Signal, what: str, event: Event, text: str | None = None) -> Signal:
    note = Note(what=what, actor=event.actor, at=event.at, text=text or "")
    return signal._replace(notes=(*signal.notes, note))


def _without(shares: tuple[str, ...], gone: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(share for share in shares if share not in gone)


def _is_live(signal: Signal) -> bool:
    """Open, or closed with its file still to be archived."""
    return not signal.end or (signal.archived is None and signal.end not in ("withdrawn", "renamed"))


SIGNALS: Topic[Signal, SignalEvent | Consuming] = Topic(
    name="signals",
    events=(
        SignalMet,
        SignalHandoff,
        SignalRenamed,
        SignalEdited,
        SignalClosed,
        SignalExpired,
        SignalWithdrawn,
        SignalArchived,
        SignalReopened,
        SignalEscalated,
        SignalForwarded,
        SignalSnoozed,
        Consuming,
    ),
    keys=keys,
    fold=fold,
    live=_is_live,
    usual_life=(
        SignalMet,
        SignalHandoff,
        SignalConsumed,
        Consuming,
        SignalClosed,
        SignalExpired,
        SignalArchived,
    ),
)

# The ids of the signals that followed from one, by its id. Few are ever asked for, so none is kept live.
THREADS: Topic[tuple[str, ...], SignalMet | SignalHandoff] = Topic(
    name="threads",
    events=(SignalMet, SignalHandoff),
    keys=lambda event: [event.thread] if event.thread else [],
    fold=lambda earlier, event, _: (*(earlier or ()), event.signal),
    live=lambda _: False,
    only_with=(SignalMet.thread,),
)
