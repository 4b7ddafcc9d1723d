"""A worker's side of one slot: win each run in the journal, carry it out, and push the result."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from orgos.adapters.temporal import options
from orgos.adapters.temporal.scheduler import exclusively
from orgos.core.company import Company
from orgos.core.runner import launch, tick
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
_LOCK_TIMEOUT = 5  # seconds


class _Step(NamedTuple):
    """What the worker does next. With neither a launch nor an outcome, it waits."""

    launch: Launch | None = None  # a run to carry out
    outcome: str | None = None  # of the slot, which is over


class SlotWork:
    def __init__(self, company: Company, slot_id: str, log: Callable[[str], None]) -> None:
        self.stop = threading.Event()
        self._company = company
        self._slot_id = slot_id
        self._log = log

    def finish(self) -> str:
        """The slot's outcome. Raises if it cannot be finished here, and Temporal then offers it again."""
        while not self.stop.is_set():
            # A run's lock is its sign of life, so it is held from the run's start until its end is journalled.
            with ExitStack() as locks:
                step = exclusively(self._company, partial(self._next_step, locks))
                if step.outcome is not None:
                    return step.outcome
                if step.launch:
                    self._carry_out(step.launch)
            if step.launch:
                self._push_result()
            else:
                self.stop.wait(_PAUSE)
        raise OrgosError("the worker was stopped.")

    def _next_step(self, locks: ExitStack, tx: Transaction) -> _Step:
        for run in self._slot(tx).runs:
            # Temporal gives a slot to one worker at a time, so the last one has gone.
            if not run.outcome:
                if lock.is_held(self._lock_path(run)):
                    return _Step()  # but its agent is still at work on this machine
                tick.end_orphan(self._company, run)
                dispatch.finish(tx, run, dispatch.Result(outcome="interrupted", reason="its worker died"))
        launches: list[Launch] = []

        def prepare(run: Run, request: Request) -> None:
            held = lock.acquire(self._lock_path(run), timeout=_LOCK_TIMEOUT)
            assert held
            locks.enter_context(held)
            launches.append(
                Launch(company=self._company, run=run, prompt=request.prompt, lock=held, stop=self.stop)
            )

        if not self._slot(tx).outcome:
            self._advance(tx, prepare)
        if launches:
            return _Step(launch=launches[0])
        return _Step(outcome=self._slot(tx).outcome)

    def _advance(self, tx: Transaction, prepare: Callable[[Run, Request], None]) -> None:
        if retry := _retry_request(tx, self._slot(tx)):
            veto = due.veto(tx, retry)
            if veto is None:
                prepare(dispatch.start(tx, retry), retry)
                return
            if veto.outcome == "wait":
                return
            dispatch.refuse(tx, retry, veto)
        dispatch.advance(tx, self._slot(tx), prepare)

    def _carry_out(self, launched: Launch) -> None:
        label = f"{launched.run.id} ({self._slot_id})"
        self._log(f"{label}: started")
        result = launch.execute(launched)
        with self._company.write() as tx:
            dispatch.finish(tx, launched.run, result)
        ending = f"{result.outcome}: {result.reason}" if result.reason else result.outcome
        self._log(f"{label}: {ending}")

    def _push_result(self) -> None:
        """The slot is not given up meanwhile: another worker would take a finished run for a dead one."""
        last_failure = ""
        while ticks.has_remote(self._company):
            try:
                exchange.sync(self._company)
                return
            except OrgosError as error:
                if str(error) != last_failure:
                    last_failure = str(error)
                    self._log(last_failure)
                if self.stop.wait(_PAUSE):
                    return

    def _slot(self, tx: Transaction) -> Slot:
        if slot := tx.ledger.get(SLOTS, self._slot_id):
            return slot
        raise OrgosError(
            f"the journal here lacks the slot {self._slot_id}. Check this clone's remote, and its clock."
        )

    def _lock_path(self, run: Run) -> Path:
        return runs.folder(self._company.own, run.id) / "lock"


def _retry_request(tx: Transaction, slot: Slot) -> Request | None:
    """A further attempt at the slot's last run, if that was cut short and its job is safe to retry."""
    job = tx.memo(jobs.usable).get(slot.job)
    if not job or not slot.runs:
        return None
    last = slot.runs[-1]
    was_cut_short = last.outcome == "interrupted" and not last.stopped_by
    if not was_cut_short or last.attempt >= ATTEMPTS or not options.is_retry_safe(tx, slot.job):
        return None
    return Request(
        role=last.role,
        why="schedule",
        prompt=job.prompt,
        job=slot.job,
        slot=slot.at,
        attempt=last.attempt + 1,
    )
