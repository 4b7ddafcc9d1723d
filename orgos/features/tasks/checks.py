"""Problems in the tasks' files, for `orgos check` and the brief."""

import os
from collections.abc import Iterator

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import graph, task_files, workflow
from orgos.features.tasks.board import Board, Task, usable_board
from orgos.files import text
from orgos.files.errors import Problem, unknown


def problems(snap: Snapshot) -> Iterator[Problem]:
    board = usable_board(snap)
    if board is None:
        return
    for file in board.files.values():
        yield from file.problems
    yield from board.unreadable.values()
    for task_id, reason in board.refused_passes.items():
        why = text.one_line(reason, limit=400)
        message = f"this pass does not count. Give it with 'orgos task move': {why}"
        yield board.problem(board.tasks[task_id].path, "status", message)
    for cycle in graph.find_cycles(board):
        message = f"a dependency cycle: {graph.show_cycle(cycle)}. Remove one of these links."
        yield board.problem(board.tasks[cycle[0]].path, "depends_on", message)
    assignees = {"", FOUNDER, *snap.team.roles, *snap.team.departments}
    for task in board.open_tasks():
        yield from _broken_references(snap, board, task, assignees)
    if board.workflow.rules.base:
        yield from _missing_base(snap, board)


def missing_proposal(snap: Snapshot, task: Task) -> str:
    """What to say if its proposal is a path that leads to nothing, or ""."""
    path = task.header.proposal
    if not path or "://" in path:
        return ""
    for name in (path, path.partition("#")[0]):  # it may point at a heading, as in plan.md#feed
        if os.path.exists(snap.root / name):  # noqa: PTH110 - Path's raises for too long a name
            return ""
    return f"there is no file '{path[:200]}'. Write it, or give its path from the company's root."


def missing_ci(board: Board, task: Task) -> str:
    """What to say if its branch waits for a check that nobody is set to run, or ""."""
    passed = board.workflow.state_for("ci_passed")
    is_submitted = board.workflow.acts_as(task.status) == "pr_submitted"
    if not (task.local_branch and is_submitted and passed) or board.workflow.rules.ci:
        return ""
    return (
        "protocols/workflow.yaml has no 'ci: {command: ...}', so orgos runs no check. "
        f"Once its tests pass, move it to {passed}."
    )


def _broken_references(snap: Snapshot, board: Board, task: Task, assignees: set[str]) -> Iterator[Problem]:
    if message := missing_proposal(snap, task):
        yield board.problem(task.path, "proposal", message, "warning")
    if task.header.branch and not task_files.is_branch_name(task.header.branch):
        yield board.problem(task.path, "branch", "is not a branch's name, so it is not used.", "warning")
    if board.assignee(task) not in assignees:
        message = unknown("role", task.header.assignee, snap.team.roles)
        yield board.problem(task.path, "assignee", message, "warning")
    for name in board.blockers(task):
        # A file that cannot be read has been reported already, as itself.
        if name not in board.tasks and name not in board.unreadable:
            message = f"'{name[:80]}' is not one task's id, so this stays blocked. See: orgos task list"
            yield board.problem(task.path, "depends_on", message)


def _missing_base(snap: Snapshot, board: Board) -> Iterator[Problem]:
    """For each repository that has an open task's branch, and lacks the one that workflow.yaml names."""
    from orgos.features.tasks.branches.repository import search_for

    rules = board.workflow.rules
    # One task stands for all that are sought in the same folders, since git is asked under the lock.
    branches = {search_for(snap, task): task.local_branch for task in board.open_tasks() if task.local_branch}
    repositories = {search.find(branch) for search, branch in branches.items()}
    for repository in sorted(filter(None, repositories)):
        if not repository.head(rules.base):
            message = (
                f"base: {repository.top} has no branch '{rules.base}', so its tasks count as merged once they are "
                f"in {repository.base()}. Mend the name, or make that branch."
            )
            yield Problem(workflow.PATH, rules.lines.get("base"), "warning", message)
