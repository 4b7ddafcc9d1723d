"""What a clock that was far ahead did to the brakes that end at a set time."""

from collections.abc import Iterator

from orgos.core.signals.lifecycle import SIGNALS
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes.events import BrakeApplied, BrakeKind, BrakeLifted
from orgos.files.events import Event
from orgos.files.queries import Where

_TIMED: tuple[BrakeKind, ...] = ("budget", "quota", "storm")


def void_events(snap: Snapshot, ahead: Where) -> Iterator[Event]:
    """The events to take back, of those that `ahead` selects.

    A timed brake that came on then would hold until that far date. One that lapsed then is not really over.
    """
    for applied in snap.journal.select(BrakeApplied, ahead):
        if applied.until and _notice_was_handled(snap, applied):
            # The core keeps an event whose signal was handled. Here the notice stays, and the brake must go.
            yield applied.replace(sends=())
        elif applied.until:
            yield applied
    for lifted in snap.journal.select(BrakeLifted, ahead):
        if lifted.kind in _TIMED and not lifted.resumed:
            yield lifted


def _notice_was_handled(snap: Snapshot, applied: BrakeApplied) -> bool:
    notices = (snap.ledger.get(SIGNALS, draft.id) for draft in applied.sends)
    return any(notice and (notice.notes or notice.end) for notice in notices)
