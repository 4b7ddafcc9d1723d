"""A thread is a signal and all that followed from it. This tells who is on its other side."""

from orgos.core.signals import inbox
from orgos.core.signals.events import Sending
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.owed import OWED
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot


def first(snap: Snapshot, signal: Signal) -> Signal:
    """The signal that began its thread."""
    if not signal.thread:
        return signal
    return inbox.get(snap, signal.thread) or signal


def before(snap: Snapshot, signal: Signal) -> list[Signal]:
    """The turns of its thread that came before it, oldest first."""
    if not signal.thread:
        return []
    turns = inbox.thread(snap, signal)
    ids = [turn.id for turn in turns]
    return turns[: ids.index(signal.id)]


def is_party(snap: Snapshot, person: str, signal: Signal) -> bool:
    """Whether the person sent it, or was sent it."""
    return snap.team.find(signal.sender) == person or bool(inbox.shares(snap, person, signal.to))


def other_side(snap: Snapshot, person: str, signal: Signal) -> tuple[str, ...]:
    """Whom the person's reply goes to. It is empty only for the founder, where no role is in the thread."""
    if side := _other_side_of_turn(snap, person, signal):
        return side
    for turn in reversed(before(snap, signal)):
        if side := _other_side_of_turn(snap, person, turn):
            return side
    return () if person == FOUNDER else (FOUNDER,)


def is_founders_request(snap: Snapshot, signal: Signal) -> bool:
    """Whether the founder waits for an answer to it: it is their request, or their reply about one."""
    if snap.team.find(signal.sender) != FOUNDER:
        return False
    return signal.type == "request" or (signal.type == "reply" and first(snap, signal).type == "request")


def _other_side_of_turn(snap: Snapshot, person: str, turn: Signal) -> tuple[str, ...]:
    sender = snap.team.find_or_heir(turn.sender)
    if sender == person:
        recipients = dict.fromkeys(map(snap.team.follow, turn.to))
        return tuple(recipient for recipient in recipients if recipient != person)
    author = sender or _prompted_by(snap, turn)
    return (author,) if author and author != person else ()


def _prompted_by(snap: Snapshot, signal: Signal) -> str | None:
    """Who made orgos send it, such as the role that moved a task."""
    if not signal.cause:
        return None
    promises = (event for event in snap.ledger.events(OWED, signal.id) if isinstance(event, Sending))
    promise = next(promises, None)
    return snap.team.find(promise.actor) if promise else None
