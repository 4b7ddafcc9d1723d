"""A role's tasks: in its boot, and as a reason to run it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from orgos.core.boot.parts import BootStep, Part
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import board
from orgos.features.tasks.board import Board, Task, load_board, usable_board
from orgos.files import text

if TYPE_CHECKING:
    from orgos.core.schedule.runs import Run
    from orgos.core.state.roles import Role

_SHOWN = 8


def has_work(snap: Snapshot, role: str) -> bool:
    tasks = usable_board(snap)
    return bool(tasks and any(not task.lease for task in _work(tasks, role)))


def boot(snap: Snapshot, role: "Role", run: "Run | None") -> Iterator[Part]:
    tasks = usable_board(snap)
    if tasks is None:
        yield Part(
            BootStep.INBOX,
            "No task can be read or moved until protocols/workflow.yaml is mended.",
            required=True,
        )
        return
    work = _work(tasks, role.id)
    own = [
        t for t in tasks.tasks.values() if t.status not in tasks.workflow.closed and tasks.is_for(t, role.id)
    ]
    doing = {task.id for task in work}
    shown = [*work, *board.by_urgency(task for task in own if task.id not in doing)]
    if shown:
        lines = [_line(tasks, task) for task in shown[:_SHOWN]]
        if len(shown) > _SHOWN:
            lines.append(
                f"- and {len(shown) - _SHOWN} more: `{snap.command(role.id, 'task list --for', role.id)}`"
            )
        yield Part(BootStep.INBOX, "\n".join(["### Your tasks", *lines]), required=True)
    if work:
        yield Part(BootStep.WORK, _commands(snap, role.id, work[0].id), required=True)
    if free := sum(not task.header.assignee for task in tasks.ready(role.id)):
        see = snap.command(role.id, "task ready --for", role.id)
        yield Part(
            BootStep.INBOX, f"Ready, and nobody's yet: {text.count(free, 'task')}. See: `{see}`", "tasks", see
        )


def _work(tasks: Board, role: str) -> list[Task]:
    """What the role holds, and then what it is assigned and could claim now."""
    working, states = tasks.workflow.state_for("in_progress"), tasks.workflow.states
    held = [task for task in tasks.tasks.values() if task.lease and task.lease.holder == role]
    begun = (task for task in tasks.tasks.values() if states[task.status].ready or task.status == working)
    return held + board.by_urgency(task for task in begun if tasks.is_for(task, role) and tasks.is_free(task))


def _line(tasks: Board, task: Task) -> str:
    failures = task.attempts.failures
    facts = (
        task.header.priority,
        task.status,
        task.lease and f"held by {task.lease.holder}",
        (blockers := tasks.blockers(task)) and f"blocked by {text.one_line(', '.join(blockers))}",
        "a dead letter" if task.attempts.dead else failures and f"failed {failures}x",
    )
    line = f"- {text.one_line(task.id, 300)} ({', '.join(map(str, filter(None, facts)))}): {task.title}"
    checkpoint = task.header.checkpoint[:2000]
    return f"{line}\n  Last checkpoint:\n{text.quoted(checkpoint)}" if checkpoint else line


def _commands(snap: Snapshot, role: str, key: str) -> str:
    lines = {
        "Read it": ("task show", ""),
        "Claim it before you start": ("task claim", ""),
        "Save your place": ("task heartbeat", "--checkpoint 'What is done, and what is next'"),
        "Finish it": ("task close", "--summary 'What came of it'"),
        "Or give it back, adding --failed if you could not do it": ("task release", "--note 'Why'"),
    }
    listed = (f"- {what}: `{snap.command(role, words, key, more)}`" for what, (words, more) in lines.items())
    review = load_board(snap).workflow.state_for("pr_submitted")
    code = f" Code is handed in with `task move ID {review} --pr NUMBER`." if review else ""
    return "\n".join([f"Tasks. Do not end your run while you hold one.{code}", *listed])
