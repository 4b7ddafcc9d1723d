"""A job's `retries`: further attempts at a run that failed or timed out, within its slot."""

from orgos.core.schedule import jobs
from orgos.core.schedule.runs import SLOTS, Run, Slot, slot_id
from orgos.core.state.snapshot import Snapshot
from orgos.files import times

_RETRIED = ("failed", "timeout")  # an interrupted run may be half done, or was stopped on purpose
_REFUSED = ("blocked", "skipped")
_FIRST_DELAY = 30  # seconds
_DELAY_GROWTH = 4
_LONGEST_DELAY = times.HOUR


def awaiting(snap: Snapshot, slot: Slot) -> Run | None:
    """The slot's last run, if it is owed another attempt."""
    job = snap.memo(jobs.usable).get(slot.job)
    if not job or not slot.runs or slot.outcome:
        return None
    last = slot.runs[-1]
    is_owed = last.outcome in _RETRIED and last.attempt <= job.retries and not last.stopped_by
    return last if is_owed else None


def due_at(snap: Snapshot, slot: Slot) -> float | None:
    """When the slot's next attempt may start. None if it is owed none."""
    failed = awaiting(snap, slot)
    if failed is None or failed.ended is None:
        return None
    if failed.ended > snap.now:
        return snap.now  # the clock was set back, and nobody knows how long it has waited
    delay: float = min(_FIRST_DELAY * _DELAY_GROWTH ** (failed.attempt - 1), _LONGEST_DELAY)
    return failed.ended + delay


def last_attempts(slot: Slot) -> list[Run]:
    """The run that counts for each role. A retry that was refused does not hide the failure before it."""
    by_role: dict[str, Run] = {}
    for run in slot.runs:
        earlier = by_role.get(run.role)
        if not (earlier and earlier.outcome in _RETRIED and run.outcome in _REFUSED):
            by_role[run.role] = run
    return list(by_role.values())


def is_last_word(snap: Snapshot, run: Run) -> bool:
    """False where another attempt has taken the run's place, or is about to."""
    slot = snap.ledger.get(SLOTS, slot_id(run.job, run.slot)) if run.slot else None
    if slot is None:
        return True
    counted = [attempt.id for attempt in last_attempts(slot) if attempt != awaiting(snap, slot)]
    return run.id in counted
