"""The founder's turns, and the thread that they go on in."""

import os

from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.desk import tell
from orgos.features.talk.events import TalkSaid
from orgos.files import times

LONGEST_SILENCE = times.DAY  # after which the next turn starts a new thread
_RANDOM_BYTES = 8


def say(tx: Transaction, role: str, words: str, *, new: bool = False) -> Signal:
    """Send the founder's words as the next turn of their conversation with a role, which wakes it."""
    tx.require_founder("talk with a role; a role sends a signal")
    origin = f"talk-{os.urandom(_RANDOM_BYTES).hex()}"
    draft = tell.draft_request(tx, [role], words)._replace(cause=origin)
    if not new:
        draft = in_current_thread(tx, role, draft)
    tx.record(said_event(role, draft).replace(sends=(draft,)))
    tx.housekeep()  # writes the signal
    return inbox.find(tx, draft.id)


def in_current_thread(snap: Snapshot, role: str, draft: Draft) -> Draft:
    """The draft as the next turn, if a conversation is going on. Its old cause keeps its id apart from any other."""
    thread = current_thread(snap, role)
    if not thread:
        return draft
    # A person is in it, so however long it grows it is no loop.
    return draft.after(thread[-1], rule=draft.cause)._replace(hops=1)


def said_event(role: str, draft: Draft) -> TalkSaid:
    """It makes the draft's thread the current one."""
    return TalkSaid(role=role, thread=draft.thread or draft.id)


def current_thread(snap: Snapshot, role: str) -> list[Signal]:
    """The signals of the conversation that the next turn would go on in, oldest first."""
    said = snap.latest(TalkSaid, {TalkSaid.role: role})
    first = inbox.get(snap, said.thread) if said else None
    if first is None:
        return []
    thread = inbox.thread(snap, first)
    last_word = max(turn.created for turn in thread)
    return thread if snap.now - last_word < LONGEST_SILENCE else []


def thread_id(signal: Signal) -> str:
    return signal.thread or signal.id


def is_conversation(snap: Snapshot, signal: Signal) -> bool:
    """Whether the signal's thread began with `talk`, or with a message to one role in chat."""
    return snap.latest(TalkSaid, {TalkSaid.thread: thread_id(signal)}) is not None


def is_open(snap: Snapshot, role: str, turn: Signal) -> bool:
    """Whether the turn still waits in the role's inbox."""
    return any(signal.id == turn.id for signal in inbox.open_for(snap, role))


def answers_to(snap: Snapshot, turn: Signal) -> list[Signal]:
    """What the founder has been sent in answer to one turn."""
    return [later for later in inbox.thread(snap, turn) if later.cause == turn.id and _is_answer(later)]


def unread_answers(snap: Snapshot, turn: Signal) -> list[Signal]:
    """The replies in its thread that still wait in the founder's queue."""
    replies = (other for other in inbox.thread(snap, turn) if other.type == "reply")
    return [reply for reply in replies if FOUNDER in reply.waiting and not reply.end]


def mark_read(tx: Transaction, answers: list[Signal]) -> None:
    """Take replies that the founder has been shown out of their queue."""
    for answer in answers:
        actions.done(tx, answer.id)


def _is_answer(signal: Signal) -> bool:
    return FOUNDER in signal.to and signal.type in ("reply", "deliverable")
