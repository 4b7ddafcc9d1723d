"""Which task a run is for, so that it can start on that task's branch."""

from typing import Literal, NamedTuple

from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import agenda
from orgos.features.tasks.board import Board, Task, by_urgency, usable_board
from orgos.features.tasks.branches import repository
from orgos.features.tasks.branches.repository import Repository, Search

Purpose = Literal["work", "review", "merge"]
_WORKING_RUNS = ("schedule", "wake", "manual", "delegated")  # and not a meeting, a talk or a reset


class TaskOfRun(NamedTuple):
    task: Task
    purpose: Purpose
    search: Search

    def find_repository(self) -> Repository | None:
        """QA needs only the commit, which is all that a fetch from another machine may have brought."""
        commit = self.task.routed.head if self.purpose == "review" else ""
        return self.search.find(repository.work_branch(self.task), commit)


def task_of_run(snap: Snapshot, run: Run, *, isolated: bool) -> TaskOfRun | None:
    """The most urgent that the role was told of, or else the first in its boot that it holds or could claim."""
    board = usable_board(snap) if run.why in _WORKING_RUNS else None
    if board is None:
        return None
    open_signals = {signal.id for signal in inbox.open_for(snap, run.role)}
    told_of = by_urgency(task for task in board.open_tasks() if task.routed.signal in open_signals)
    own_work = agenda.work_of(board, run.role)
    for task in (*told_of, *own_work):
        purpose = _purpose(board, task, run.role, own_work)
        if purpose is None:
            continue
        # Without `isolation`, a role leaves its workdir only for a branch that it must work on or judge.
        if not isolated and (purpose == "merge" or not task.local_branch):
            return None
        return TaskOfRun(task=task, purpose=purpose, search=repository.search_for(snap, task))
    return None


def _purpose(board: Board, task: Task, role: str, own_work: list[Task]) -> Purpose | None:
    if task in own_work and board.workflow.acts_as(task.status) != "ci_passed":
        return "work"
    if not task.local_branch:
        return None
    match board.workflow.acts_as(task.status):
        case "ci_passed":
            return "review"
        case "qa_pass" if board.is_for(task, role):
            return "merge"
    return None
