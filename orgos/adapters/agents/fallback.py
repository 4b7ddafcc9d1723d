"""Passing a run from a runner that is refused, for its quota or its login, to that runner's `fallback`."""

import time
from collections.abc import Callable

from orgos.adapters.agents import checkpoints, costs
from orgos.adapters.agents.events import RunnerReport
from orgos.core.runner.assignment import Assignment
from orgos.core.schedule.dispatch import Result
from orgos.features.brakes import refusals
from orgos.features.brakes.events import QuotaReport, Reservation
from orgos.features.gate.targets import GATE_MARK

_TAKEN_OVER = (
    "\n\nAnother agent began this run, and was cut off. Some of the work above may be done, and some signals "
    "consumed. Look before you repeat anything."
)

Attempt = Callable[[Assignment], Result]  # does the run's work on the assignment's runner


def carry_out(assignment: Assignment, attempt: Attempt) -> Result:
    """It is all one run, whose time and budget the attempts share."""
    # Only the role's own runner has the conversation whose notes a reset saves.
    if not assignment.runner.fallback or assignment.launch.run.why == "reset":
        return attempt(assignment)
    deadline = time.monotonic() + assignment.timeout
    current = _next_available(assignment, tried=[]) or assignment
    tried = [current.runner_name]
    result = attempt(current)
    while _was_refused(result):
        successor = _next_available(assignment, tried)
        if successor is None or not _has_enough_left(assignment, result, deadline):
            break
        _hand_over(assignment, result)
        tried.append(successor.runner_name)
        latest = attempt(_with_what_is_left(successor, result, deadline))
        result = _joined(result, latest)
    return result


def _next_available(assignment: Assignment, tried: list[str]) -> Assignment | None:
    with assignment.launch.company.read() as snap:
        available = refusals.available_runners(snap, assignment.runner_name)
    for name, runner in available.items():
        if name not in tried:
            return assignment._replace(runner_name=name, runner=runner)
    return None


def _was_refused(result: Result) -> bool:
    return result.outcome == "failed" and RunnerReport.load(result.data).quota_until is not None


def _has_enough_left(assignment: Assignment, so_far: Result, deadline: float) -> bool:
    if assignment.launch.stop.is_set() or time.monotonic() >= deadline:
        return False
    cap = Reservation.load(assignment.launch.run.data).max_usd
    return cap is None or (so_far.cost_usd or 0) < cap


def _hand_over(assignment: Assignment, refused: Result) -> None:
    """The brake goes on now, and not when the run ends, so that other roles do not meet the same refusal."""
    launch = assignment.launch
    checkpoints.save_handover(launch.folder, costs.spent_by(refused))
    (launch.folder / GATE_MARK).unlink(missing_ok=True)  # the next runner must show its own
    with launch.company.write() as tx:
        refusals.brake_runner(tx, QuotaReport.load(refused.data), refused.reason)


def _with_what_is_left(assignment: Assignment, so_far: Result, deadline: float) -> Assignment:
    run = assignment.launch.run
    cap = Reservation.load(run.data).max_usd
    if cap is not None:
        left = Reservation(max_usd=cap - (so_far.cost_usd or 0))
        run = run._replace(data={**run.data, **left.dump()})
    return assignment._replace(
        launch=assignment.launch._replace(run=run),
        timeout=deadline - time.monotonic(),
        boot=assignment.boot + _TAKEN_OVER,
    )


def _joined(refused: Result, latest: Result) -> Result:
    """The latest attempt's result, with what the refused ones spent and what was amiss in them."""
    before = RunnerReport.load(refused.data)
    after = RunnerReport.load(latest.data)
    carried = RunnerReport(
        refused=(*(before.refused or ()), before.runner or ""),
        gate="missing" if before.gate == "missing" else None,
        ungated=(*(before.ungated or ()), *(after.ungated or ())) or None,
        warnings=(*(before.warnings or ()), *(after.warnings or ())) or None,
    )
    spent = costs.add_spent(costs.spent_by(refused), costs.spent_by(latest))
    return latest._replace(
        tokens=spent.tokens, cost_usd=spent.cost_usd, data={**latest.data, **carried.dump()}
    )
