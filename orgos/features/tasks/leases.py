"""Holding a task: claim, heartbeat, release, and reopening a dead letter."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from orgos.core.company import Company
from orgos.core.schedule.runs import RUNS
from orgos.core.signals.actions import checked_note
from orgos.core.state import alerts, machines
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.sync import SHARED
from orgos.features.tasks import changes, expiry, graph
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.events import (
    HeaderKeys,
    TaskBid,
    TaskClaimed,
    TaskContested,
    TaskReleased,
    TaskRetried,
)
from orgos.features.tasks.history import Lease
from orgos.features.tasks.task_files import CHECKPOINT_LENGTH
from orgos.files import text, times
from orgos.files.errors import OrgosError

T = TypeVar("T")
_LEASE_ID_BYTES = 6


def claim(company: Company, identity: str | None, name: str | None = None) -> Task:
    """Take the named task, or the first that is ready for the actor. Call it outside the company's lock."""
    return claim_and_show(company, identity, name, show=lambda _, task: task)


def claim_and_show(
    company: Company, identity: str | None, name: str | None, show: Callable[[Snapshot, Task], T]
) -> T:
    """Claim, and give what `show` makes of the task while the board is at hand, which spares reading it again.

    Between machines a claim is first a bid. It counts only if, once pushed, it is the only one.
    """
    has_other_machines = _sync(company)
    with company.act(identity) as tx:
        task = _first_ready(tx) if name is None else _find_claimable(tx, name)
        bid = _new_bid(tx, task)
        if not has_other_machines:
            return show(tx, _take(tx, task, bid))
        tx.record(bid)
    # The lock is let go for the push, so the task is looked at anew afterwards.
    try:
        _sync(company)
        with company.act(identity) as tx:
            return show(tx, _take_if_unrivalled(tx, bid))
    except OrgosError:
        _withdraw(company, identity, bid)
        raise


def heartbeat(tx: Transaction, name: str, checkpoint: str = "", lease: str = "") -> Task:
    """Extend the actor's lease. A checkpoint goes into the task's header, for whoever holds it next."""
    board = load_board(tx)
    task = board.find(name)
    held = _require_held(tx, task, lease)
    _save_checkpoint(tx, task, checkpoint)
    expiry.save_heartbeat(tx, held, until=tx.now + board.workflow.rules.lease)
    return load_board(tx).tasks[task.id]


def release(
    tx: Transaction, name: str, why: str = "", *, failed: bool = False, checkpoint: str = "", lease: str = ""
) -> Task:
    """Give a task back unfinished. With `failed` that counts as an attempt."""
    board = load_board(tx)
    task = board.find(name)
    _require_held(tx, task, lease)
    # Made first, so that a note which is refused leaves no checkpoint behind.
    event = expiry.release_event(
        board.workflow.rules,
        task.attempts,
        how="failed" if failed else "released",
        at=tx.now,
        note=checked_note(why),
    )
    _save_checkpoint(tx, task, checkpoint)
    changes.give_back(tx, load_board(tx).tasks[task.id], event, actor=tx.actor)
    return load_board(tx).tasks[task.id]


def retry(tx: Transaction, name: str) -> Task:
    """Give a dead letter, or a task that waits after a failure, all its attempts again."""
    task = load_board(tx).find(name)
    if not task.attempts.failures or task.lease:
        raise OrgosError(f"{task.id} is no dead letter, so there is nothing to retry.")
    tx.record(TaskRetried(task=task.id, title=task.title, fresh=True))
    alerts.clear(tx, task.id)
    return load_board(tx).tasks[task.id]


def require_free_or_held(tx: Transaction, task: Task, lease_id: str = "") -> None:
    """Refuse the actor if someone else holds the task, or if the lease that it names is over."""
    if task.lease or lease_id:
        _require_held(tx, task, lease_id)


def _require_held(tx: Transaction, task: Task, lease_id: str) -> Lease:
    """The task's lease, if it is the actor's. The founder may stand in for any holder."""
    lease = task.lease
    if lease is None:
        if task.status in load_board(tx).workflow.closed:
            reason = f"it is {task.status}."
        else:
            reason = f"none was taken, or it has ended. To work on it: {command('task claim', task.id)}"
        raise OrgosError(f"{tx.actor} holds no lease on {task.id}: {reason}")
    may_act = _is_held_by_actor(tx, lease) or tx.actor == FOUNDER
    if lease_id not in ("", lease.id) or not may_act:
        raise OrgosError(f"{_who_holds(tx, lease)}. If you held it before, it was taken over: leave it.")
    return lease


def _is_held_by_actor(tx: Transaction, lease: Lease) -> bool:
    """The same role in another run, or on another machine that is alive, is another holder."""
    if lease.holder != tx.actor or not lease.won:
        return False
    run_id = os.environ.get("ORGOS_RUN", "")
    if run_id and lease.run not in ("", run_id):
        return False
    return lease.machine == tx.clone.machine or not machines.cluster(tx).is_alive(lease.machine)


def _who_holds(tx: Transaction, lease: Lease) -> str:
    where = f" on {lease.machine}" if lease.machine != tx.clone.machine else ""
    return f"{lease.task} is held by {lease.holder}{where}, under a lease taken {tx.when(lease.since)}"


def _first_ready(tx: Transaction) -> Task:
    ready = load_board(tx).ready(tx.actor)
    if not ready:
        raise OrgosError(f"no task is ready for {tx.actor}. See: orgos task list")
    return ready[0]


def _find_claimable(tx: Transaction, name: str) -> Task:
    task = load_board(tx).find(name)
    if task.lease:
        # The refusal is journalled for the metric `lock_conflicts`.
        tx.record(TaskContested(task=task.id, holder=task.lease.holder))
        raise OrgosError(f"{_who_holds(tx, task.lease)}. See what is free: orgos task ready")
    _require_claimable(tx, task)
    return task


def _require_claimable(tx: Transaction, task: Task) -> None:
    board = load_board(tx)
    workflow = board.workflow
    if task.attempts.dead:
        raise OrgosError(f"{task.id} is a dead letter. To reopen it: {command('task retry', task.id)}")
    # Two states that are not listed as ready can be claimed by name: to go on with the work, and for QA to test it.
    is_claimable_by_name = workflow.acts_as(task.status) in ("in_progress", "ci_passed")
    if not (workflow.states[task.status].ready or is_claimable_by_name):
        raise OrgosError(f"{task.id} is {task.status}, which is not work to claim. See: orgos task ready")
    if blockers := board.blockers(task):
        if cycle := graph.cycle_through(board, task.id, blockers):
            raise OrgosError(
                f"is in a dependency cycle: {graph.show_cycle(cycle)}. Remove one link.", task.path
            )
        raise OrgosError(f"{task.id} is blocked by {', '.join(blockers)}. See: orgos task ready")
    if task.attempts.not_before > tx.now:
        wait = times.span(task.attempts.not_before - tx.now)
        raise OrgosError(f"the last attempt at {task.id} failed, and it comes back in {wait}.")


def _new_bid(tx: Transaction, task: Task) -> TaskBid:
    run = tx.ledger.live(RUNS).get(os.environ.get("ORGOS_RUN", ""))
    return TaskBid(
        task=task.id,
        lease=os.urandom(_LEASE_ID_BYTES).hex(),
        machine=tx.clone.machine,
        run=run.id if run else None,
        until=tx.now + load_board(tx).workflow.rules.lease,
    )


def _sync(company: Company) -> bool:
    """Pull and push, where other machines may bid too. False where there are none."""
    if not (company.root / SHARED).exists():
        return False
    from orgos.features.sync import exchange

    return exchange.sync_for_claim(company)


def _take_if_unrivalled(tx: Transaction, bid: TaskBid) -> Task:
    task = load_board(tx).find(bid.task)
    lease_ids = [lease.id for lease in task.attempts.leases]
    if lease_ids != [bid.lease]:
        tx.record(TaskContested(task=task.id))
        raise OrgosError(f"another machine claimed {task.id} at the same time. See: orgos task ready")
    _require_claimable(tx, task)  # again, since the pull may have moved it
    return _take(tx, task, bid)


def _withdraw(company: Company, identity: str | None, bid: TaskBid) -> None:
    """Give up a bid that did not become a claim. That costs no attempt."""
    with company.write(identity) as tx:
        tx.record(TaskReleased(task=bid.task, lease=bid.lease, how="lost"))
    with suppress(OrgosError):  # until the others hear of this, the bid keeps them off the task
        _sync(company)


def _take(tx: Transaction, task: Task, bid: TaskBid) -> Task:
    """Make the bid a claim. Work becomes the holder's and in progress; a task that QA takes stays as it is."""
    workflow = load_board(tx).workflow
    in_progress = workflow.state_for("in_progress")
    state = workflow.states[task.status]
    keys: HeaderKeys = {}
    keys_before = {}
    if state.ready or task.status == in_progress:
        keys["assignee"] = tx.actor
        keys_before["assignee"] = task.header.assignee
    if state.ready and in_progress in state.to:
        keys["status"] = in_progress
        keys_before["status"] = task.status
    event = TaskClaimed(
        task=task.id,
        lease=bid.lease,
        machine=bid.machine,
        run=bid.run,
        until=bid.until,
        back=keys_before,
        attempt=task.attempts.failures + 1,
    )
    changes.apply(tx, task, event, keys, actor=tx.actor)
    return load_board(tx).tasks[task.id]


def _save_checkpoint(tx: Transaction, task: Task, checkpoint: str) -> None:
    """Write it into the header, with no event: heartbeats are not journalled."""
    if len(checkpoint) > CHECKPOINT_LENGTH:
        raise OrgosError(
            f"a checkpoint has at most {CHECKPOINT_LENGTH:,} characters. Put it in a file, and name that."
        )
    if checkpoint.strip():
        seen = load_board(tx).files[task.path].need()
        changes.write_keys(tx, task.path, seen, {"checkpoint": text.printable(checkpoint).strip()})
