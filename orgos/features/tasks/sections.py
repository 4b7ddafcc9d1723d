"""Tasks in the founder's reports: what is stuck or gone in the morning, and what was done in the evening."""

from collections.abc import Iterator

from orgos.core.reports import page
from orgos.core.reports.entries import dismissable
from orgos.core.reports.page import Entry, Rank, Section, Subject
from orgos.core.signals.signal_files import type_name
from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import messages
from orgos.features.tasks.board import Board, by_urgency, usable_board
from orgos.features.tasks.events import TaskMoved, TaskRemoved
from orgos.files import times
from orgos.files.queries import Bookmark, Where
from orgos.files.text import inline

_BUILD_PATIENCE = 2 * times.HOUR


def for_brief(snap: Snapshot, since: Bookmark) -> Iterator[Section]:
    board = usable_board(snap)
    if board is None:
        return
    # By the name that dismisses each line.
    lines = dict(_waiting_for_builds(snap, board))
    for task_id in _lost_ids(snap, board, since):
        name = f"gone-{task_id}"
        lines[name] = dismissable(f"The file of the open task {inline(task_id)} is gone.", name)
    for task in filter(board.skips_qa, board.tasks.values()):
        # Once such a task is routed, an alert of the same name says this instead.
        name = f"skipped-qa-{task.id}"
        lines[name] = dismissable(
            inline(messages.skipped_qa(task), limit=300), name, Subject("task", task.id)
        )
    yield Section(
        title="Tasks",
        entries=list(lines.values()),
        see_more="orgos task list",
        rank=Rank.STALLED,
        dismissable=list(lines),
    )


def for_evening(snap: Snapshot, since: Bookmark) -> Iterator[Section]:
    entries = done_entries(snap, since)
    yield Section(
        title="Tasks done", entries=entries, see_more="orgos task list --status done", rank=Rank.RESULTS
    )


def done_entries(snap: Snapshot, since: Bookmark) -> list[str]:
    board = usable_board(snap)
    done = board.workflow.state_for("done") if board else None
    if not done:
        return []
    moves = snap.journal.select(TaskMoved, Where({TaskMoved.status: done}, past=since))
    closings = {move.task: move for move in moves}  # each task's last
    return [_done_entry(move) for move in reversed(closings.values())]


def failure_signal_types(snap: Snapshot) -> Iterator[str]:
    """Those of a failed build, a rejection by QA, and trouble with a pull request."""
    yield "task-pr"
    if board := usable_board(snap):
        workflow = board.workflow
        for state in workflow.states:
            if workflow.acts_as(state) in ("ci_failed", "qa_fail"):
                yield type_name(f"task-{state}")


def _waiting_for_builds(snap: Snapshot, board: Board) -> Iterator[tuple[str, Entry]]:
    """The name and the line of each task that has waited too long."""
    submitted = (
        task for task in board.tasks.values() if board.workflow.acts_as(task.status) == "pr_submitted"
    )
    for task in by_urgency(submitted):
        submitted_at = board.status_since(task)
        waited = snap.now - submitted_at
        name = f"build-{task.id}"
        if waited > _BUILD_PATIENCE and not alerts.is_line_dismissed(snap, name, since=submitted_at):
            title = inline(task.title)
            code = inline(task.header.pr or task.header.branch)
            words = f"**{title}** has had no build result for {times.span(waited)} ({code})."
            yield name, dismissable(words, name, Subject("task", task.id))


def _lost_ids(snap: Snapshot, board: Board, since: Bookmark) -> list[str]:
    """Open tasks whose files have gone since the last brief, whether or not the router has seen that yet."""
    recently = Where({TaskRemoved.open: True}, past=since)
    recorded = {
        event.task
        for event in snap.journal.select(TaskRemoved, recently, newest=page.LINES)
        if not alerts.is_line_dismissed(snap, f"gone-{event.task}", since=event.at)
    }
    lost = []
    for task_id in sorted(board.missing_ids):
        routed = board.routed[task_id]
        is_unrecorded = not routed.gone and routed.status not in board.workflow.closed
        if task_id in recorded or is_unrecorded:
            lost.append(task_id)
    return lost


def _done_entry(move: TaskMoved) -> str:
    title = move.title or move.task
    entry = f"**{inline(title)}** ({inline(move.actor)})"
    words = f"{entry}: {inline(move.note)}" if move.note else entry
    return Entry(words, subject=Subject("task", move.task))
