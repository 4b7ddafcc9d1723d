"""The tasks, jobs, signals and runs that serve a goal, or a goal below it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from orgos.core.reports import spending
from orgos.core.schedule.runs import RUNS, Run
from orgos.core.signals import inbox
from orgos.core.signals.events import Consuming
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import goal_files, standing
from orgos.features.goals.goal_files import SignalKeys
from orgos.features.goals.standing import Goal
from orgos.features.tasks.board import Task, usable_board
from orgos.features.tasks.events import TaskChange, TaskClaimed, TaskMoved
from orgos.files import documents, text
from orgos.files.errors import OrgosError
from orgos.files.events import Event
from orgos.files.queries import OneOf, Where


class ServingWork(NamedTuple):
    children: list[Goal]  # at any depth
    tasks: list[Task]  # the open ones first
    jobs: list[str]
    signals: list[Signal]  # those that are pending
    runs: list[Run]


def gather(snap: Snapshot, goal: Goal) -> ServingWork:
    """A run counts in full if its job serves the goal, or if it worked on a task or consumed a signal that does."""
    children = [other for other in standing.goals(snap).values() if _is_below(snap, other, goal)]
    ids = {member.id.casefold() for member in (goal, *children)}
    tasks = _tasks(snap, ids)
    jobs = [name for name, job in goal_files.job_keys(snap).items() if job.goal.casefold() in ids]
    met_at = goal.history.met_at or snap.now
    since = goal.trajectory.begins if goal.trajectory else met_at
    return ServingWork(
        children=children,
        tasks=tasks,
        jobs=jobs,
        signals=[signal for signal in inbox.by_urgency(inbox.pending(snap)) if _goal_of(snap, signal) in ids],
        runs=_runs(snap, since, jobs, work=list(_work_done(snap, since, ids, tasks))),
    )


def _is_below(snap: Snapshot, goal: Goal, top: Goal) -> bool:
    # In a circle, a goal is among its own parents.
    return goal.id != top.id and any(parent.id == top.id for parent in standing.parents(snap, goal))


def _tasks(snap: Snapshot, ids: set[str]) -> list[Task]:
    board = usable_board(snap)
    if board is None:
        return []
    tasks = [task for task in board.tasks.values() if goal_files.bare_id(task.header.goal).casefold() in ids]
    return sorted(tasks, key=lambda task: (task.status in board.workflow.closed, task.id))


def _goal_of(snap: Snapshot, signal: Signal) -> str:
    with suppress(OrgosError):
        path = signal.archived or signal.path
        content = snap.docs.text(path, text.MIB)
        keys = documents.parse(content, path, goal_files.read_signal_keys).record or SignalKeys()
        return keys.goal.casefold()
    return ""


def _work_done(snap: Snapshot, since: float, ids: set[str], tasks: list[Task]) -> Iterator[Event]:
    """Each claim or move of one of the tasks, and each consuming of a signal that serves one of the goals."""
    of_tasks = Where({TaskChange.task: OneOf([task.id for task in tasks])}, since=since)
    yield from snap.journal.select((TaskClaimed, TaskMoved), of_tasks)
    for consuming in snap.journal.select(Consuming, Where(since=since)):
        if snap.team.find(consuming.actor) not in snap.team.roles:
            continue  # only a role has runs
        signal = inbox.get(snap, consuming.signal or "")
        if signal and _goal_of(snap, signal) in ids:
            yield consuming


def _runs(snap: Snapshot, since: float, jobs: list[str], work: list[Event]) -> list[Run]:
    def served(run: Run) -> bool:
        ended = run.ended or snap.now
        return run.job in jobs or any(
            event.actor == run.role and run.started <= event.at <= ended for event in work
        )

    launched = (run for run in snap.ledger.history(RUNS, since).values() if spending.is_agent_run(run))
    return [run for run in launched if served(run)]
