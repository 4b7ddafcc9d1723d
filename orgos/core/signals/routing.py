"""Housekeeping that any writing command finishes: meeting, closing, expiry, follow-ups and the archive."""

from collections.abc import Iterator

from orgos.core.signals import archive, follow_ups, inbox, resolve, signal_files
from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import SignalClosed, SignalConsumed, SignalEscalated, SignalExpired
from orgos.core.signals.lifecycle import SIGNALS, Signal
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.signals.signal_files import Type
from orgos.core.state.feature import StateFeature
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.files.events import Event

ESCALATION = "escalation"
_REPORT_LENGTH = 8000  # characters that a follow-up repeats of its cause


def route_signals(tx: Transaction) -> None:
    """Each step leaves what the next command can finish, should this one die."""
    while True:
        tx.record_housekeeping(tx.memo(Reconciliation).events)
        events = list(_events_due(tx))
        if _clocks_were_stopped(tx, events):
            continue
        if events:
            tx.record_housekeeping(events)
        elif not (follow_ups.write_owed(tx) or archive.move_files(tx)):
            return


def next_change(snap: Snapshot) -> float | None:
    """The next instant at which time alone changes a signal."""
    # A signal is late only once its due time has passed, hence the one second.
    instants = (
        at
        for signal in inbox.pending(snap)
        for at in (signal.start, signal.due + 1, signal.expires, *dict(signal.snoozed).values())
    )
    return min((at for at in instants if at and at > snap.now), default=None)


def _clocks_were_stopped(tx: Transaction, due: list[Event]) -> bool:
    """Before a signal expires or is escalated, let the features move its times out. True if any did.

    Their own housekeeping comes after this, too late for a signal that was met just now.
    """
    if not any(isinstance(event, SignalExpired | SignalEscalated) for event in due):
        return False
    before = tx.changes
    tx.features.each(StateFeature, lambda feature: feature.stop_clocks(tx))
    return tx.changes != before


def _events_due(snap: Snapshot) -> Iterator[Event]:
    """The closings, expiries and escalations that are owed now."""
    reconciled = snap.memo(Reconciliation)
    now = snap.now
    escalating = _escalating_types(snap)
    watched = {*escalating, ESCALATION}
    for signal in reconciled.signals.values():
        # Nearly all are untouched and in time, and are passed over as cheaply as can be.
        handled = signal.consumed or signal.status or signal.done_by
        in_time = not signal.expires or now < signal.expires
        if not handled and in_time and signal.type not in watched:
            continue
        if signal.end or signal.path in reconciled.unreadable:
            continue
        if event := _event_due(snap, signal, escalating):
            yield event


def _event_due(snap: Snapshot, signal: Signal, escalating: set[str]) -> Event | None:
    state = signal.state(snap.now)
    if state == "done":
        rules = resolve.type_rules(snap, signal.type)
        # While its type cannot be read, nobody knows what follows it, so it is not closed yet.
        return _closing(snap, signal, rules) if rules else None
    if state == "expired":
        waiting = tuple(inbox.waiting_on(snap, signal))
        return SignalExpired(signal=signal.id, digest=signal.digest, title=signal.title, waiting=waiting)
    if signal.type == ESCALATION and signal.cause and not signal.notes:
        return _needless_escalation(snap, signal)
    if signal.type in escalating and not signal.escalated and signal.marks and signal.is_late(snap.now):
        return SignalEscalated(signal=signal.id, sends=_escalations(snap, signal))
    return None


def _escalating_types(snap: Snapshot) -> set[str]:
    declared = signal_files.declared_types(snap)
    return {signal_files.type_name(name) for name, rules in declared.items() if rules and rules.escalate_to}


def _closing(snap: Snapshot, signal: Signal, rules: Type) -> SignalClosed:
    cancelled = signal.status == "cancelled"
    # Those whom a `status` typed by hand has cut off. A lone recipient has presumably typed it, and is not named.
    left_waiting = inbox.waiting_on(snap, signal._replace(status=""))
    return SignalClosed(
        signal=signal.id,
        how="cancelled" if cancelled else "done",
        digest=signal.digest,
        title=signal.title,
        cut_short=tuple(left_waiting) if len(left_waiting) > 1 else None,
        sends=() if cancelled else _next_in_chain(snap, signal, rules),
    )


def _next_in_chain(snap: Snapshot, signal: Signal, rules: Type) -> tuple[Draft, ...]:
    """A signal of each type under `then`, which passes on the notes and the body."""
    if not rules.then:
        return ()
    notes = [f"{note.actor}: {note.text}" for note in signal.notes if note.text]
    report = "\n\n".join([f"Follows {signal.type} `{signal.id}`.", *notes, inbox.body(snap, signal)])
    if len(report) > _REPORT_LENGTH:
        report = f"{report[:_REPORT_LENGTH]}\n\n(Cut here. The cause has the rest.)"
    draft = Draft(title=signal.title, body=report, sender=HOUSEKEEPER).after(signal, "then")
    return tuple(_unless_withdrawn(snap, draft._replace(type=kind)) for kind in rules.then)


def _unless_withdrawn(snap: Snapshot, draft: Draft) -> Draft:
    """A reopened signal closes with the same drafts, whose ids keep them from being sent twice.

    But one that was withdrawn, as by an undo, is owed again, and so needs another id.
    """
    while (earlier := snap.ledger.get(SIGNALS, draft.id)) and earlier.end == "withdrawn":
        draft = draft._replace(rule=f"{draft.rule} again")
    return draft


def _escalations(snap: Snapshot, signal: Signal) -> tuple[Draft, ...]:
    rules = resolve.type_rules(snap, signal.type)
    assert rules
    late = ", ".join(inbox.waiting_on(snap, signal))
    draft = Draft(
        type=ESCALATION,
        title=f"Overdue with {late}: {signal.title}",
        body=f"The {signal.type} `{signal.id}` was due {snap.when(signal.due)}, and still waits on {late}.",
        priority="critical" if signal.priority == "critical" else "high",
        sender=HOUSEKEEPER,
        wake=True,
    ).after(signal, "escalate")
    return tuple(draft._replace(to=(target,)) for target in rules.escalate_to)


def _needless_escalation(snap: Snapshot, escalation: Signal) -> SignalConsumed | None:
    """Consume an escalation whose cause has been closed since."""
    cause = snap.ledger.get(SIGNALS, escalation.cause)
    if cause and cause.end in ("done", "cancelled"):
        note = f"{cause.id} has been handled."
        return SignalConsumed(signal=escalation.id, shares=escalation.waiting, note=note)
    return None
