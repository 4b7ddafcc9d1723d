"""Brakes on what keeps failing: a job, or a runner whose provider has no quota left."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple, cast

from orgos.core.runner import launch
from orgos.core.schedule import jobs
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import brakes
from orgos.features.brakes.brakes import BRAKES, Brake
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

TRIES = 3


class Streak(NamedTuple):
    """A job's slots that have failed since its last good one."""

    slots: int = 0
    last: float = 0
    reason: str = ""


def _keys(event: Line) -> list[str]:
    data = event.data
    if event.name == "brake.lifted":
        return [data["targets"][0].partition(":")[2]] if data["kind"] == "failing" else []
    if event.name == "slot.ended":
        return [data["job"]] if data["outcome"] == "ok" else []
    failed = data["outcome"] in ("failed", "timeout") and "quota_until" not in data.get("data", {})
    return [data["job"]] if failed and "job" in data else []


def _fold(old: Streak | None, event: Line, key: str) -> Streak:
    if event.name != "run.ended":
        return Streak()
    streak, slot = old or Streak(), times.from_iso(event.data["slot"])
    return Streak(streak.slots + (slot != streak.last), slot, str(event.data.get("reason", "")))


STREAKS = UntypedTopic(
    "streaks", ("run.ended", "slot.ended", "brake.lifted"), _keys, _fold, lambda s: s.slots > 0
)


def veto(snap: Snapshot, request: Request) -> Veto | None:
    streak = snap.ledger.live(STREAKS).get(request.job, Streak())
    if streak.slots >= TRIES and request.slot and streak.last < request.slot < _day_after(snap, streak.last):
        return Veto("blocked", "paused for failing, and tried again once a day")
    with suppress(OrgosError):  # the run itself reports a runner that cannot be found
        runner = request.role and launch.find_runner(snap, snap.team.role(request.role))[0]
        if brake := brakes.holding(snap, "quota", f"runner:{runner}"):
            return Veto("blocked", brake.text)
    return None


def failing(snap: Snapshot) -> Iterator[Brake]:
    written = jobs.written(snap)
    for job, streak in snap.ledger.live(STREAKS).items():
        if streak.slots >= TRIES and (written is None or job in written):
            # No count here: the job's own line in the brief has the one that stays current.
            message = f"The job {job} keeps failing, and is paused but for one try a day."
            yield Brake(
                "failing", (f"job:{job}",), message, f"What paused it: {text.one_line(streak.reason, 200)}"
            )


def ended(tx: Transaction, run: Run) -> None:
    """A quota's brake is kept past its end until a run gets through, so that a failed try tells nobody twice."""
    runner = run.data.get("runner")
    brake = Brake("quota", (f"runner:{runner}",))
    if "quota_until" in run.data:
        until = times.from_iso(cast(Any, run.data)["quota_until"])
        message = f"The runner {runner} is out of quota, and paused until {tx.when(until)}."
        remedy = f"Its roles' signals wait. The provider said: {text.one_line(run.reason, 200)}"
        brakes.apply(tx, brake._replace(text=message, remedy=remedy, until=until))
    elif (
        run.outcome == "ok"
        and (old := tx.ledger.live(BRAKES).get(brake.id))
        and (old.until or 0) <= run.started
    ):
        brakes.lift(tx, old)


def release(tx: Transaction) -> None:
    """Lift a quota's brake a day after its end, where no run has tried since."""
    for brake in list(tx.ledger.live(BRAKES).values()):
        if brake.kind == "quota" and (brake.until or 0) + times.DAY <= tx.now:
            brakes.lift(tx, brake)


def _day_after(snap: Snapshot, at: float) -> float:
    return (datetime.fromtimestamp(at, snap.zone) + timedelta(days=1)).timestamp()
