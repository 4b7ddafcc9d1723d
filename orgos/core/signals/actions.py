"""What people and agents do with signals: send, consume, reply, forward, snooze and reopen."""

import os
from typing import Any

from orgos.core.signals import inbox, lifecycle, resolve, routing, signal_files
from orgos.core.signals.drafts import MAX_HOPS, Draft
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.reconcile import Reconciliation, numbered
from orgos.core.signals.signal_files import FOLDER, Header
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.core.state.transaction import Transaction
from orgos.files import documents, records, text, times
from orgos.files.errors import OrgosError


def send(tx: Transaction, draft: Draft) -> tuple[Signal, bool]:
    """The signal, and whether it is new: while one with the same key is open, that one is returned."""
    if not (draft.title.strip() or draft.body.strip()):
        raise OrgosError("a signal needs a title or a body. Give it one.")
    if not tx.actor and tx.team.find(draft.sender) == FOUNDER:
        raise OrgosError("only the founder sends as the founder. Name the script or person who sends this.")
    draft = draft._replace(type=signal_files.type_name(draft.type) or "message", key=draft.key.strip())
    draft = draft._replace(
        sender=tx.actor or draft.sender, to=resolve.recipients(tx, Header(draft.type, draft.to))
    )
    content = routing.render(tx, draft, tx.now)
    if len(content.encode(errors="replace")) > text.MIB:
        raise OrgosError("the signal is over the limit of 1 MiB. Put the bulk in a file, and name that.")
    file = documents.parse(content, "", signal_files.read)
    title = file.need().header.title
    if twin := inbox.with_key(tx, draft.key):
        return twin, False
    key = f"{text.slug(title) or text.slug(draft.type) or 'signal'}-{os.urandom(3).hex()}"
    if resolve.resolve_signal(tx, Signal(key), file.need().header, tx.now).state(tx.now) == "expired":
        raise OrgosError(
            f"it would arrive expired. Give a later expiry{draft.expires and ' than '}{draft.expires}."
        )
    if inbox.get(tx, key) or not routing.place(tx, key, content):
        return send(tx, draft)
    tx.record(*tx.memo(Reconciliation).events)
    return inbox.find(tx, key), True


def done(tx: Transaction, name: str, note: str = "") -> Signal:
    """Consume the actor's share. Doing so twice changes nothing."""
    signal = inbox.find(tx, name)
    if not _has_consumed(tx, signal, note):
        answered = note and tx.actor != FOUNDER and tx.team.find(signal.sender) == FOUNDER
        if answered and signal.type == "request":  # from `orgos tell`, whose answer belongs in the queue
            return reply(tx, name, note)[0]
        event = "signal.answered" if answered else "signal.consumed"
        tx.untyped_record(event, **consuming(tx, signal), note=checked_note(note))
    return _settled(tx, signal)


def reply(tx: Transaction, name: str, message: str) -> tuple[Signal, Signal | None]:
    """Consume a signal and answer its sender. The answer is None where the chain has grown too long."""
    signal = inbox.find(tx, name)
    if not message.strip():
        raise OrgosError("the reply is empty. Say something, or use: orgos signal done")
    fields = consuming(tx, signal)
    to = tx.team.find(signal.sender) or FOUNDER
    if to == FOUNDER == tx.actor:
        tx.untyped_record(
            "signal.consumed", **fields, note=checked_note(message)
        )  # nobody else is there to answer
        return _settled(tx, signal), None
    title = signal.title if signal.type == "reply" else f"Re: {signal.title}"
    rule = f"reply {tx.actor} {sum(note.actor == tx.actor for note in signal.notes)}"
    answer = Draft("reply", (to,), title, message, signal.priority, tx.actor, wake=True).after(signal, rule)
    answer = answer._replace(hops=1) if tx.actor == FOUNDER else answer  # a person in it makes it no loop
    tx.untyped_record("signal.replied", [answer], **fields, note=text.one_line(message, 500))
    return _settled(tx, signal), inbox.get(tx, answer.id)


def forward(tx: Transaction, name: str, to: tuple[str, ...], note: str = "") -> Signal:
    """Pass the actor's share on. The signal keeps its id and its clock."""
    signal, recipients = inbox.find(tx, name), tx.team.recipients(to)
    fields = consuming(tx, signal)
    hops = signal.hops + (tx.actor != FOUNDER)
    if not recipients or set(recipients) == set(fields["shares"]):
        raise OrgosError("name someone else to forward it to, with --to ROLE.")
    if hops > MAX_HOPS and recipients != (FOUNDER,):
        raise OrgosError(f"{signal.id} has made {MAX_HOPS} hops. Finish it, or forward it to the founder.")
    tx.untyped_record(
        "signal.forwarded", **fields, to=recipients, title=signal.title, hops=hops, note=checked_note(note)
    )
    return _settled(tx, signal)


def snooze(tx: Transaction, name: str, until: str) -> Signal:
    """Hide it from the actor for a duration or until a time. Its expiry moves out as far."""
    signal = inbox.find(tx, name)
    fields = consuming(tx, signal)
    back = records.convert(records.Deadline, until, "until").start(tx.zone, tx.now)
    if back <= tx.now:
        raise OrgosError(f"'{until}' is not in the future. Write a duration such as 2d, or a later time.")
    expires = signal.expires and times.iso(signal.expires + back - tx.now)
    tx.untyped_record("signal.snoozed", **fields, title=signal.title, until=times.iso(back), expires=expires)
    return _settled(tx, signal)


def reopen(tx: Transaction, name: str, note: str = "") -> Signal:
    """Open a closed or expired signal again for all its recipients, with its SLA and expiry counted from now."""
    signal = inbox.find(tx, name)
    if not signal.end:
        raise OrgosError(f"{signal.id} is not closed, so there is nothing to reopen.")
    if not (inbox.shares(tx, tx.actor, signal.to) or tx.actor in (FOUNDER, tx.team.find(signal.sender))):
        raise OrgosError(f"only its sender, a recipient or the founder can reopen {signal.id}.")
    kept = signal.path if signal.archived is None else signal.archived
    if signal.end == "withdrawn" or not (tx.root / kept).is_file():
        raise OrgosError(
            f"the file of {signal.id} is gone. Put it back as {signal.path}, or send a new signal."
        )
    path = signal.path
    if signal.archived and path in signal_files.by_path(tx):
        path = next(
            name for name in numbered(f"{FOLDER}/{signal.id}.md") if name not in signal_files.by_path(tx)
        )
    sla = max(signal.due - signal.start, times.HOUR)
    expires = signal.expires and tx.now + max(signal.expires - signal.start, sla)
    again = signal._replace(path=path, start=tx.now, due=tx.now + sla, expires=expires)
    tx.untyped_record(
        "signal.reopened", signal=signal.id, **lifecycle.changes(signal, again), note=checked_note(note)
    )
    return _settled(tx, signal)


def consuming(tx: Transaction, signal: Signal) -> dict[str, Any]:
    """For untyped events."""
    return {"signal": signal.id, "shares": own_shares(tx, signal)}


def own_shares(tx: Transaction, signal: Signal) -> tuple[str, ...]:
    """The shares that a `Consuming` event of the actor's consumes. The founder may stand in for everyone."""
    state = signal.state(tx.now)
    if state not in ("open", "scheduled"):
        again = "" if state == "withdrawn" else f" To take it up again: {command('signal reopen', signal.id)}"
        raise OrgosError(f"{signal.id} is {state} already.{again}")
    if problem := tx.memo(Reconciliation).unreadable.get(signal.path):
        raise OrgosError.from_problem(problem)
    mine = inbox.shares(tx, tx.actor, signal.waiting) or (signal.waiting if tx.actor == FOUNDER else ())
    if not mine:
        waiting = ", ".join(inbox.waiting_on(tx, signal))
        raise OrgosError(f"{signal.id} is not waiting on {tx.actor}, but on {waiting}.")
    return mine


def _has_consumed(tx: Transaction, signal: Signal, note: str) -> bool:
    """Whether this repeats what the actor has done, as a retry after a crash does."""
    mine = [old for old in signal.notes if old[:2] == ("done", tx.actor) and note.strip() in ("", old.text)]
    return (
        bool(mine)
        and not inbox.shares(tx, tx.actor, signal.waiting)
        and (tx.actor != FOUNDER or not signal.waiting)
    )


def checked_note(note: str) -> str | None:
    """As the journal keeps it."""
    if len(note) > 20_000:
        raise OrgosError("the note is over the limit of 20,000 characters. Put it in a file, and name that.")
    return note.strip() or None


def _settled(tx: Transaction, signal: Signal) -> Signal:
    tx.housekeep()
    return inbox.get(tx, signal.id) or signal
