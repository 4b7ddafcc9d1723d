"""What a signal arrives with: the other turns of its thread, and what the thread is about."""

from orgos.core.boot import paths
from orgos.core.boot.feature import BootFeature
from orgos.core.boot.parts import MAX_NAMED
from orgos.core.signals import inbox, routing, threads
from orgos.core.signals.lifecycle import Note, Signal
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import HOUSEKEEPER
from orgos.files import text

_OLDER_TURNS_SHARE = 0.25  # of the role's budget, so that a long conversation leaves room for the rest
_SUBJECT_SHARE = 0.15
_NOTICE = 150  # tokens kept for naming what is cut


def compose(snap: Snapshot, role: Role, signal: Signal, room: int) -> str:
    """At most `room` tokens, besides the names of what is left out. Empty for a signal that stands alone."""
    if not (signal.thread or signal.cause):
        return ""
    room -= _NOTICE
    subject = _subject(snap, role, signal, room=min(room, int(role.header.boot_tokens * _SUBJECT_SHARE)))
    room -= text.tokens(subject)
    turns = _other_turns(snap, role, signal)
    shown = _passages_that_fit(snap, role, signal, turns, room)
    paragraphs = [shown[turn.id] for turn in turns if shown.get(turn.id)]
    if cut := [turn for turn in turns if turn.id not in shown]:
        paragraphs.append(_cut_notice(snap, role, signal, cut))
    if paragraphs:
        paragraphs.insert(0, "The rest of its thread, oldest first:")
    return "\n\n".join(filter(None, [subject, *paragraphs]))


def describe_note(note: Note) -> str:
    action = f"{note.actor}, {note.what}"
    return f"{action}: {note.text}" if note.text else action


def _subject(snap: Snapshot, role: Role, signal: Signal, room: int) -> str:
    """What the features know of the thread's cause, such as a task or a decision."""
    opening = threads.first(snap, signal)
    if not opening.cause:
        return ""
    subjects = snap.features.gather(BootFeature, lambda feature: feature.signal_subject(snap, opening))
    paragraphs = []
    for subject in subjects:
        quoted = text.quoted(paths.for_reader(snap, role.id, subject.text))
        share = max(room, 0) // len(subjects)
        size = text.tokens(quoted)
        if size > share:
            quoted = f"{quoted[: len(quoted) * share // size]}\n\nThat was cut to fit."
        heading = subject.title
        if subject.path:
            path = text.one_line(paths.for_reader(snap, role.id, f"`{subject.path}`"), limit=400)
            heading += f", from {path}"
        paragraphs.append(f"{heading}:\n{quoted}")
    return "\n\n".join(paragraphs)


def _other_turns(snap: Snapshot, role: Role, signal: Signal) -> list[Signal]:
    """Those that led to the signal, and those that the role had a part in. What others said aside is not its own.

    Some may be later than the signal, such as the answer that the role was writing when it came.
    """
    if not signal.thread:
        return []
    turns = []
    cause = signal.cause
    for turn in reversed(inbox.thread(snap, signal)):
        led_to_it = turn.id in (cause, signal.thread)
        if led_to_it:
            cause = turn.cause
        # orgos writes these in the role's name, which never said them.
        is_own_escalation = turn.type == routing.ESCALATION and turn.sender == role.id
        if (
            turn.id != signal.id
            and not is_own_escalation
            and (led_to_it or threads.is_party(snap, role.id, turn))
        ):
            turns.append(turn)
    return turns[::-1]


def _passages_that_fit(
    snap: Snapshot, role: Role, signal: Signal, turns: list[Signal], room: int
) -> dict[str, str]:
    """By id. The latest turn and the first have the first claim, and then the rest, from the latest back."""
    if not turns:
        return {}
    replies = {(turn.cause, turn.sender) for turn in inbox.thread(snap, signal)}
    shown: dict[str, str] = {}

    def describe(turn: Signal) -> str:
        # A reply leaves its own words as a note, and they are in the thread already.
        notes = [note for note in turn.notes if note.text and (turn.id, note.actor) not in replies]
        return _describe_turn(snap, role, signal, turn, notes)

    for turn in turns[-1:] + turns[:-1][:1]:
        passage = describe(turn)
        if text.tokens(passage) <= room:
            shown[turn.id] = passage
            room -= text.tokens(passage)
    room = min(room, int(role.header.boot_tokens * _OLDER_TURNS_SHARE))
    for turn in reversed(turns[1:-1]):
        passage = describe(turn)
        room -= text.tokens(passage)
        if room < 0:
            break
        shown[turn.id] = passage
    return shown


def _describe_turn(snap: Snapshot, role: Role, signal: Signal, turn: Signal, notes: list[Note]) -> str:
    sender = text.one_line(turn.sender or "someone")
    recipients = ", ".join(turn.to)
    heading = f"{sender} to {recipients}, {snap.when(turn.created)}"
    state = turn.state(snap.now)
    if state in ("expired", "withdrawn"):
        return f"{heading}: {state}, and so left out."  # its words could still be acted on
    body = inbox.full_text(snap, turn)
    is_chained = turn.id == signal.cause and signal.sender == HOUSEKEEPER
    if is_chained and body and body in inbox.body(snap, signal):
        return ""  # a follow-up under `then` repeats its cause
    paragraphs = [body, *map(describe_note, notes)]
    if not turn.thread and turn.title.removesuffix("…") not in body:
        paragraphs.insert(0, turn.title)
    words = paths.for_reader(snap, role.id, "\n\n".join(paragraphs), author=turn.sender)
    quoted = text.quoted(words or turn.title)
    return f"{heading}:\n{quoted}"


def _cut_notice(snap: Snapshot, role: Role, signal: Signal, cut: list[Signal]) -> str:
    names = ", ".join(text.one_line(turn.id, limit=80) for turn in cut[-MAX_NAMED:])
    if len(cut) > MAX_NAMED:
        names = f"the last are {names}"
    command = snap.command(role.id, "signal show", signal.id)
    how_many = text.count(len(cut), "turn")
    return f"{how_many} of it did not fit ({names}). Read them all: `{command}`"
