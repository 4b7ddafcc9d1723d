"""What the founder hears of tasks: dead letters, what is stuck or gone, and problems in their files."""

import os
from collections.abc import Iterator
from functools import partial

from orgos.core.reports.items import Answer, Item
from orgos.core.reports.page import Rank, Section
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.tasks import board, graph, leases, moves, router
from orgos.features.tasks.board import Board, Task, load_board, usable_board
from orgos.files import text, times
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.files.queries import Bookmark
from orgos.files.text import inline

NO_BUILD = 2 * times.HOUR


def dead_letters(snap: Snapshot) -> Iterator[Item]:
    tasks = usable_board(snap)
    if tasks is None:
        return
    for task in tasks.tasks.values():
        if task.attempts.dead and task.status not in tasks.workflow.closed:
            reason = text.one_line(task.attempts.reason, 200)
            yield Item(
                "dead-letter",
                task.id,
                task.title,
                task.attempts.at,
                command("task retry", task.id),
                partial(_settle, task.id),
                facts=f"dead letter after {text.count(task.attempts.failures, 'attempt')}",
                detail=(f"The last: {reason}",) if reason else (),
                blocks=len(graph.waiting_on(tasks, task.id)),
                priority=task.header.priority,
                path=task.path,
            )


def _settle(key: str, tx: Transaction, answer: Answer) -> str:
    flow = load_board(tx).workflow
    word = answer.text.casefold().strip(" .") if answer.verb == "text" else answer.verb
    if word in ("yes", "retry"):
        leases.retry(tx, key)
        return "It will be tried again."
    if word in ("no", "done"):
        if not (status := flow.state_for("cancelled" if word == "no" else "done")):
            raise OrgosError("the workflow has no cancelled state. Answer done to close it, or yes to retry.")
        return f"It is {moves.move(tx, key, status, answer.text.strip() or word).status}."
    raise OrgosError("answer yes to try this task again, no to cancel it, or done if it is finished.")


def brief(snap: Snapshot, since: Bookmark) -> Iterator[Section]:
    tasks = usable_board(snap)
    if tasks is None:
        return
    submitted = (
        task for task in tasks.tasks.values() if tasks.workflow.acts_as(task.status) == "pr_submitted"
    )
    entries = [
        f"**{inline(task.title)}** has had no build result for {times.span(waited)} ({inline(task.header.pr)})"
        for task in board.by_urgency(submitted)
        if (waited := snap.now - tasks.status_since(task)) > NO_BUILD
    ]
    removals = snap.journal.untyped_select(
        "event = 'task.removed' AND (n > ? OR at > ?) AND instr(line, '\"open\"') ORDER BY +n DESC LIMIT 60",
        *since,
    )
    removed = {str(e.data.get("task")) for e in removals}
    unrecorded = {
        key
        for key, known in tasks.routed.items()
        if not (known.gone or known.status in tasks.workflow.closed)
    }
    gone = (removed | unrecorded) & tasks.missing
    entries += [f"The file of the open task {inline(key)} is gone" for key in sorted(gone)]
    entries += [inline(router.skipped_qa(task)) for task in tasks.tasks.values() if tasks.skips_qa(task)]
    yield Section("Tasks", entries, "orgos task list", Rank.STALLED)


def evening(snap: Snapshot, since: Bookmark) -> Iterator[Section]:
    tasks = usable_board(snap)
    if tasks is None:
        return
    moved = snap.journal.untyped_select(
        "event = 'task.moved' AND (n > ? OR at > ?) AND 1 ORDER BY +n DESC LIMIT 5000", *since
    )
    done = {e.data.get("task"): e for e in moved if e.data.get("status") == tasks.workflow.state_for("done")}
    entries = [
        f"**{inline(str(event.data.get('title')))}** ({inline(event.actor)})"
        + (f": {inline(str(event.data.get('note')))}" if "note" in event.data else "")
        for event in reversed(done.values())
    ]
    yield Section("Tasks done", entries, "orgos task list --status done", Rank.RESULTS)


def problems(snap: Snapshot) -> Iterator[Problem]:
    tasks = usable_board(snap)
    if tasks is None:
        return
    yield from (problem for file in tasks.files.values() for problem in file.problems)
    yield from tasks.unreadable.values()
    for key, why in tasks.refused.items():
        message = f"this pass does not count. Give it with 'orgos task move': {text.one_line(why, 400)}"
        yield tasks.problem(tasks.tasks[key].path, "status", message)
    for circle in graph.circles(tasks):
        message = f"a dependency cycle: {graph.drawn(circle)}. Remove one of these links."
        yield tasks.problem(tasks.tasks[circle[0]].path, "depends_on", message)
    known = {"", FOUNDER, *snap.team.roles, *snap.team.departments}
    for task in tasks.tasks.values():
        if task.status not in tasks.workflow.closed:
            yield from _references(snap, tasks, task, known)


def missing_proposal(snap: Snapshot, task: Task) -> str:
    """What to say if its proposal is a path that leads to nothing, or ""."""
    path = task.header.proposal
    if (
        not path
        or "://" in path
        or any(os.path.exists(snap.root / p) for p in (path, path.partition("#")[0]))
    ):
        return ""
    return f"there is no file '{path[:200]}'. Write it, or give its path from the company's root."


def _references(snap: Snapshot, tasks: Board, task: Task, known: set[str]) -> Iterator[Problem]:
    if message := missing_proposal(snap, task):
        yield tasks.problem(task.path, "proposal", message, warning=True)
    if tasks.assignee(task) not in known:
        message = unknown("role", task.header.assignee, snap.team.roles)
        yield tasks.problem(task.path, "assignee", message, warning=True)
    for key in tasks.blockers(task):
        if key not in tasks.tasks and key not in tasks.unreadable:
            message = f"'{key[:80]}' is not one task's id, so this stays blocked. See: orgos task list"
            yield tasks.problem(task.path, "depends_on", message)
