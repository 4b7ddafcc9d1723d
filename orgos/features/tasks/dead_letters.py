"""Dead letters in the founder's queue, and what each answer does with one."""

from collections.abc import Iterator
from functools import partial

from orgos.core.reports.items import Answer, Item
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.tasks import graph
from orgos.features.tasks.board import Board, Task, load_board, usable_board
from orgos.files import text
from orgos.files.errors import OrgosError

# Where each answer moves the task, as the part that the state plays in the workflow.
_PART_BY_ANSWER = {"no": "cancelled", "done": "done"}


def queue_items(snap: Snapshot) -> Iterator[Item]:
    board = usable_board(snap)
    if board is None:
        return
    for task in board.open_tasks():
        if task.attempts.dead:
            yield _queue_item(board, task)


def _queue_item(board: Board, task: Task) -> Item:
    reason = text.one_line(task.attempts.last_reason, limit=200)
    return Item(
        kind="dead-letter",
        id=task.id,
        title=task.title,
        since=task.attempts.last_lost_at,
        command=command("task retry", task.id),
        apply_answer=partial(_apply_answer, task.id),
        facts=f"dead letter after {text.count(task.attempts.failures, 'attempt')}",
        detail=(f"The last: {reason}",) if reason else (),
        blocks=len(graph.waiting_on(board, task.id)),
        priority=task.header.priority,
        path=task.path,
    )


def _apply_answer(task_id: str, tx: Transaction, answer: Answer) -> str:
    from orgos.features.tasks import leases, moves

    workflow = load_board(tx).workflow
    word = answer.text.casefold().strip(" .") if answer.verb == "text" else answer.verb
    if word in ("yes", "retry"):
        leases.retry(tx, task_id)
        return "It will be tried again."
    if word not in _PART_BY_ANSWER:
        raise OrgosError("answer yes to try this task again, no to cancel it, or done if it is finished.")
    status = workflow.state_for(_PART_BY_ANSWER[word])
    if not status:  # every workflow has a state for done
        raise OrgosError("the workflow has no cancelled state. Answer done to close it, or yes to retry.")
    # A move to done needs a note, so a bare answer serves as one.
    task = moves.move(tx, task_id, status, note=answer.text.strip() or word)
    return f"It is {task.status}."
