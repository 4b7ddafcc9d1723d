"""A worker's side of one slot: win each run in the journal, carry it out, and push the result."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from orgos.adapters.temporal import options
from orgos.adapters.temporal.scheduler import decide
from orgos.core.company import Company
from orgos.core.runner import launch
from orgos.core.runner.assignment import Launch
from orgos.core.schedule import dispatch, due, jobs, runs
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import SLOTS, Run, Slot
from orgos.core.state.transaction import Transaction
from orgos.features.sync import exchange, ticks
from orgos.files import lock
from orgos.files.errors import OrgosError

ATTEMPTS = 3  # of a job that is safe to retry
_PAUSE = 3  # seconds, while a run must wait or a push fails


def work(company: Company, key: str, stop: threading.Event, log: Callable[[str], None]) -> str:
    """The slot's outcome. Raises if it cannot be finished here, and Temporal then offers it again."""
    while not stop.is_set():
        with ExitStack() as locks:
            turn = decide(company, partial(_turn, company, key, stop, locks))
            if isinstance(turn, str):
                return turn
            if turn:
                log(f"{turn.run.id} ({key}): started")
                result = launch.execute(turn)
                with company.write() as tx:
                    dispatch.finish(tx, turn.run, result)
                log(f"{turn.run.id} ({key}): {result.outcome}{result.reason and ': '}{result.reason}")
        if turn:
            _push(company, stop, log)
        else:
            stop.wait(_PAUSE)
    raise OrgosError("the worker was stopped.")


def _turn(
    company: Company, key: str, stop: threading.Event, locks: ExitStack, tx: Transaction
) -> Launch | str | None:
    """The run to carry out, the outcome of a slot that is over, or None to wait."""
    for run in _slot(tx, key).runs:
        # Temporal gives a slot to one worker at a time, so the last one has gone.
        if not run.outcome:
            if lock.is_held(runs.folder(tx.clone.own, run.id) / "lock"):
                return None
            dispatch.finish(tx, run, dispatch.Result("interrupted", "its worker died"))
    started: list[Launch] = []

    def begin(run: Run, request: Request) -> None:
        held = lock.acquire(runs.folder(tx.clone.own, run.id) / "lock", 5)
        assert held
        started.append(Launch(company, run, request.prompt, locks.enter_context(held), stop))

    if not _slot(tx, key).outcome:
        _advance(tx, key, begin)
    return started[0] if started else _slot(tx, key).outcome


def _advance(tx: Transaction, key: str, begin: Callable[[Run, Request], None]) -> None:
    slot = _slot(tx, key)
    last, job = slot.runs[-1] if slot.runs else None, tx.memo(jobs.usable).get(slot.job)
    cut_short = last and last.outcome == "interrupted" and last.attempt < ATTEMPTS
    if last and job and cut_short and options.retry_safe(tx, slot.job):
        request = Request(last.role, "schedule", job.prompt, slot.job, slot.at, last.attempt + 1)
        if not (veto := due.veto(tx, request)):
            return begin(dispatch.start(tx, request), request)
        if veto.outcome == "wait":
            return None
        dispatch.refuse(tx, request, veto)
    return dispatch.advance(tx, _slot(tx, key), begin)


def _slot(tx: Transaction, key: str) -> Slot:
    if slot := tx.ledger.get(SLOTS, key):
        return slot
    raise OrgosError(f"the journal here lacks the slot {key}. Check this clone's remote, and its clock.")


def _push(company: Company, stop: threading.Event, log: Callable[[str], None]) -> None:
    """The slot is not given up meanwhile: another worker would take a finished run for a dead one."""
    said = ""
    while ticks.has_remote(company):
        try:
            exchange.sync(company)
            return
        except OrgosError as error:
            if str(error) != said:
                log(said := str(error))
            if stop.wait(_PAUSE):
                return
