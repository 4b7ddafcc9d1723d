"""Taking back what a clock that was far ahead has done, once it is put right.

What came only of time seeming to pass is void, with the signals that it sent. What anyone really did stands.
"""

from collections.abc import Iterator

from orgos.core.signals import signal_files
from orgos.core.signals.events import MET, Sending, SignalEdited, SignalEscalated, SignalExpired
from orgos.core.signals.lifecycle import SIGNALS
from orgos.core.state import clock
from orgos.core.state.events import ClockJumped
from orgos.core.state.feature import StateFeature
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import times
from orgos.files.corrections import ClockCorrected
from orgos.files.events import Event
from orgos.files.queries import Where


def correct(tx: Transaction, ahead: Where) -> None:
    """Void or redate each event that `ahead` selects.

    The correction is journalled last, after any file is set aside, so that after a crash the next command starts over.
    """
    caused_by_time: list[Event] = [*tx.journal.select((SignalExpired, SignalEscalated, ClockJumped), ahead)]
    caused_by_time += tx.features.gather(StateFeature, lambda feature: feature.take_back(tx, ahead))
    void = {event.id for cause in caused_by_time for event in _take_back(tx, cause)}
    redate = [event_id for event_id in tx.journal.ids((), ahead) if event_id not in void]
    began, _ = tx.journal.span(ahead)
    correction = ClockCorrected(wrong=began, void=tuple(sorted(void)), redate=tuple(redate))
    tx.record_housekeeping([correction, *_new_terms(tx, ahead, void)])


def _take_back(tx: Transaction, cause: Event) -> list[Event]:
    """Set aside the signals that an event sent, and give the events to void: this one, and all of theirs.

    Where someone has acted on one of those signals, everything stands.
    """
    drafts = cause.sends if isinstance(cause, Sending) else ()
    sent = [signal for draft in drafts if (signal := tx.ledger.get(SIGNALS, draft.id))]
    if any(signal.notes or signal.end for signal in sent):
        return []
    events = [cause]
    for signal in sent:
        clock.set_aside(tx, signal.path)
        signal_files.by_path(tx).pop(signal.path, None)
        events += tx.ledger.events(SIGNALS, signal.id)
    return events


def _new_terms(snap: Snapshot, ahead: Where, void: set[str]) -> Iterator[SignalEdited]:
    """An open signal that was sent meanwhile counts as sent now."""
    for met in snap.journal.select(MET, ahead):
        signal = snap.ledger.get(SIGNALS, met.signal)
        if met.id in void or not signal or signal.end or signal.archived:
            continue
        ahead_by = max(signal.created - snap.now, 0)
        yield SignalEdited(
            signal=signal.id,
            met=snap.now,
            created=times.to_millisecond(signal.created - ahead_by),
            start=times.to_millisecond(signal.start - ahead_by),
            due=times.to_millisecond(signal.due - ahead_by),
            expires=times.to_millisecond(signal.expires - ahead_by) if signal.expires else None,
        )
