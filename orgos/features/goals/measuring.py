"""Running each goal's `measure`, and the command that a commitment expects, outside the company's lock."""

import os
import threading
from typing import BinaryIO, NamedTuple

from orgos.core.company import Company
from orgos.core.runner import launch, logs, process, secrets
from orgos.core.schedule import cron, jobs
from orgos.core.schedule.dispatch import Result
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.goals import amounts, evidence, standing
from orgos.features.goals.events import GoalChecked, GoalMeasured
from orgos.features.goals.goal_files import COMMAND_TIMEOUT
from orgos.features.goals.standing import Goal
from orgos.files import lock, text, times, write

LOGS = "goals"  # the folder in `.orgos/` with the output of each goal's last command
_RECHECK_SECONDS = 5 * times.MINUTE  # between tries of a missed commitment's command
_REMEASURE_SECONDS = times.HOUR  # between tries of a failing measure
_LAST_TRIES_SHELF = (
    "goal checks"  # in the cache, since the journal has only the first of a commitment's failures
)
_ERROR_LENGTH = 200


class _DueCommand(NamedTuple):
    goal: Goal
    program: process.Program


def run_due_commands(company: Company) -> None:
    """A result is journalled once it is there, so after a crash its command is run again."""
    held = lock.acquire(company.own / LOGS / "lock")
    if held is None:
        return  # another tick is at it
    with held:
        with company.read() as snap:
            commands = _due_commands(snap)
        for due in commands:
            result = _run(company, due, held)
            with company.write() as tx:
                _record_result(tx, due.goal, result)


def _record_result(tx: Transaction, goal: Goal, result: Result) -> None:
    if not goal.is_commitment:
        tx.record_housekeeping([_measured_event(goal, result)])
        return
    tx.cache.put(_LAST_TRIES_SHELF, {**_last_tries(tx), goal.id: tx.now})
    if checked := _checked_event(tx, goal, result):
        tx.record_housekeeping([checked])


def _last_tries(snap: Snapshot) -> dict[str, float]:
    """By commitment."""
    return snap.cache.get(_LAST_TRIES_SHELF) or {}


def _due_commands(snap: Snapshot) -> list[_DueCommand]:
    if not machines.is_here(snap) or jobs.is_everything_paused(snap):
        return []
    secrets.keep_out_of_logs(snap)
    # The tick may have been called inside a run, of which these commands are no part.
    env = {name: value for name, value in os.environ.items() if name not in ("ORGOS_ROLE", "ORGOS_RUN")}
    env |= {"PATH": launch.search_path(), "ORGOS_ROOT": str(snap.root)}
    commands = []
    for goal in standing.goals(snap).values():
        measure = goal.header.measure
        expects = goal.header.expects
        if measure and _needs_measuring(snap, goal, measure.cron):
            program = process.Program(argv=measure.command, cwd=snap.root, env=env, timeout=measure.timeout)
            commands.append(_DueCommand(goal=goal, program=program))
        elif expects and expects.command and _needs_checking(snap, goal):
            program = process.Program(argv=expects.command, cwd=snap.root, env=env, timeout=COMMAND_TIMEOUT)
            commands.append(_DueCommand(goal=goal, program=program))
    return commands


def _needs_measuring(snap: Snapshot, goal: Goal, expression: str) -> bool:
    assert goal.trajectory
    history = goal.history
    if goal.state == "reached" and snap.now >= goal.trajectory.by:
        return False
    if history.tried_digest != goal.digest:
        return True  # it is new or edited, and its writer wants to know whether it works
    if history.error and snap.now - history.tried_at >= _REMEASURE_SECONDS:
        return True
    return next(cron.after(expression, snap.zone, history.tried_at)) <= snap.now


def _needs_checking(snap: Snapshot, goal: Goal) -> bool:
    owed = goal.history.command_owed
    last_try = _last_tries(snap).get(goal.id, 0)
    return owed <= snap.now and (last_try < owed or abs(snap.now - last_try) >= _RECHECK_SECONDS)


def _run(company: Company, due: _DueCommand, held: BinaryIO) -> Result:
    folder = company.own / LOGS / text.digest(due.goal.id)
    ended = process.run(due.program, folder=folder, lock=held, stop=threading.Event())
    result = process.result_of(ended, due.program.timeout)
    write.replace(folder / "log", logs.redacted(ended.stdout + ended.stderr))
    reason = logs.redacted(result.reason).replace(f"{company.root}/", "")
    return result._replace(reason=text.one_line(reason, _ERROR_LENGTH))


def _measured_event(goal: Goal, result: Result) -> GoalMeasured:
    measured = GoalMeasured(goal=goal.id, digest=goal.digest)
    if result.outcome != "ok":
        return measured.replace(error=result.reason)
    last_line = text.printable(result.output).strip().rpartition("\n")[2]
    if not last_line:
        return measured.replace(error="it printed nothing. Its last line must be the value.")
    try:
        amount = amounts.parse(last_line, by_program=True)
        return measured.replace(value=amounts.value_in_unit(amount, goal.header.unit))
    except ValueError as error:
        # The message quotes the start of the line, which may have been cut in the middle of a secret.
        has_secret = logs.redacted(last_line) != last_line
        return measured.replace(error="its last line is not a number." if has_secret else str(error))


def _checked_event(snap: Snapshot, goal: Goal, result: Result) -> GoalChecked | None:
    """None for a failure that the journal has already."""
    history = goal.history
    if result.outcome == "ok":
        return GoalChecked(goal=goal.id, owed=evidence.next_due(snap, goal.header, after=snap.now))
    if history.error and history.tried_at >= history.command_owed:
        return None
    return GoalChecked(goal=goal.id, owed=history.command_owed, error=result.reason)
