"""What people and agents do with signals: send, consume, reply, forward, snooze and reopen."""

import os

from orgos.core.signals import follow_ups, inbox, lifecycle, resolve, signal_files, threads
from orgos.core.signals.drafts import MAX_HOPS, Draft
from orgos.core.signals.events import (
    SignalAnswered,
    SignalConsumed,
    SignalForwarded,
    SignalReopened,
    SignalReplied,
    SignalSnoozed,
)
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.signals.signal_files import FOLDER, TITLE_LENGTH, Header
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.files import documents, records, text, times
from orgos.files.errors import OrgosError
from orgos.files.paths import numbered

NOTE_LIMIT = 20_000  # characters
_LEAST_REOPENED_SLA = times.HOUR  # a signal may have been due before it started, and would be late at once
_ID_BYTES = 3  # random ones, after the title


def send(tx: Transaction, draft: Draft) -> tuple[Signal, bool]:
    """The signal, and whether it is new: while one with the same key is open, that one is returned."""
    draft = _completed(tx, draft)
    content = follow_ups.render(tx, draft, tx.now)
    if len(content.encode(errors="replace")) > text.MIB:
        raise OrgosError("the signal is over the limit of 1 MiB. Put the bulk in a file, and name that.")
    # Read back like any file, so that a sent signal is refused for just what a written one is.
    header = documents.parse(content, path="", read=signal_files.read).need().header
    if twin := inbox.with_key(tx, draft.key):
        return twin, False
    resolved = resolve.resolve_signal(tx, Signal(id=""), header, mtime=tx.now)
    if resolved.state(tx.now) == "expired":
        than = f" than {draft.expires}" if draft.expires else ""
        raise OrgosError(f"it would arrive expired. Give a later expiry{than}.")
    stem = text.slug(header.title) or text.slug(draft.type) or "signal"
    signal_id = _create_with_free_id(tx, stem, content)
    # Recorded here and not by housekeeping, so that the handoff has its sender as its actor.
    tx.record(*tx.memo(Reconciliation).events)
    return inbox.find(tx, signal_id), True


def done(tx: Transaction, name: str, note: str = "") -> Signal:
    """Consume the actor's share. Doing so twice changes nothing. Here and below, `name` is for `inbox.find`."""
    signal = inbox.find(tx, name)
    if _has_consumed(tx, signal, note):
        return _after_housekeeping(tx, signal)
    answers_founder = bool(note) and tx.actor != FOUNDER and tx.team.find(signal.sender) == FOUNDER
    if answers_founder and threads.is_founders_request(tx, signal):
        # The founder waits for an answer, which belongs in their queue.
        original, _ = reply(tx, name, note)
        return original
    kind = SignalAnswered if answers_founder else SignalConsumed
    tx.record(kind(signal=signal.id, shares=own_shares(tx, signal), note=checked_note(note)))
    return _after_housekeeping(tx, signal)


def reply(tx: Transaction, name: str, message: str) -> tuple[Signal, Signal | None]:
    """Answer the other side of a signal's thread, and consume the signal if it waits on the actor.

    Gives the signal and the answer. That is None where nobody is on the other side, or it has too many hops.
    """
    signal = inbox.find(tx, name)
    if not message.strip():
        raise OrgosError("the reply is empty. Say something, or use: orgos signal done")
    to = threads.other_side(tx, tx.actor, signal)
    if not to:
        tx.record(SignalConsumed(signal=signal.id, shares=own_shares(tx, signal), note=checked_note(message)))
        return _after_housekeeping(tx, signal), None
    shares = None if _adds_to_thread(tx, signal) else own_shares(tx, signal)
    if not shares and (earlier := _same_reply(tx, signal, message)):
        return signal, earlier
    event = reply_event(signal, tx.actor, to, message, shares)
    tx.record(event)
    signal = _after_housekeeping(tx, signal)  # which writes the answer
    return signal, inbox.get(tx, event.sends[0].id)


def nudge(tx: Transaction, name: str, message: str) -> tuple[str, ...]:
    """Send words to the others that a signal waits on, and wake them. It stays open. Gives their names."""
    tx.require_founder("nudge")
    signal = inbox.find(tx, name)
    own_shares(tx, signal)  # raises if it is not open
    to = tuple(recipient for recipient in inbox.waiting_on(tx, signal) if recipient != tx.actor)
    if not to:
        raise OrgosError(f"{signal.id} waits on nobody but you.")
    if not message.strip():
        raise OrgosError("the message is empty. Say what you want done.")
    tx.record(reply_event(signal, tx.actor, to, message, shares=None))
    tx.housekeep()
    return to


def reply_event(
    signal: Signal, sender: str, to: tuple[str, ...], message: str, shares: tuple[str, ...] | None
) -> SignalReplied:
    """The one event that sends a reply, and consumes `shares` of the signal if there are any."""
    # A reopened signal may be answered again, and that answer needs another id.
    earlier_notes = sum(note.actor == sender for note in signal.notes)
    rule = f"reply {sender} {earlier_notes}"
    if not shares:
        rule += f" {text.digest(message)}"  # it leaves no note to count
    answer = Draft(
        type="reply",
        to=to,
        title=signal.title if signal.type == "reply" else f"Re: {signal.title}",
        body=message,
        priority=signal.priority,
        sender=sender,
        wake=True,
    ).after(signal, rule)
    if sender == FOUNDER:
        answer = answer._replace(hops=1)  # an exchange with a person in it is no loop
    note = text.one_line(message, limit=500)
    return SignalReplied(actor=sender, signal=signal.id, shares=shares, note=note, sends=(answer,))


def forward(tx: Transaction, name: str, to: tuple[str, ...], note: str = "") -> Signal:
    """Pass the actor's share on. The signal keeps its id and its clock."""
    signal = inbox.find(tx, name)
    recipients = tx.team.recipients(to)
    shares = own_shares(tx, signal)
    hops = signal.hops if tx.actor == FOUNDER else signal.hops + 1
    if not recipients or set(recipients) == set(shares):
        raise OrgosError("name someone else to forward it to, with --to ROLE.")
    if hops > MAX_HOPS and recipients != (FOUNDER,):
        raise OrgosError(f"{signal.id} has made {MAX_HOPS} hops. Finish it, or forward it to the founder.")
    forwarded = SignalForwarded(
        signal=signal.id, shares=shares, to=recipients, title=signal.title, hops=hops, note=checked_note(note)
    )
    tx.record(forwarded)
    return _after_housekeeping(tx, signal)


def snooze(tx: Transaction, name: str, until: str) -> Signal:
    """Hide it from the actor for a duration or until a time. Its expiry moves out as far."""
    signal = inbox.find(tx, name)
    shares = own_shares(tx, signal)
    back = records.convert(records.Deadline, until, "until").start(tx.zone, tx.now)
    if back <= tx.now:
        raise OrgosError(f"'{until}' is not in the future. Write a duration such as 2d, or a later time.")
    expires = signal.expires + back - tx.now if signal.expires else None
    tx.record(SignalSnoozed(signal=signal.id, shares=shares, title=signal.title, until=back, expires=expires))
    return _after_housekeeping(tx, signal)


def bring_back(tx: Transaction, name: str) -> Signal:
    """End the actor's snooze now. The founder ends everyone's."""
    signal = inbox.find(tx, name)
    own = own_shares(tx, signal)  # raises if it is not open
    shares = signal.waiting if tx.actor == FOUNDER else own
    asleep = tuple(share for share in shares if share not in signal.awake(tx.now))
    if not asleep:
        raise OrgosError(f"{signal.id} is not snoozed for {', '.join(shares)}.")
    tx.record(SignalSnoozed(signal=signal.id, shares=asleep, title=signal.title, until=tx.now, expires=None))
    return _after_housekeeping(tx, signal)


def reopen(tx: Transaction, name: str, note: str = "") -> Signal:
    """Open a closed or expired signal again for all its recipients, with its SLA and expiry counted from now."""
    signal = inbox.find(tx, name)
    _require_reopenable(tx, signal)
    sla = max(signal.due - signal.start, _LEAST_REOPENED_SLA)
    expires = None
    if signal.expires:
        lifetime = max(signal.expires - signal.start, sla)
        expires = tx.now + lifetime
    again = signal._replace(
        path=path_to_return_to(tx, signal), start=tx.now, due=tx.now + sla, expires=expires
    )
    reopened = SignalReopened(signal=signal.id, note=checked_note(note))
    tx.record(reopened.replace(**lifecycle.changed_terms(signal, again)))
    return _after_housekeeping(tx, signal)


def own_shares(tx: Transaction, signal: Signal) -> tuple[str, ...]:
    """The waiting shares that the actor may act on; raises if none. The founder may stand in for everyone."""
    state = signal.state(tx.now)
    if state == "withdrawn":
        raise OrgosError(f"{signal.id} is withdrawn already.")
    if state not in ("open", "scheduled"):
        reopening = command("signal reopen", signal.id)
        raise OrgosError(f"{signal.id} is {state} already. To take it up again: {reopening}")
    if problem := inbox.unreadable_files(tx).get(signal.path):
        raise OrgosError.from_problem(problem)
    shares = inbox.shares(tx, tx.actor, signal.waiting)
    if not shares and tx.actor == FOUNDER:
        shares = signal.waiting
    if not shares:
        waiting = ", ".join(inbox.waiting_on(tx, signal))
        raise OrgosError(f"{signal.id} is not waiting on {tx.actor}, but on {waiting}.")
    return shares


def is_title_cut(title: str) -> bool:
    """Whether it is too long for a header. `send` then opens the body with the whole of it."""
    return text.is_cut(title, TITLE_LENGTH)


def checked_note(note: str) -> str | None:
    """A note as the journal keeps it: None where it is empty."""
    if len(note) > NOTE_LIMIT:
        raise OrgosError(
            f"the note is over the limit of {NOTE_LIMIT:,} characters. Put it in a file, and name that."
        )
    return note.strip() or None


def _completed(tx: Transaction, draft: Draft) -> Draft:
    """The draft with its type, sender and recipients as they will be written."""
    if not (draft.title.strip() or draft.body.strip()):
        raise OrgosError("a signal needs a title or a body. Give it one.")
    if not tx.actor and tx.team.find(draft.sender) == FOUNDER:
        raise OrgosError("only the founder sends as the founder. Name the script or person who sends this.")
    kind = signal_files.type_name(draft.type) or "message"
    if is_title_cut(draft.title):
        draft = draft._replace(body=f"{draft.title.strip()}\n\n{draft.body}".rstrip())
    return draft._replace(
        type=kind,
        to=resolve.recipients(tx, Header(type=kind, to=draft.to)),
        sender=tx.actor or draft.sender,
        key=draft.key.strip(),
    )


def _create_with_free_id(tx: Transaction, stem: str, content: str) -> str:
    while True:
        signal_id = f"{stem}-{os.urandom(_ID_BYTES).hex()}"
        if not inbox.get(tx, signal_id) and follow_ups.create_file(tx, signal_id, content):
            return signal_id


def _adds_to_thread(tx: Transaction, signal: Signal) -> bool:
    """Whether the actor has a part in the signal, but nothing of it to consume: it sent it, or is done with it."""
    state = signal.state(tx.now)
    if state not in ("open", "scheduled", "done") or inbox.shares(tx, tx.actor, signal.waiting):
        return False
    return threads.is_party(tx, tx.actor, signal)


def _same_reply(tx: Transaction, signal: Signal, message: str) -> Signal | None:
    """The actor's earlier reply in these very words, which a retry after a crash must not repeat."""
    for turn in inbox.thread(tx, signal):
        is_own_reply = turn.cause == signal.id and turn.sender == tx.actor
        if is_own_reply and inbox.body(tx, turn) == message.strip():
            return turn
    return None


def _has_consumed(tx: Transaction, signal: Signal, note: str) -> bool:
    """Whether this repeats what the actor has done, as a retry after a crash does."""
    earlier = [old.text for old in signal.notes if old.what == "done" and old.actor == tx.actor]
    if not earlier or note.strip() not in ("", *earlier):
        return False
    if tx.actor == FOUNDER:
        return not signal.waiting
    return not inbox.shares(tx, tx.actor, signal.waiting)


def _require_reopenable(tx: Transaction, signal: Signal) -> None:
    if not signal.end:
        raise OrgosError(f"{signal.id} is not closed, so there is nothing to reopen.")
    if tx.actor != FOUNDER and not threads.is_party(tx, tx.actor, signal):
        raise OrgosError(f"only its sender, a recipient or the founder can reopen {signal.id}.")
    if signal.end == "withdrawn" or not (tx.root / signal.current_path).is_file():
        raise OrgosError(
            f"the file of {signal.id} is gone. Put it back as {signal.path}, or send a new signal."
        )


def path_to_return_to(snap: Snapshot, signal: Signal) -> str:
    """Its old path, unless another file has taken that while it lay in the archive."""
    taken = signal_files.by_path(snap)
    if signal.archived and signal.path in taken:
        return next(path for path in numbered(f"{FOLDER}/{signal.id}.md") if path not in taken)
    return signal.path


def _after_housekeeping(tx: Transaction, signal: Signal) -> Signal:
    """The signal as it is once all that follows from the action has been done."""
    tx.housekeep()
    return inbox.get(tx, signal.id) or signal
