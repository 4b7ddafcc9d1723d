"""Waking an assignee when nothing stands in the way of its task any more.

It compares the board with what was last journalled, and does not follow moves. So it makes no difference whether the
last dependency was closed by a command, by hand or on another machine, or was taken off the list.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Literal, NamedTuple

from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import Consuming, Sending
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.tasks.board import Board, Task, by_urgency
from orgos.features.tasks.events import TaskEvent
from orgos.files import text
from orgos.files.ledger import Topic

# A wait is `over` once the task is claimed, closed or nobody's.
WaitState = Literal["blocked", "unblocked", "over"]
_MANY = 10  # more tasks than this, unblocked at once for one assignee, are told in one signal
_TASKS_IN_JOINT_SIGNAL = 30


class TaskWaited(TaskEvent, Sending, Consuming, name="task.waited"):
    """An assigned task's wait for others has come to a new state. It consumes the signal of the last one."""

    state: WaitState
    told_by: str | None = None  # the id of the signal that is about this task alone


class Wait(NamedTuple):
    state: WaitState = "over"
    turn: int = 0  # how often the state has changed, which is the same on every clone
    signal: str = ""


def _fold(old: Wait | None, event: TaskWaited, task: str) -> Wait:
    wait = old or Wait()
    if event.state == wait.state:
        return wait  # two clones have seen one change
    return Wait(state=event.state, turn=wait.turn + 1, signal=event.told_by or "")


WAITS: Topic[Wait, TaskWaited] = Topic(
    name="task waits",
    events=(TaskWaited,),
    keys=lambda event: [event.task],
    fold=_fold,
    live=lambda wait: wait.state != "over",
)


def record_changes(tx: Transaction, board: Board, *, quiet: bool) -> None:
    """Journal each wait that has begun or ended. With `quiet`, nobody is told."""
    waits = tx.ledger.live(WAITS)
    dependent_ids = {
        task.id for task in board.tasks.values() if task.header.depends_on and task.header.assignee
    }
    events = []
    to_tell: dict[str, list[Task]] = defaultdict(list)
    # A file that cannot be read just now keeps its wait.
    for task_id in sorted((dependent_ids | waits.keys()) - board.unreadable.keys()):
        wait = waits.get(task_id, Wait())
        task = board.tasks.get(task_id)
        state = _state_now(board, task, wait) if task else "over"
        if state == wait.state:
            continue
        if task and state == "unblocked" and not quiet and _can_be_told(tx, board.assignee(task)):
            to_tell[board.assignee(task)].append(task)
        else:
            events.append(_silent_event(tx, task_id, state, wait))
    for assignee, tasks in to_tell.items():
        events += _telling_events(assignee, by_urgency(tasks), waits)
    if events:
        tx.record_housekeeping(events)


def _state_now(board: Board, task: Task, wait: Wait) -> WaitState:
    workflow = board.workflow
    can_be_claimed = workflow.states[task.status].ready or task.status == workflow.state_for("in_progress")
    if not can_be_claimed or not task.header.assignee or task.attempts.leases or task.attempts.dead:
        return "over"
    if board.blockers(task):
        return "blocked"
    return "over" if wait.state == "over" else "unblocked"


def _can_be_told(tx: Transaction, assignee: str) -> bool:
    """`orgos check` names an assignee who is nobody."""
    return assignee == FOUNDER or bool(tx.team.members(assignee))


def _silent_event(tx: Transaction, task_id: str, state: WaitState, wait: Wait) -> TaskWaited:
    from orgos.features.tasks import changes

    shares = changes.superseded_shares(tx, wait.signal)
    return TaskWaited(task=task_id, state=state, signal=wait.signal if shares else None, shares=shares)


def _telling_events(assignee: str, tasks: list[Task], waits: Mapping[str, Wait]) -> list[TaskWaited]:
    drafts = [_signal(assignee, task, waits[task.id]) for task in tasks]
    if len(tasks) <= _MANY:
        return [
            TaskWaited(task=task.id, state="unblocked", sends=(draft,), told_by=draft.id)
            for task, draft in zip(tasks, drafts, strict=True)
        ]
    listed = "".join(f"- `{task.id}`: {task.title}\n" for task in tasks[:_TASKS_IN_JOINT_SIGNAL])
    see_all = command("task ready --for", assignee)
    for_all = drafts[0]._replace(
        title=f"{len(tasks)} tasks are unblocked",
        body=f"{listed}\nSee them all: `{see_all}`",
        rule=text.digest(" ".join(draft.id for draft in drafts)),
    )
    first, *others = tasks
    return [
        TaskWaited(task=first.id, state="unblocked", sends=(for_all,)),
        *(TaskWaited(task=task.id, state="unblocked") for task in others),
    ]


def _signal(assignee: str, task: Task, wait: Wait) -> Draft:
    claim = command("task claim", task.id)
    return Draft(
        type="task-unblocked",
        to=(assignee,),
        title=f"Unblocked: {task.title}",
        body=f"The task `{task.id}` waits for no other now.\n\nTake it: `{claim}`",
        priority=task.header.priority,
        sender=HOUSEKEEPER,
        wake=True,
        cause=task.id,
        rule=f"wait {wait.turn}",
    )
