"""Changing one task: journal the event with the signal that it sends, and then write the file.

No model is called, and nothing is launched: a signal's `wake` is the scheduler's to act on.
"""

from orgos.core.signals.lifecycle import SIGNALS
from orgos.core.state import alerts
from orgos.core.state.transaction import Transaction
from orgos.features.tasks import branch_watch, expiry, header_edits, messages
from orgos.features.tasks.board import Task, file_version, load_board
from orgos.features.tasks.events import (
    Edit,
    HeaderKeys,
    Routing,
    TaskArrival,
    TaskChange,
    TaskClaimed,
    TaskReleased,
)
from orgos.features.tasks.task_files import Header


def apply(tx: Transaction, task: Task, event: TaskChange, keys: HeaderKeys, *, actor: str) -> None:
    """Set `keys` in a task's header. The event comes first, so that after a crash the next command can finish."""
    board = load_board(tx)
    file = board.files[task.path]
    seen = file.need()
    status = str(keys.get("status", task.status))
    after = task._replace(header=task.header.with_keys(keys), status=status)
    # Taking a task and giving it back are no news to anyone.
    tell = not isinstance(event, TaskClaimed | TaskReleased)
    event = with_routing(tx, after, event.updated(Routing(actor=actor)), tell=tell)

    # Against the file itself: the board's header may show keys that are not written yet.
    changed = {key: value for key, value in keys.items() if value != getattr(seen, key)}
    if changed:
        # A trial, so that a header which cannot be edited is refused before anything is journalled.
        header_edits.set_keys(tx.docs.text(task.path), task.path, seen, changed)
        edit = Edit(file=file_version(tx, task.path, file.digest), keys=changed)
        event = event.updated(Routing(edit=edit))
    tx.record(event)
    if changed:
        write_keys(tx, task.path, seen, changed)

    if event.lease and not isinstance(event, TaskClaimed):
        expiry.forget_heartbeat(tx, task.id)
    if after.local_branch:
        branch_watch.turn_on(tx)
    if after.status in board.workflow.closed:
        alerts.clear(tx, task.id)  # the alert that a run left it unfinished


def give_back(tx: Transaction, task: Task, release: TaskReleased, *, actor: str) -> None:
    """End a lease, and put the task where its claim found it."""
    apply(tx, task, release, load_board(tx).keys_to_restore(task), actor=actor)


def write_keys(tx: Transaction, path: str, seen: Header, keys: HeaderKeys) -> None:
    """Change the file alone. `seen` is its header as the board read it."""
    tx.edit(path, lambda content: header_edits.set_keys(content, path, seen, keys))


def with_routing(tx: Transaction, task: Task, event: TaskChange, *, tell: bool) -> TaskChange:
    """The event with all that follows from it, where `task` is as the event leaves it."""
    if task.status != task.routed.status:
        return event.updated(_move_routing(tx, task, event, tell=tell))
    if load_board(tx).is_handed_over(task):
        return event.updated(_handover_routing(tx, task, event.actor, tell=tell))
    return event


def superseded_shares(tx: Transaction, signal_id: str) -> tuple[str, ...] | None:
    """Who has yet to consume the signal of a task's last move, or None. The next move consumes it for them."""
    signal = tx.ledger.live(SIGNALS).get(signal_id) if signal_id else None
    if signal and signal.waiting and not signal.end:
        return signal.waiting
    return None


def _move_routing(tx: Transaction, task: Task, event: TaskChange, *, tell: bool) -> Routing:
    board = load_board(tx)
    sends = []
    draft = None
    if tell:
        report = event.report if isinstance(event, TaskArrival) else None
        draft = messages.move_signal(board, task, event.actor, note=event.note, report=report)
    if draft:
        sends.append(draft)
    # A task that is closed when it is first met, as an imported one may be, releases nothing.
    if task.routed.status and (released := messages.pipeline_done_signal(board, task)):
        sends.append(released)
    shares = superseded_shares(tx, task.routed.signal)
    return Routing(
        status=task.status,
        previous=task.routed.status or None,
        title=task.title,
        pr=task.header.pr or None,
        assignee=board.assignee(task) or None,
        told=draft.to if draft else None,
        told_by=draft.id if draft else None,
        sends=tuple(sends),
        signal=task.routed.signal if shares else None,
        shares=shares,
    )


def _handover_routing(tx: Transaction, task: Task, actor: str, *, tell: bool) -> Routing:
    """The new assignee is told in place of the old."""
    board = load_board(tx)
    report = task.header.report if board.workflow.verdict_of(task.status) else None
    draft = messages.move_signal(board, task, actor, report=report) if tell else None
    shares = superseded_shares(tx, task.routed.signal)
    return Routing(
        reassigned=True,
        assignee=board.assignee(task) or None,
        told=draft.to if draft else None,
        told_by=draft.id if draft else None,
        sends=(draft,) if draft else (),
        signal=task.routed.signal if shares else None,
        shares=shares,
    )
