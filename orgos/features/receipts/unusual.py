"""Putting a run in the brief that removed or rewrote many files, or cost far more than its role's usual."""

from orgos.core.schedule.events import RunEnded
from orgos.core.schedule.runs import Run
from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.receipts import captures
from orgos.files import text, times
from orgos.files.queries import PRESENT, Not, Where

MANY_REMOVED = 10
MANY_REPLACED = 20  # removed and rewritten together
COST_MULTIPLE = 3
_HABIT_MULTIPLE = 2  # of the files that a job's command replaced last time
_LEAST_EXCESS_USD = 0.05  # three times next to nothing is no news
_RUNS_FOR_A_USUAL = 3
_RUNS_COMPARED = 20
_LOOK_BACK = 60 * times.DAY


def alert_name(run_id: str) -> str:
    return f"unusual-{run_id}"


def report(tx: Transaction, run: Run) -> None:
    findings = list(filter(None, (_many_files(tx, run), _high_cost(tx, run))))
    if findings:
        who = text.one_line(run.role or run.job, limit=40)
        remedy = f"See `{command('runs show', run.id)}`, or take it back: `{command('runs undo', run.id)}`."
        alerts.raise_alert(tx, alert_name(run.id), f"A run of {who} {', and '.join(findings)}. {remedy}")


def _many_files(snap: Snapshot, run: Run) -> str:
    """Such as "removed 12 files", or nothing."""
    replaced = _files_replaced(snap, run.id)
    captured = captures.read(snap.clone, run.id)
    if captured is None or replaced < MANY_REMOVED or _is_habit(snap, run, replaced):
        return ""
    # Only now, since few runs come this far, and it reads the journal.
    from orgos.features.receipts import changes, trail

    kinds = [change.kind for change in changes.during(snap, trail.Trail(snap, run), captured)]
    removed = kinds.count("removed")
    rewritten = kinds.count("changed")
    if removed < MANY_REMOVED and removed + rewritten < MANY_REPLACED:
        return ""
    counts = {"removed": removed, "rewrote": rewritten}
    return " and ".join(f"{verb} {text.count(number, 'file')}" for verb, number in counts.items() if number)


def _files_replaced(snap: Snapshot, run_id: str) -> int:
    captured = captures.read(snap.clone, run_id)
    if captured is None:
        return 0
    return sum(difference.before is not None for each in captured.folders for difference in each.differences)


def _is_habit(snap: Snapshot, run: Run, replaced: int) -> bool:
    """A job's command that rebuilds a site each night is the founder's own, and is reported only at first."""
    if run.role:
        return False
    earlier: dict[object, object] = {RunEnded.job: run.job, RunEnded.outcome: "ok", RunEnded.run: Not(run.id)}
    last = snap.journal.select(RunEnded, Where(earlier, since=snap.now - _LOOK_BACK), newest=1)
    return bool(last) and replaced <= _HABIT_MULTIPLE * _files_replaced(snap, last[0].run)


def _high_cost(snap: Snapshot, run: Run) -> str:
    if not run.role or not run.cost_usd:
        return ""
    priced: dict[object, object] = {
        RunEnded.role: run.role,
        RunEnded.cost_usd: PRESENT,
        RunEnded.run: Not(run.id),
    }
    earlier = snap.journal.select(RunEnded, Where(priced, since=snap.now - _LOOK_BACK), newest=_RUNS_COMPARED)
    costs = sorted(event.cost_usd for event in earlier if event.cost_usd)
    if len(costs) < _RUNS_FOR_A_USUAL:
        return ""
    usual = costs[len(costs) // 2]  # the median
    if run.cost_usd < COST_MULTIPLE * usual or run.cost_usd - usual < _LEAST_EXCESS_USD:
        return ""
    return f"cost ${run.cost_usd:.2f}, against its usual ${usual:.2f}"
