"""Brakes on what keeps failing: a job, or a runner whose provider has no quota left."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from orgos.core.runner import runners
from orgos.core.schedule import jobs
from orgos.core.schedule.events import RunEnded, SlotEnded
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import SLOTS, Run, slot_id
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes.events import BrakeLifted, QuotaReport
from orgos.features.brakes.state import (
    BRAKES,
    Brake,
    apply_brake,
    find_brake,
    lift_brake,
    target_name,
    unlifted_brakes,
)
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.ledger import Topic

MAX_FAILED_SLOTS = 3  # in a row
_REASON_LENGTH = 200

_StreakEvent = RunEnded | SlotEnded | BrakeLifted


class Streak(NamedTuple):
    """A job's slots that have failed since its last good one."""

    slots: int = 0
    last_slot: float = 0
    reason: str = ""


def _affected_jobs(event: _StreakEvent) -> list[str]:
    """A failed run lengthens its job's streak. A good slot, or the lifting of the job's brake, ends it."""
    if isinstance(event, BrakeLifted):
        return [target_name(event.targets[0])] if event.kind == "failing" else []
    if isinstance(event, SlotEnded):
        return [event.job] if event.outcome == "ok" else []
    if not event.job or event.outcome not in ("failed", "timeout"):
        return []
    # A spent quota is no fault of the job's, and has a brake of its own.
    return [] if QuotaReport.load(event.data or {}).quota_until else [event.job]


def _fold(old: Streak | None, event: _StreakEvent, key: str) -> Streak:
    if not isinstance(event, RunEnded) or event.slot is None:
        return Streak()
    streak = old or Streak()
    # Several roles may fail in one slot, which counts once.
    slots = streak.slots if event.slot == streak.last_slot else streak.slots + 1
    return Streak(slots=slots, last_slot=event.slot, reason=event.reason or "")


STREAKS: Topic[Streak, _StreakEvent] = Topic(
    name="streaks",
    events=(RunEnded, SlotEnded, BrakeLifted),
    keys=_affected_jobs,
    fold=_fold,
    live=lambda streak: streak.slots > 0,
)


def veto(snap: Snapshot, request: Request) -> Veto | None:
    if _has_had_todays_try(snap, request):
        return Veto("blocked", "paused for failing, and tried again once a day")
    if request.role and (brake := _quota_brake(snap, request.role)):
        return Veto("blocked", brake.text)
    return None


def failing_jobs(snap: Snapshot) -> Iterator[Brake]:
    """A brake for each job that keeps failing, and has not been taken out of the file."""
    written = jobs.written(snap)
    for job, streak in snap.ledger.live(STREAKS).items():
        # A slot that is still open may yet succeed at a further attempt.
        is_open = slot_id(job, streak.last_slot) in snap.ledger.live(SLOTS)
        failed_slots = streak.slots - 1 if is_open else streak.slots
        if failed_slots >= MAX_FAILED_SLOTS and (written is None or job in written):
            yield Brake(
                kind="failing",
                targets=(f"job:{job}",),
                # No count here: the job's own line in the brief has the one that stays current.
                text=f"The job {job} keeps failing, and is paused but for one try a day.",
                remedy=f"What paused it: {text.one_line(streak.reason, _REASON_LENGTH)}",
            )


def update_quota_brake(tx: Transaction, run: Run) -> None:
    """A quota's brake is kept past its end until a run gets through, so that a failed try tells nobody twice."""
    report = QuotaReport.load(run.data)
    brake = Brake(kind="quota", targets=(f"runner:{report.runner}",), until=report.quota_until)
    if brake.until is not None:
        message = f"The runner {report.runner} is out of quota, and paused until {tx.when(brake.until)}."
        remedy = f"Its roles' signals wait. The provider said: {text.one_line(run.reason, _REASON_LENGTH)}"
        apply_brake(tx, brake._replace(text=message, remedy=remedy))
    elif run.outcome == "ok":
        old = tx.ledger.live(BRAKES).get(brake.id)
        # A run that began before the brake's end proves nothing about the quota after it.
        if old and (old.until or 0) <= run.started:
            lift_brake(tx, old)


def lift_lapsed(tx: Transaction) -> None:
    """Lift a quota's brake a day after its end, where no run has tried since."""
    for brake in unlifted_brakes(tx, "quota"):
        if (brake.until or 0) + times.DAY <= tx.now:
            lift_brake(tx, brake)


def _has_had_todays_try(snap: Snapshot, request: Request) -> bool:
    """Whether the job keeps failing, and its last failed slot was less than a day before this one."""
    streak = snap.ledger.live(STREAKS).get(request.job)
    if not streak or streak.slots < MAX_FAILED_SLOTS or not request.slot:
        return False
    # By the wall clock, so that a daily job is tried on the day that the clocks go forward too.
    next_try = datetime.fromtimestamp(streak.last_slot, snap.zone) + timedelta(days=1)
    return streak.last_slot < request.slot < next_try.timestamp()


def _quota_brake(snap: Snapshot, role: str) -> Brake | None:
    try:
        runner, _ = runners.find_runner(snap, snap.team.role(role))
    except OrgosError:
        return None  # the run itself reports a runner that cannot be found
    return find_brake(snap, "quota", f"runner:{runner}")
