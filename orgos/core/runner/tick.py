"""The scheduler: start what is due, each run on a thread of its own, and wait for them."""

import atexit
import math
import threading
from contextlib import ExitStack

from orgos.core.company import Company
from orgos.core.runner import launch, logs, supervisor
from orgos.core.runner.assignment import Launch
from orgos.core.runner.feature import RunnerFeature, SlowWork
from orgos.core.schedule import dispatch, due, jobs, pulse, runs
from orgos.core.schedule.events import KeptPrompt
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import Run
from orgos.core.state import machines
from orgos.core.state.clone import Clone
from orgos.core.state.features import Fault
from orgos.core.state.roles import FOUNDER, Role
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import lock, text, write
from orgos.files.errors import OrgosError
from orgos.files.stored import JsonObject

_LONGEST_KEPT_PROMPT = 20_000  # characters; every clone has the journal for ever
_LOCK_SECONDS = 5  # whoever asks whether a run is alive holds its lock for a moment
_STEP_SECONDS = 5  # between steps while runs are going, so that new signals are not kept waiting


class Scheduler:
    """Leaving its `with` block stops the runs that are still going, and waits until they are journalled."""

    def __init__(self, company: Company) -> None:
        self.company = company
        self.ended: list[Run] = []
        self.failures: list[Exception] = []  # runs whose end could not be journalled
        self.changed = threading.Event()  # set whenever a run ends
        self._stop = threading.Event()
        self._threads: dict[str, threading.Thread] = {}
        self._ending = threading.Lock()  # so that `busy` never falls between a thread's end and `changed`
        self._exit = ExitStack()

    def __enter__(self) -> "Scheduler":
        self._exit.enter_context(write.never_creating(self.company.root))
        # On a daemon thread, as the dashboard's runs are, the block is never left, and their cost would be lost.
        atexit.register(self._stop_runs)
        self._exit.callback(atexit.unregister, self._stop_runs)
        return self

    def __exit__(self, *_: object) -> None:
        with self._exit:
            self._stop_runs()

    def _stop_runs(self) -> None:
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
        """Whether the run goes on. If not, nothing of it is left when this returns."""
        if run.id in self._threads or is_alive(self.company, run):
            return True
        end_orphan(self.company, run)
        return False

    def launch(self, run: Run, request: Request) -> None:
        """Start the run's thread. Call it under the company's lock.

        Otherwise another scheduler could see the run before its lock file is held, and take it for dead.
        """
        held = lock.acquire(runs.lock_file(self.company.own, run.id), _LOCK_SECONDS)
        assert held, "the run's id is new, so nobody else keeps its lock"
        launched = Launch(company=self.company, run=run, prompt=request.prompt, lock=held, stop=self._stop)
        thread = threading.Thread(target=self._carry_out, args=(launched,), name=run.id)
        self._threads[run.id] = thread
        thread.start()

    def start_slow_work(self, feature: RunnerFeature) -> None:
        """It is waited for, and stopped, as a run is."""
        for number, work in enumerate(feature.slow_work(self.company)):
            name = f"{feature.name} {number}"
            thread = threading.Thread(target=self._do_slow_work, args=(name, feature, work), name=name)
            self._threads[name] = thread
            thread.start()

    def raise_failure(self) -> None:
        """Raise the first error that kept a run's end from being journalled, if there was one."""
        if self.failures:
            raise self.failures[0]

    def _carry_out(self, launched: Launch) -> None:
        run = launched.run
        try:
            # The lock is kept until the end is journalled, or another scheduler would take the run for dead.
            with launched.lock:
                result = launch.execute(launched)
                with self.company.write() as tx:
                    self.ended.append(dispatch.finish(tx, run, result))
        except Exception as error:  # whoever waits for the run raises it
            self.failures.append(error)
        finally:
            self._note_end(run.id)

    def _do_slow_work(self, name: str, feature: RunnerFeature, work: SlowWork) -> None:
        try:
            work(self._stop)
        except Exception as error:
            with self.company.write() as tx:  # a transaction turns its faults into alerts as it ends
                tx.features.faults.append(Fault(feature.name, error))
        finally:
            self._note_end(name)

    def _note_end(self, thread_name: str) -> None:
        with self._ending:
            del self._threads[thread_name]
            self.changed.set()


def is_alive(clone: Clone, run: Run) -> bool:
    return lock.is_held(runs.lock_file(clone.own, run.id))


def end_orphan(clone: Clone, run: Run) -> None:
    """End a dead run's agent, which lives on where its supervisor was killed along with its scheduler."""
    # At once, since the caller holds the company's lock.
    supervisor.end_orphan(str(runs.folder(clone.own, run.id)), gently=False)


def is_dead(snap: Snapshot, run: Run) -> bool:
    """Whether it died with its scheduler, and no later one has journalled that yet."""
    return not run.outcome and dispatch.is_ours(snap, run.machine) and not is_alive(snap.clone, run)


def running(snap: Snapshot) -> list[Run]:
    """The runs that are really going, on any machine."""
    return [run for run in snap.ledger.live(runs.RUNS).values() if not is_dead(snap, run)]


def for_display(snap: Snapshot, run: Run) -> Run:
    """A run for showing: a dead one has the outcome that the next tick will give it."""
    if is_dead(snap, run):
        return run._replace(outcome="interrupted", reason=dispatch.DIED)
    return run


def tick(company: Company) -> list[Run]:
    """Do all that is due, wait for it, and return the runs that were launched."""
    launch.ask_features_unlocked(company, lambda feature: feature.before_tick(company))
    with Scheduler(company) as scheduler:
        # Slots that come due later are left to the next tick, or a tick with slow runs would never end.
        until = scheduler.step()
        pulse.note_tick(company, "tick", until)
        launch.ask_features_unlocked(company, scheduler.start_slow_work)
        while scheduler.busy:
            scheduler.changed.wait(_STEP_SECONDS)
            scheduler.changed.clear()  # before the step, so that a run which ends during it brings another
            pulse.note_tick(company, "tick", scheduler.step(until))
    launch.ask_features_unlocked(company, lambda feature: feature.after_tick(company))
    scheduler.raise_failure()
    return scheduler.ended


def run_now(company: Company, name: str, prompt: str = "", identity: str | None = None) -> Run:
    """Run one role and wait for it. A role may run only those below it."""
    with Scheduler(company) as scheduler:
        with company.write(identity) as tx:
            role = tx.team.role(name)
            delegated = tx.actor not in ("", FOUNDER)
            if delegated:
                _require_superior(tx, role)
            require_here(tx, role)
            dispatch.reap(tx, scheduler.alive)  # or a dead run would count as the role's running already
            why = "delegated" if delegated else "manual"
            request = Request(role=role.id, why=why, prompt=prompt, data=keep_prompt(prompt))
            veto = due.veto(tx, request)
            if veto and veto.outcome == "wait":
                raise OrgosError(f"{text.sentence(veto.reason)} Try again later, or send a signal.")
            if veto:
                return dispatch.refuse(tx, request, veto)
            scheduler.launch(dispatch.start(tx, request), request)
        scheduler.changed.wait()  # outside the company's lock, which the run needs
    return conclude(scheduler, is_delegated=delegated)


def conclude(scheduler: Scheduler, *, is_delegated: bool) -> Run:
    """The run of a scheduler that made only one, once the features have passed its end on."""
    company = scheduler.company
    if not is_delegated:  # or else it is part of another run, whose scheduler does this
        launch.ask_features_unlocked(company, lambda feature: feature.after_tick(company))
    scheduler.raise_failure()
    return scheduler.ended[0]


def keep_prompt(prompt: str) -> JsonObject:
    """The data with which a run outside any job can be retried."""
    has_secret = logs.redacted(prompt) != prompt
    if has_secret or len(prompt) > _LONGEST_KEPT_PROMPT:
        return {}
    return KeptPrompt(prompt=prompt).dump()


def _require_superior(tx: Transaction, role: Role) -> None:
    tx.require_actor()
    if tx.actor not in tx.team.chain(role.id):
        raise OrgosError(f"{role.id} does not report to {tx.actor}. Send it a signal instead.")


def require_here(snap: Snapshot, role: Role) -> None:
    if role.header.machine and not machines.is_here(snap, jobs.role_home(snap, role.id)):
        raise OrgosError(f"{role.id} runs on {role.header.machine}, and this is {snap.clone.machine}.")
