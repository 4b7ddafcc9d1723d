"""A role's tasks: in its boot, and as a reason to run it."""

from collections.abc import Iterator

from orgos.core.boot import paths
from orgos.core.boot.parts import BootStep, Part, Subject
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.board import Board, Task, by_urgency, usable_board
from orgos.features.tasks.task_files import CHECKPOINT_LENGTH
from orgos.files import text
from orgos.files.errors import OrgosError

_TASKS_SHOWN = 8


def has_work(snap: Snapshot, role: str) -> bool:
    board = usable_board(snap)
    return board is not None and bool(_claimable(board, role))


def boot_parts(snap: Snapshot, role: str) -> Iterator[Part]:
    board = usable_board(snap)
    if board is None:
        warning = "No task can be read or moved until protocols/workflow.yaml is mended."
        yield Part(step=BootStep.INBOX, text=warning, required=True)
        return
    work = work_of(board, role)
    work_ids = {task.id for task in work}
    waiting = by_urgency(
        task for task in board.open_tasks() if board.is_for(task, role) and task.id not in work_ids
    )
    if work or waiting:
        yield Part(step=BootStep.INBOX, text=_task_list(snap, board, role, work + waiting), required=True)
    if work:
        yield Part(step=BootStep.WORK, text=_instructions(snap, board, role, work[0]), required=True)
    if unassigned := sum(not task.header.assignee for task in board.ready(role)):
        see_all = snap.command(role, "task ready --for", role)
        offer = f"Ready, and nobody's yet: {text.count(unassigned, 'task')}. See: `{see_all}`"
        yield Part(step=BootStep.INBOX, text=offer, name="tasks", command=see_all)


def work_of(board: Board, role: str) -> list[Task]:
    """What the role holds, and then what it is assigned and could claim."""
    # `leases` is a plain field, so testing it first spares a call for each task of a large board.
    held = [task for task in board.tasks.values() if task.attempts.leases and _is_held_by(task, role)]
    return held + _claimable(board, role)


def subjects(snap: Snapshot, task_id: str) -> Iterator[Subject]:
    """What a signal about this task comes with: the task, QA's last report and the checkpoint."""
    board = usable_board(snap)
    task = board.tasks.get(task_id) if board else None
    if task is None:
        return
    from orgos.features.tasks import views

    if body := views.body(snap, task):
        yield Subject(title="The task", text=body, path=task.path)
    if report := task.header.report:
        try:
            content = snap.docs.text(report, text.MIB)
        except OrgosError as error:
            content = f"Not read: {error}"
        yield Subject(title="QA's last report", text=content, path=report)
    if task.header.checkpoint:
        yield Subject(title="Its last checkpoint", text=task.header.checkpoint)


def _is_held_by(task: Task, role: str) -> bool:
    return task.lease is not None and task.lease.holder == role


def _claimable(board: Board, role: str) -> list[Task]:
    """What the role is assigned, and could claim now."""
    states = board.workflow.states
    in_progress = board.workflow.state_for("in_progress")
    workable = (
        task for task in board.tasks.values() if states[task.status].ready or task.status == in_progress
    )
    return by_urgency(task for task in workable if board.is_for(task, role) and board.is_free(task))


def _task_list(snap: Snapshot, board: Board, role: str, tasks: list[Task]) -> str:
    lines = ["### Your tasks", *(_task_entry(board, task) for task in tasks[:_TASKS_SHOWN])]
    if len(tasks) > _TASKS_SHOWN:
        see_all = snap.command(role, "task list --for", role)
        left_out = len(tasks) - _TASKS_SHOWN
        lines.append(f"- and {left_out} more: `{see_all}`")
    return paths.for_reader(snap, role, "\n".join(lines))


def _task_entry(board: Board, task: Task) -> str:
    facts = [task.header.priority, task.status]
    if task.lease:
        facts.append(f"held by {task.lease.holder}")
    if blockers := board.blockers(task):
        listed = text.one_line(", ".join(blockers))
        facts.append(f"blocked by {listed}")
    if task.attempts.dead:
        facts.append("a dead letter")
    elif task.attempts.failures:
        facts.append(f"failed {task.attempts.failures}x")
    task_id = text.one_line(task.id, limit=300)
    remarks = ", ".join(facts)
    entry = f"- {task_id} ({remarks}): {task.title}"
    if checkpoint := task.header.checkpoint[:CHECKPOINT_LENGTH]:  # one that was typed may be longer
        entry += f"\n  Last checkpoint:\n{text.quoted(checkpoint)}"
    return entry


def _instructions(snap: Snapshot, board: Board, role: str, first: Task) -> str:
    """Commands to paste, with the first task as their example."""

    def command(verb: str, options: str = "") -> str:
        return snap.command(role, f"task {verb}", first.id, options)

    commands = {
        "Read it": command("show"),
        "Claim it before you start": command("claim"),
        "Save your place": command("heartbeat", "--checkpoint 'What is done, and what is next'"),
        "Finish it": command("close", "--summary 'What came of it'"),
        "Or give it back, adding --failed if you could not do it": command("release", "--note 'Why'"),
    }
    opening = "Tasks. Do not end your run while you hold one."
    if submitted := board.workflow.state_for("pr_submitted"):
        option = "--branch NAME" if board.workflow.rules.ci or first.local_branch else "--pr NUMBER"
        opening += f" Code is handed in with `task move ID {submitted} {option}`."
    return "\n".join([opening, *(f"- {purpose}: `{line}`" for purpose, line in commands.items())])
