"""Brakes on a job that keeps failing."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from orgos.core.schedule import jobs
from orgos.core.schedule.events import RunEnded, SlotEnded
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import SLOTS, slot_id
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes.events import BrakeLifted, QuotaReport
from orgos.features.brakes.state import (
    Brake,
    target_name,
)
from orgos.files import text
from orgos.files.ledger import Topic
from orgos.files.lookups import Lookup, Past
from orgos.files.queries import OneOf

MAX_FAILED_SLOTS = 3  # in a row
_REASON_LENGTH = 200
_FAILED = ("failed", "timeout")  # the outcomes that lengthen a streak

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
    if not event.job or event.outcome not in _FAILED:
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


def _since_last_good_slot(past: Past, job: str) -> list[_StreakEvent]:
    good = past.latest(SlotEnded, {SlotEnded.job: job, SlotEnded.outcome: "ok"})
    from_n = good.n if good else 0
    failures = past.select(RunEnded, {RunEnded.job: job, RunEnded.outcome: OneOf(_FAILED)}, from_n=from_n)
    liftings = past.select(BrakeLifted, {BrakeLifted.kind: "failing"}, from_n=from_n)
    return [*failures, *liftings, *([good] if good else [])]


STREAKS: Topic[Streak, _StreakEvent] = Topic(
    name="streaks",
    events=(RunEnded, SlotEnded, BrakeLifted),
    keys=_affected_jobs,
    fold=_fold,
    live=lambda streak: streak.slots > 0,
    lookup=Lookup(maybe_live=lambda past: past.labels(RunEnded.job), events=_since_last_good_slot),
)


def veto(snap: Snapshot, request: Request) -> Veto | None:
    if _has_had_todays_try(snap, request):
        return Veto("blocked", "paused for failing, and tried again once a day")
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


def _has_had_todays_try(snap: Snapshot, request: Request) -> bool:
    """Whether the job keeps failing, and its last failed slot was less than a day before this one."""
    streak = snap.ledger.live(STREAKS).get(request.job)
    if not streak or streak.slots < MAX_FAILED_SLOTS or not request.slot:
        return False
    # By the wall clock, so that a daily job is tried on the day that the clocks go forward too.
    next_try = datetime.fromtimestamp(streak.last_slot, snap.zone) + timedelta(days=1)
    return streak.last_slot < request.slot < next_try.timestamp()
