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
    """The one line that says so comes last, so that after a crash the next command starts over."""
    of_time: list[Event] = [*tx.journal.select((SignalExpired, SignalEscalated, ClockJumped), ahead)]
    of_time += tx.features.gather(StateFeature, lambda feature: feature.take_back(tx, ahead))
    void = {event.id for cause in of_time for event in _with_its_signals(tx, cause)}
    redate = [key for key in tx.journal.ids((), ahead) if key not in void]
    began, _ = tx.journal.span(ahead)
    correction = ClockCorrected(wrong=began, void=tuple(sorted(void)), redate=tuple(redate))
    tx.record_housekeeping([correction, *_new_terms(tx, ahead, void)])


def _with_its_signals(tx: Transaction, cause: Event) -> list[Event]:
    """The event and those of the signals that it sent, whose files go. Nothing, where someone has acted on one."""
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
        error = max(signal.created - snap.now, 0)
        yield SignalEdited(
            signal=signal.id,
            met=snap.now,
            created=times.to_millisecond(signal.created - error),
            start=times.to_millisecond(signal.start - error),
            due=times.to_millisecond(signal.due - error),
            expires=times.to_millisecond(signal.expires - error) if signal.expires else None,
        )
