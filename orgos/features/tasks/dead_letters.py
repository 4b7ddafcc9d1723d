"""Dead letters in the founder's queue, and what each answer does with one."""

from collections.abc import Iterator
from functools import partial

from orgos.core.reports.items import Answer, Choice, Item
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
        choices=tuple(_choices(board, task)),
    )


def _choices(board: Board, task: Task) -> Iterator[Choice]:
    who = task.header.assignee or "any role"
    effect = f"Gives the task all its attempts again, for {who} to claim."
    yield Choice(verb="yes", label="Try again", effect=effect)
    if _can_move(board, task, "cancelled"):
        effect = "Cancels the task, and no role works on it again."
        yield Choice(verb="no", label="Cancel task", effect=effect)
    if _can_move(board, task, "done"):
        effect = "Closes the task as done, with no more work or review."
        if waiting := graph.waiting_on(board, task.id):
            effect += f" It no longer holds up {text.count(len(waiting), 'task')}."
        yield Choice(verb="done", label="Close as done", effect=effect)


def _can_move(board: Board, task: Task, part: str) -> bool:
    """Whether the workflow lets it go to the state that plays this part."""
    from orgos.features.tasks import moves

    try:
        moves.require_allowed(board, task, board.workflow.state_for(part))
    except OrgosError:
        return False
    return True


def _apply_answer(task_id: str, tx: Transaction, answer: Answer) -> str:
    from orgos.features.tasks import leases, moves

    workflow = load_board(tx).workflow
    word = answer.text.casefold().strip(" .") if answer.verb == "text" else answer.verb
    if word in ("yes", "retry"):
        leases.retry(tx, task_id)
        return "The task has all its attempts again."
    if word not in _PART_BY_ANSWER:
        raise OrgosError("answer yes to try this task again, no to cancel it, or done if it is finished.")
    status = workflow.state_for(_PART_BY_ANSWER[word])
    if not status:  # every workflow has a state for done
        raise OrgosError("the workflow has no cancelled state. Answer done to close it, or yes to retry.")
    # A move to done needs a note, so a bare answer serves as one.
    task = moves.move(tx, task_id, status, note=answer.text.strip() or word)
    return f"The task is now {task.status}."
