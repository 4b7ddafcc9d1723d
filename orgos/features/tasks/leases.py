"""Holding a task: claim, heartbeat, release, and reopening a dead letter."""

import os
from contextlib import suppress
from typing import Any

from orgos.core.company import Company
from orgos.core.schedule.runs import RUNS
from orgos.core.signals.actions import checked_note
from orgos.core.state import alerts, machines
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.core.state.transaction import Transaction
from orgos.features.sync import SHARED
from orgos.features.tasks import expiry, graph, router
from orgos.features.tasks.board import Board, Task, load_board
from orgos.features.tasks.history import Lease
from orgos.files import text, times
from orgos.files.errors import OrgosError

CHECKPOINT = 2000  # characters


def claim(company: Company, identity: str | None, name: str | None = None) -> Task:
    """Take the named task, or the first that is ready for the actor. Call it outside the company's lock.

    Between machines a claim is first a bid. It counts only if, once pushed, it is the only one.
    """
    shared = _share(company)
    with company.act(identity) as tx:
        task = _choose(tx, name)
        terms = _terms(tx)
        if not shared:
            return _take(tx, task, terms)
        tx.untyped_record("task.bid", task=task.id, **terms)
    try:
        _share(company)
        with company.act(identity) as tx:
            return _win(tx, load_board(tx).find(task.id), terms)
    except OrgosError:
        with company.write(identity) as tx:
            tx.untyped_record("task.released", task=task.id, lease=terms["lease"], how="lost")
        with suppress(OrgosError):  # until the others hear of this, the bid keeps them off the task
            _share(company)
        raise


def heartbeat(tx: Transaction, name: str, checkpoint: str = "", lease: str = "") -> Task:
    """Extend the actor's lease. A checkpoint goes into the task's header, for whoever holds it next."""
    tasks = load_board(tx)
    task = tasks.find(name)
    held = _held(tx, task, lease)
    _keep(tx, task, checkpoint)
    expiry.extend(tx, task.id, held, tx.now + tasks.workflow.rules.lease)
    return load_board(tx).tasks[task.id]


def release(
    tx: Transaction, name: str, why: str = "", *, failed: bool = False, checkpoint: str = "", lease: str = ""
) -> Task:
    """Give a task back unfinished. With `failed` that counts as an attempt."""
    task = load_board(tx).find(name)
    held, why = _held(tx, task, lease), checked_note(why) or ""
    _keep(tx, task, checkpoint)
    tasks, how = load_board(tx), "failed" if failed else "released"
    fields = expiry.ending(tasks.workflow.rules, task.attempts, held, how, tx.now, why)
    router.give_back(tx, tasks.tasks[task.id], tx.actor, fields)
    return load_board(tx).tasks[task.id]


def retry(tx: Transaction, name: str) -> Task:
    """Give a dead letter, or a task that waits after a failure, all its attempts again."""
    task = load_board(tx).find(name)
    if not task.attempts.failures or task.lease:
        raise OrgosError(f"{task.id} is no dead letter, so there is nothing to retry.")
    tx.untyped_record("task.retried", task=task.id, title=task.title, fresh=True)
    alerts.clear(tx, task.id)
    return load_board(tx).tasks[task.id]


def require_free_or_held(tx: Transaction, task: Task, lease: str = "") -> None:
    """Refuse the actor if someone else holds the task, or if the lease that it names is over."""
    if task.lease or lease:
        _held(tx, task, lease)


def _held(tx: Transaction, task: Task, given: str) -> Lease:
    """The task's lease, if it is the actor's. The founder may stand in for any holder."""
    lease, run = task.lease, os.environ.get("ORGOS_RUN", "")
    if lease is None:
        again = f"To work on it: {command('task claim', task.id)}"
        over = task.status in load_board(tx).workflow.closed
        raise OrgosError(
            f"{tx.actor} holds no lease on {task.id}: "
            + (f"it is {task.status}." if over else f"none was taken, or it has ended. {again}")
        )
    same = lease.holder == tx.actor and lease.won and (not run or lease.run in ("", run))
    elsewhere = lease.machine != tx.clone.machine and machines.cluster(tx).is_alive(lease.machine)
    if given not in ("", lease.id) or not ((same and not elsewhere) or tx.actor == FOUNDER):
        raise OrgosError(f"{_standing(tx, task, lease)}. If you held it before, it was taken over: leave it.")
    return lease


def _standing(tx: Transaction, task: Task, lease: Lease) -> str:
    where = f" on {lease.machine}" if lease.machine != tx.clone.machine else ""
    return f"{task.id} is held by {lease.holder}{where}, under a lease taken {tx.when(lease.since)}"


def _choose(tx: Transaction, name: str | None) -> Task:
    tasks = load_board(tx)
    if name is None:
        if not (ready := tasks.ready(tx.actor)):
            raise OrgosError(f"no task is ready for {tx.actor}. See: orgos task list")
        return ready[0]
    task = tasks.find(name)
    if task.lease:
        tx.untyped_record("task.contested", task=task.id, holder=task.lease.holder)
        raise OrgosError(f"{_standing(tx, task, task.lease)}. See what is free: orgos task ready")
    _require_claimable(tx, tasks, task)
    return task


def _require_claimable(tx: Transaction, tasks: Board, task: Task) -> None:
    attempts, flow = task.attempts, tasks.workflow
    if attempts.dead:
        raise OrgosError(f"{task.id} is a dead letter. To reopen it: {command('task retry', task.id)}")
    if not (flow.states[task.status].ready or flow.acts_as(task.status) in ("in_progress", "ci_passed")):
        raise OrgosError(f"{task.id} is {task.status}, which is not work to claim. See: orgos task ready")
    if blockers := tasks.blockers(task):
        if circle := graph.circle_through(tasks, task.id, blockers):
            raise OrgosError(f"is in a dependency cycle: {graph.drawn(circle)}. Remove one link.", task.path)
        raise OrgosError(f"{task.id} is blocked by {', '.join(blockers)}. See: orgos task ready")
    if attempts.not_before > tx.now:
        wait = times.span(attempts.not_before - tx.now)
        raise OrgosError(f"the last attempt at {task.id} failed, and it comes back in {wait}.")


def _terms(tx: Transaction) -> dict[str, Any]:
    run = tx.ledger.live(RUNS).get(os.environ.get("ORGOS_RUN", ""))
    until = times.iso(tx.now + load_board(tx).workflow.rules.lease)
    return {
        "lease": os.urandom(6).hex(),
        "machine": tx.clone.machine,
        "run": run and run.id,
        "until": until,
    }


def _share(company: Company) -> bool:
    """Pull and push, where other machines may bid too. False where there are none."""
    if not (company.root / SHARED).exists():
        return False
    from orgos.features.sync import exchange

    return exchange.sync_for_claim(company)


def _win(tx: Transaction, task: Task, terms: dict[str, Any]) -> Task:
    if [lease.id for lease in task.attempts.leases] != [terms["lease"]]:
        tx.untyped_record("task.contested", task=task.id)
        raise OrgosError(f"another machine claimed {task.id} at the same time. See: orgos task ready")
    _require_claimable(tx, load_board(tx), task)
    return _take(tx, task, terms)


def _take(tx: Transaction, task: Task, terms: dict[str, Any]) -> Task:
    """Work is marked as in progress and as its holder's. A task that QA takes to look at stays as it is."""
    tasks = load_board(tx)
    working, state = tasks.workflow.state_for("in_progress"), tasks.workflow.states[task.status]
    keys = {"assignee": tx.actor} if state.ready or task.status == working else {}
    keys |= {"status": working} if state.ready and working in state.to else {}
    back = {key: task.status if key == "status" else task.header.assignee for key in keys}
    fields = terms | {"back": back, "attempt": task.attempts.failures + 1}
    router.change(tx, task, "task.claimed", tx.actor, keys, fields, tell=False)
    return load_board(tx).tasks[task.id]


def _keep(tx: Transaction, task: Task, checkpoint: str) -> None:
    if len(checkpoint) > CHECKPOINT:
        raise OrgosError(
            f"a checkpoint has at most {CHECKPOINT:,} characters. Put it in a file, and name that."
        )
    if checkpoint.strip():
        router.set_keys(tx, task, {"checkpoint": text.printable(checkpoint).strip()})
