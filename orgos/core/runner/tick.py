"""The scheduler: start what is due, each run on a thread of its own, and wait for them."""

import math
import threading
from collections.abc import Callable
from typing import BinaryIO

from orgos.core.company import Company
from orgos.core.runner import launch
from orgos.core.runner.assignment import Launch
from orgos.core.runner.feature import RunnerFeature
from orgos.core.schedule import dispatch, due, jobs, runs
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import Run
from orgos.core.state import machines
from orgos.core.state.clone import Clone
from orgos.core.state.features import Features
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import lock, times, write
from orgos.files.errors import OrgosError

LAST_TICK_FILE = "last-tick"


class Scheduler:
    """Leaving its `with` block stops the runs that are still going, and waits until they are journalled."""

    def __init__(self, company: Company) -> None:
        self.company = company
        self.ended: list[Run] = []
        self.failures: list[Exception] = []  # runs whose end could not be journalled
        self.changed = threading.Event()  # set whenever a run ends
        self._stop = threading.Event()
        self._threads: dict[str, threading.Thread] = {}
        self._ending = threading.Lock()

    def __enter__(self) -> "Scheduler":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in list(self._threads.values()):
            thread.join()

    @property
    def busy(self) -> bool:
        """Whether a run is going, or has ended since `changed` was cleared."""
        with self._ending:
            return bool(self._threads) or self.changed.is_set()

    def step(self, until: float = math.inf) -> float:
        """Start what is due, counting slots up to `until`. Returns the time at which it decided."""
        with self.company.write() as tx:
            dispatch.step(tx, until, self.alive, self.launch)
            return tx.now

    def alive(self, run: Run) -> bool:
        return is_alive(self.company, run)

    def launch(self, run: Run, request: Request) -> None:
        """Call it under the company's lock, so that nobody sees the run before it has its own."""
        held = lock.acquire(runs.folder(self.company.own, run.id) / "lock", 5)
        assert held
        self._threads[run.id] = threading.Thread(target=self._work, args=(run, request, held), name=run.id)
        self._threads[run.id].start()

    def _work(self, run: Run, request: Request, held: BinaryIO) -> None:
        try:
            with held:
                result = launch.execute(Launch(self.company, run, request.prompt, held, self._stop))
                with self.company.write() as tx:
                    self.ended.append(dispatch.finish(tx, run, result))
        except (OrgosError, OSError) as error:
            self.failures.append(error)
        finally:
            with self._ending:
                del self._threads[run.id]
                self.changed.set()


def is_alive(clone: Clone, run: Run) -> bool:
    return lock.is_held(runs.folder(clone.own, run.id) / "lock")


def outside_lock(company: Company, work: Callable[[RunnerFeature], None]) -> None:
    """Let each feature do its work around a tick. The brief names one that fails."""
    features = Features(company.root, company.features)
    features.each(RunnerFeature, work)
    if features.faults:
        with company.write() as tx:
            tx.features.faults += features.faults


def is_dead(snap: Snapshot, run: Run) -> bool:
    """Whether it died with its scheduler, and no later one has journalled that yet."""
    return not run.outcome and dispatch.is_ours(snap, run.machine) and not is_alive(snap.clone, run)


def running(snap: Snapshot) -> list[Run]:
    return [run for run in snap.ledger.live(runs.RUNS).values() if not is_dead(snap, run)]


def for_display(snap: Snapshot, run: Run) -> Run:
    """A run for showing: a dead one has the outcome that the next tick will give it."""
    return run._replace(outcome="interrupted", reason=dispatch.DIED) if is_dead(snap, run) else run


def mark_alive(company: Company, mode: str, now: float) -> None:
    write.replace(company.own / LAST_TICK_FILE, f"{mode} {times.iso(now)}\n")


def tick(company: Company) -> list[Run]:
    """Do all that is due, wait for it, and return the runs that were launched."""
    outside_lock(company, lambda feature: feature.before_tick(company))
    with Scheduler(company) as scheduler:
        until = scheduler.step()
        mark_alive(company, "tick", until)
        while scheduler.busy:
            scheduler.changed.wait(5)
            scheduler.changed.clear()
            scheduler.step(until)
    outside_lock(company, lambda feature: feature.after_tick(company))
    if scheduler.failures:
        raise scheduler.failures[0]
    return scheduler.ended


def run_now(company: Company, name: str, prompt: str = "", identity: str | None = None) -> Run:
    """Run one role and wait for it. A role may run only those below it."""
    with Scheduler(company) as scheduler:
        with company.write(identity) as tx:
            role, delegated = tx.team.role(name), tx.actor not in ("", FOUNDER)
            if delegated:
                tx.require_actor()
                if tx.actor not in tx.team.chain(role.id):
                    raise OrgosError(f"{role.id} does not report to {tx.actor}. Send it a signal instead.")
            if role.header.machine and not machines.is_here(tx, jobs.role_home(tx, role.id)):
                raise OrgosError(f"{role.id} runs on {role.header.machine}, and this is {company.machine}.")
            dispatch.reap(tx, scheduler.alive)
            request = Request(role.id, "delegated" if delegated else "manual", prompt)
            veto = due.veto(tx, request)
            if veto and veto.outcome == "wait":
                raise OrgosError(f"{veto.reason}. Try again later, or send a signal.")
            if veto:
                return dispatch.refuse(tx, request, veto)
            scheduler.launch(dispatch.start(tx, request), request)
        scheduler.changed.wait()
    if not delegated:
        outside_lock(company, lambda feature: feature.after_tick(company))
    if scheduler.failures:
        raise scheduler.failures[0]
    return scheduler.ended[0]
