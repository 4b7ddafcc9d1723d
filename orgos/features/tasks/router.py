"""The router's housekeeping: catching up with what happened to tasks outside any command.

Every writing command runs it, and mostly there is nothing to do. So what changes a task is imported only when needed.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from orgos.core.state import alerts
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.tasks import branch_watch, expiry, unblocking
from orgos.features.tasks.board import Board, Task, load_board, usable_board
from orgos.features.tasks.events import HeaderKeys, TaskEdited, TaskReleased
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    from orgos.core.schedule.runs import Run


def route(tx: Transaction, *, quiet: bool = False) -> None:
    """Finish what a crash left, route what people changed by hand, take back leases that ran out, and end waits."""
    board = usable_board(tx)
    if board is None:
        return
    for task_id, keys in board.unwritten.items():
        if task_id in board.tasks:
            _finish_edit(tx, board, board.tasks[task_id], keys)
    for task in [task for task in board.tasks.values() if task.routed.stale_keys is not None]:
        _mend_merge(tx, task)

    board = load_board(tx)  # anew, since the repairs above may have changed files and the journal
    _route_hand_edits(tx, board, quiet=quiet)
    for task, release in board.lapsed:
        _take_back(tx, task, release)
    unblocking.record_changes(tx, load_board(tx), quiet=quiet)
    if board.branches_in_review():
        branch_watch.turn_on(tx)


def adopt(tx: Transaction) -> None:
    """Journal task files that were just created in bulk, and tell nobody."""
    route(tx, quiet=True)


def take_back_from_run(tx: Transaction, run: "Run") -> None:
    """A run that ends still holding a task has lost an attempt, and the founder's brief says so."""
    board = usable_board(tx)
    if board is None:
        return
    # A run that outlived the lease's own time has just let it lapse by ending.
    lapsed = [task for task, _ in board.lapsed]
    for task in (*lapsed, *board.tasks.values()):
        if task.lease and task.lease.run == run.id:
            note = f"the run {run.id} ended ({run.outcome}) still holding it"
            release = expiry.release_event(
                board.workflow.rules, task.attempts, how="dead", at=tx.now, note=note
            )
            _take_back(tx, task, release)
            # The alert has the task's id as its name, by which closing or retrying the task clears it.
            alerts.raise_alert(tx, task.id, f"The task {task.id} ({task.title}) was left unfinished: {note}.")


def take_back_from_role(tx: Transaction, role: str) -> None:
    """End the leases of a role that retires, at no cost in attempts."""
    route(tx)  # first, so that the new assignees are told
    board = load_board(tx)
    for task in board.tasks.values():
        if task.lease and task.lease.holder == role:
            note = f"{role} was retired"
            release = expiry.release_event(
                board.workflow.rules, task.attempts, how="released", at=tx.now, note=note
            )
            _take_back(tx, task, release)


def _finish_edit(tx: Transaction, board: Board, task: Task, keys: HeaderKeys) -> None:
    """Write an edit that was journalled, and that a crash kept from the file."""
    from orgos.features.tasks import changes

    with suppress(OrgosError):  # it reads as written meanwhile, and the next command tries again
        changes.write_keys(tx, task.path, board.files[task.path].need(), keys)


def _mend_merge(tx: Transaction, task: Task) -> None:
    """Two machines gave back one lease, and the merge may have put the later one's keys over a new claim."""
    from orgos.features.tasks import changes

    keys: HeaderKeys = {}
    if task.status == task.routed.status:
        keys["status"] = task.status
    if task.lease and "assignee" in task.lease.keys_before:
        keys["assignee"] = task.lease.holder
    with suppress(OrgosError):
        changes.apply(tx, task, TaskEdited(task=task.id, merged=True), keys, actor=HOUSEKEEPER)


def _route_hand_edits(tx: Transaction, board: Board, *, quiet: bool) -> None:
    edited = [
        task
        for task in board.tasks.values()
        if task.status != task.routed.status or task.routed.gone or board.is_handed_over(task)
    ]
    deleted_ids = [task_id for task_id in board.missing_ids if not board.routed[task_id].gone]
    if edited or deleted_ids:
        from orgos.features.tasks import hand_edits

        hand_edits.record(tx, board, edited, deleted_ids, quiet=quiet)


def _take_back(tx: Transaction, task: Task, release: TaskReleased) -> None:
    from orgos.features.tasks import changes

    with suppress(OrgosError):  # the lease runs out all the same, and the next command tries again
        changes.give_back(tx, task, release, actor=HOUSEKEEPER)
