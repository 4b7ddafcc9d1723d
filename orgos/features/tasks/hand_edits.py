"""Journalling what people did to task files in an editor: adding, moving, reassigning and deleting."""

from collections import defaultdict

from orgos.core.state import alerts
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.tasks import changes, messages
from orgos.features.tasks.board import Board, Task
from orgos.features.tasks.events import Routing, TaskAdded, TaskChange, TaskEdited, TaskMoved, TaskRemoved
from orgos.features.tasks.history import ATTEMPTS

_MANY = 10  # more tasks than this, changed by hand at once, are told in one signal


def record(tx: Transaction, board: Board, edited: list[Task], deleted_ids: list[str], *, quiet: bool) -> None:
    """Journal these edits and deletions, each with its signal. With `quiet`, nobody is told."""
    for task in edited:
        if board.skips_qa(task):
            alerts.raise_alert(tx, f"skipped-qa-{task.id}", messages.skipped_qa(task))
    # A task whose lease ran out only reads as moved. Its own event follows.
    lapsed_ids = {task.id for task, _ in board.lapsed}
    tasks = sorted(task for task in edited if task.id not in lapsed_ids)
    in_bulk = quiet or len(tasks) > _MANY
    events = [
        changes.with_routing(tx, task, _edit_event(board, task, in_bulk=in_bulk), tell=not quiet)
        for task in tasks
    ]
    removals = [_removal_event(tx, board, task_id) for task_id in sorted(deleted_ids)]
    tx.record_housekeeping([*_with_signals_joined(board, events), *removals])


def _edit_event(board: Board, task: Task, *, in_bulk: bool) -> TaskChange:
    if task.status == task.routed.status:  # it has a new assignee, or its file is back
        return TaskEdited(task=task.id, actor=HOUSEKEEPER, by_hand=True)
    event_class = TaskMoved if task.routed.status else TaskAdded
    verdict = board.workflow.verdict_of(task.status)
    return event_class(
        task=task.id,
        actor=HOUSEKEEPER,
        by_hand=True,
        quiet=in_bulk or None,
        verdict=verdict,
        report=task.header.report if verdict and task.header.report else None,
        lease=task.lease.id if task.lease else None,
        fresh=bool(task.attempts.failures) or None,
    )


def _with_signals_joined(board: Board, events: list[TaskChange]) -> list[TaskChange]:
    """The events, with one signal in place of many that say the same to the same people."""
    groups: dict[tuple[str, tuple[str, ...]], list[TaskChange]] = defaultdict(list)
    for event in events:
        if event.told:
            groups[board.tasks[event.task].status, event.told].append(event)
    joined: dict[str, TaskChange] = {}
    for group in groups.values():
        if len(group) > _MANY:
            joined |= {event.task: event for event in _join(board, group)}
    return [joined.get(event.task, event) for event in events]


def _join(board: Board, group: list[TaskChange]) -> list[TaskChange]:
    """Each event gives up its first draft, which tells of its move. The first event sends one for them all."""
    tasks = [board.tasks[event.task] for event in group]
    for_all = messages.joint_signal(tasks, [event.sends[0] for event in group])
    # With no `told_by`, no single task's next move consumes the joint signal.
    first, *others = (event.updated(Routing(told_by=None, sends=event.sends[1:])) for event in group)
    return [first.updated(Routing(sends=(*first.sends, for_all))), *others]


def _removal_event(tx: Transaction, board: Board, task_id: str) -> TaskRemoved:
    routed = board.routed[task_id]
    # From the ledger, since the board has attempts only for tasks that have a file.
    attempts = tx.ledger.live(ATTEMPTS).get(task_id)
    shares = changes.superseded_shares(tx, routed.signal)
    was_open = routed.status not in board.workflow.closed
    return TaskRemoved(
        task=task_id,
        open=was_open or None,
        lease=attempts.lease.id if attempts and attempts.lease else None,
        signal=routed.signal if shares else None,
        shares=shares,
    )
