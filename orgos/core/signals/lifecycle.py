"""A signal's life, folded from the journal."""

import sys
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from orgos.files import times
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

MET = ("signal.met", "signal.handoff")  # the second where a role or a rule sent it
DOTS = {"green": "🟢", "yellow": "🟡", "red": "🔴"}
State = Literal["open", "scheduled", "done", "expired", "withdrawn", "renamed"]
End = Literal["", "done", "cancelled", "expired", "withdrawn", "renamed"]
Colour = Literal["green", "yellow", "red"]


class Note(NamedTuple):
    """Something that someone did with a signal."""

    what: str  # done, forwarded, snoozed, reopened
    actor: str
    at: float
    text: str


class Signal(NamedTuple):
    """Nothing here depends on the time. A *share* is an entry of `to`, as it was when the signal was met."""

    id: str
    path: str = ""
    digest: str = ""
    marks: str = ""  # empty while its terms are provisional
    type: str = "message"
    priority: str = "normal"
    title: str = ""
    sender: str = ""
    to: tuple[str, ...] = ()
    met: float = 0
    created: float = 0
    start: float = 0
    due: float = 0
    expires: float | None = None
    wake: bool = False
    key: str = ""
    cause: str = ""
    thread: str = ""
    hops: int = 0
    status: str = ""  # done or cancelled, typed by hand
    done_by: tuple[str, ...] = ()
    consumed: tuple[str, ...] = ()
    snoozed: tuple[tuple[str, float], ...] = ()
    notes: tuple[Note, ...] = ()
    escalated: bool = False
    end: End = ""  # done, cancelled, expired, withdrawn or renamed, once that is journalled
    ended: float = 0
    archived: str | None = None  # "" if the file was gone by then
    copies: tuple[str, ...] = ()  # digests of a follow-up as each clone wrote it

    @property
    def waiting(self) -> tuple[str, ...]:
        """The shares that nobody has consumed."""
        if self.status or self.end in ("done", "cancelled"):
            return ()
        gone = self.consumed + self.done_by
        return tuple(share for share in self.to if share not in gone) if gone else self.to

    def awake(self, now: float) -> tuple[str, ...]:
        """The waiting shares that are not snoozed."""
        if not self.snoozed:
            return self.waiting
        return tuple(share for share in self.waiting if dict(self.snoozed).get(share, 0) <= now)

    def state(self, now: float) -> State:
        if self.end:
            return "done" if self.end == "cancelled" else self.end
        handled = self.status or self.consumed or self.done_by
        if handled and not self.waiting:
            return "done"
        if self.expires is not None and now >= self.expires:
            return "expired"
        hidden = now < self.start != self.created  # only not_before hides; a clock that ran ahead does not
        return "open" if not hidden and (not self.snoozed or self.awake(now)) else "scheduled"

    def colour(self, now: float) -> Colour:
        at = self.ended if self.end else now
        return "green" if at <= self.due else "yellow" if at - self.due < self.due - self.start else "red"


_TIMES = ("met", "created", "start", "due", "expires")
_LISTS = ("to", "done_by", "consumed")
_TERMS = Signal._fields[1 : Signal._fields.index("consumed") + 1]
_BLANK = Signal("")


def changes(old: Signal | None, new: Signal) -> dict[str, Any]:
    """The event fields that turn `old` into `new`."""
    differing = {
        name: getattr(new, name) for name in _TERMS if getattr(new, name) != getattr(old or _BLANK, name)
    }
    return {
        name: ("never" if value is None else times.iso(value)) if name in _TIMES else value
        for name, value in differing.items()
    }


def _changed(signal: Signal, data: dict[str, Any]) -> Signal:
    values: dict[str, Any] = {}
    for name in data.keys() & _TERMS:
        value = data[name]
        if name in _TIMES:
            values[name] = None if (name, value) == ("expires", "never") else times.from_iso(value)
        elif name in _LISTS:
            values[name] = tuple(map(sys.intern, value))
        else:  # a word that many signals share is then cached once
            kind = type(getattr(_BLANK, name))
            values[name] = sys.intern(str(value)) if kind is str else kind(value)
    return signal._replace(**values)


def keys(event: Line) -> Iterator[str]:
    yield event.data["signal"]
    if "was" in event.data:
        yield event.data["was"]


def fold(signal: Signal | None, event: Line, key: str) -> Signal | None:
    data = event.data
    if event.name in (*MET, "signal.renamed"):
        return _meet(signal, event, key)
    if signal is None:
        return None
    if event.name == "signal.archived":
        return signal._replace(archived=str(data["path"]) or signal.archived or "")
    if event.name == "signal.reopened":
        fresh = signal._replace(status="", done_by=(), consumed=(), snoozed=(), end="", ended=0)
        return _noted(_changed(fresh, data), "reopened", event) if signal.end else signal
    if event.name in ("signal.closed", "signal.expired", "signal.withdrawn"):
        end: Any = data.get("how") or event.name.removeprefix("signal.")
        # Where two clones disagree, work that was done counts for more than an expiry.
        if not signal.end or (event.name == "signal.closed" and signal.end in ("expired", "withdrawn")):
            return signal._replace(end=end, ended=event.at, digest=str(data.get("digest", signal.digest)))
        return signal
    if event.name == "signal.edited":
        resumed = signal._replace(end="", ended=0, archived=None)
        return _changed(resumed, data) if signal.end in ("", "withdrawn") else signal
    return _handle(signal, event)


def _meet(signal: Signal | None, event: Line, key: str) -> Signal | None:
    data = event.data
    if key != data["signal"]:
        return signal and signal._replace(end="renamed", ended=event.at)
    copy = (str(data["digest"]),) if data.get("cause") else ()
    if signal and signal.end != "renamed":
        return signal._replace(copies=signal.copies + copy)  # the first meeting stands
    if not (data["to"] and data["path"] and data["due"]):
        raise ValueError(key)
    snoozed = tuple((str(share), times.from_iso(until)) for share, until in data.get("snoozed", {}).items())
    return _changed(Signal(key, escalated=bool(data.get("escalated")), snoozed=snoozed, copies=copy), data)


def _handle(signal: Signal, event: Line) -> Signal:
    """What a recipient did. Any other event that has `signal` and `shares` consumes those shares."""
    data = event.data
    if event.name == "signal.escalated":
        return signal._replace(escalated=True)
    shares = tuple(map(str, data["shares"]))
    if event.name == "signal.forwarded":
        new = tuple(map(str, data["to"]))
        moved = signal._replace(
            to=tuple(dict.fromkeys([*(share for share in signal.to if share not in shares), *new])),
            consumed=tuple(share for share in signal.consumed if share not in new),
            done_by=tuple(share for share in signal.done_by if share not in new),
            snoozed=tuple(pair for pair in signal.snoozed if pair[0] not in new),
            hops=int(data.get("hops", signal.hops)),
        )
        return _noted(moved, f"forwarded to {', '.join(new)}", event)
    if event.name == "signal.snoozed":
        snoozed = dict(signal.snoozed) | dict.fromkeys(shares, times.from_iso(data["until"]))
        return _noted(_changed(signal._replace(snoozed=tuple(snoozed.items())), data), "snoozed", event)
    return _noted(signal._replace(consumed=tuple(dict.fromkeys(signal.consumed + shares))), "done", event)


def _noted(signal: Signal, what: str, event: Line) -> Signal:
    note = Note(what, event.actor, event.at, str(event.data.get("note", "")))
    return signal._replace(notes=(*signal.notes, note))


def _is_live(signal: Signal) -> bool:
    """Open, or closed with its file still to be archived."""
    return not signal.end or (signal.archived is None and signal.end not in ("withdrawn", "renamed"))


_EVENTS = ("renamed", "edited", "closed", "expired", "withdrawn", "archived", "reopened", "escalated")
SIGNALS = UntypedTopic(
    "signals", (*MET, *(f"signal.{name}" for name in _EVENTS)), keys, fold, _is_live, "shares"
)


def _join(members: tuple[str, ...] | None, event: Line, key: str) -> tuple[str, ...]:
    return (*(members or ()), str(event.data["signal"]))


THREADS = UntypedTopic(
    "threads", MET, lambda event: filter(None, [event.data.get("thread")]), _join, lambda _: False
)
