"""`orgos serve`: the steps of `tick`, whenever a file is saved, a run ends or a time comes."""

import gc
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.runner.feature import RunnerFeature
from orgos.core.schedule import dispatch
from orgos.core.signals import signal_files
from orgos.core.state import clone
from orgos.core.state.features import Features
from orgos.features.brakes import brakes
from orgos.features.serve import timetable
from orgos.features.serve.status import SERVE_LOCK
from orgos.features.serve.watch import Watcher
from orgos.files import lock
from orgos.files.errors import OrgosError

NAP = 30  # the longest wait between steps, which also bounds the delay after the machine has slept
CHORES = 5  # seconds between rounds of the features' own work, such as polling and sync
_PATIENCE = 10  # seconds for which a round may hold up the start or the end


class Server:
    def __init__(self, company: Company, log: Callable[[str], None]) -> None:
        self.company, self._log = company, log
        self._stop, self._chores_due = Event(), Event()
        self._chores: dict[str, Thread] = {}
        self._said: dict[str, float] = {}
        self._brakes: set[str] = set()
        self._fatal: Exception | None = None

    def run(self, dashboard: Callable[[Event], object] | None = None) -> None:
        """Until KeyboardInterrupt. The runs that are going then are stopped, and journalled as interrupted."""
        with self._alone(), tick.Scheduler(self.company) as scheduler:
            watcher = Watcher(self.company.root, scheduler.changed, self._stop, self._say_once)
            threads = [Thread(target=watcher.run, daemon=True)]
            if dashboard:
                threads += [Thread(target=self._dashboard, args=(dashboard, scheduler.changed), daemon=True)]
            for thread in threads:
                thread.start()
            try:
                self._log(f"serving {self.company.root} as {self.company.machine}")
                self._wait_for(self._start_chores())  # so that the first step follows a pull
                Thread(target=self._keep_chores, daemon=True).start()
                self._loop(scheduler, watcher)
            finally:
                self._stop.set()
                self._chores_due.set()
                self._wait_for(threads)  # both watch files, in native code that can abort an exiting Python

    def _loop(self, scheduler: tick.Scheduler, watcher: Watcher) -> None:
        while not self._fatal:
            while wait := watcher.unsettled:
                time.sleep(wait)
            scheduler.changed.clear()
            nap: float = CHORES
            with self._surviving():
                nap = self._step(scheduler)
            self._report(scheduler)
            gc.collect()  # snapshots are large and circular, and Python would let dozens pile up
            if not gc.get_freeze_count():
                gc.freeze()  # what is left is code, which need not be searched again
            scheduler.changed.wait(nap)
        raise self._fatal

    def _step(self, scheduler: tick.Scheduler) -> float:
        """Returns the seconds until the next."""
        with self.company.write() as tx:
            dispatch.step(tx, tx.now, scheduler.alive, scheduler.launch)
            upcoming, on = timetable.next_instant(tx), tx.memo(brakes.on)
        tick.mark_alive(self.company, "serve", tx.now)
        for key in sorted(on.keys() ^ self._brakes):
            self._log(f"brake on: {on[key].text} {on[key].remedy}" if key in on else f"brake lifted: {key}")
        self._brakes = set(on)
        return min(max(upcoming - self.company.clock(tx.zone), 0.01), NAP) if upcoming else NAP

    def _report(self, scheduler: tick.Scheduler) -> None:
        while scheduler.ended:
            run = scheduler.ended.pop(0)
            self._log(f"{run.id} ({run.job or run.why}): {run.outcome}{run.reason and ': '}{run.reason}")
            self._chores_due.set()
        while scheduler.failures:
            self._say_once(str(scheduler.failures.pop(0)))

    def _keep_chores(self) -> None:
        while True:
            self._chores_due.wait(CHORES)
            self._chores_due.clear()
            if self._stop.is_set():
                return
            with self._surviving():
                self._start_chores()

    def _start_chores(self) -> list[Thread]:
        """Each feature has a thread, so that a slow push keeps no chat message waiting."""
        for feature in Features(self.company.root, self.company.features).applicable(RunnerFeature):
            if feature.name not in self._chores or not self._chores[feature.name].is_alive():
                thread = Thread(target=self._do, args=(feature,), daemon=True)
                thread.start()
                self._chores[feature.name] = thread
        return list(self._chores.values())

    def _do(self, feature: RunnerFeature) -> None:
        for chore in (feature.before_tick, feature.after_tick):
            with self._surviving():
                chore(self.company)

    def _dashboard(self, dashboard: Callable[[Event], object], changed: Event) -> None:
        try:
            dashboard(self._stop)
        except (OrgosError, OSError) as error:
            self._fatal = error
            changed.set()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        clone.prepare(self.company.root)
        held = lock.acquire(self.company.own / SERVE_LOCK, 1)
        if not held:
            raise OrgosError("another 'orgos serve' is running for this company. See: orgos status")
        with held:
            (self.company.root / signal_files.FOLDER).mkdir(exist_ok=True)
            try:
                yield
            finally:
                self._wait_for(list(self._chores.values()))
                self._wait_for(self._start_chores())  # to pass on how the last runs ended

    def _wait_for(self, threads: list[Thread]) -> None:
        deadline = time.monotonic() + _PATIENCE
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """A full disk or a fault passes, and nobody is there to start the scheduler again."""
        try:
            yield
        except (OrgosError, OSError) as error:
            self._say_once(str(error))
        except Exception:
            self._say_once(traceback.format_exc())

    def _say_once(self, message: str) -> None:
        """Once an hour, that is."""
        now = time.monotonic()
        self._said = {said: at for said, at in list(self._said.items()) if now - at < 3600}
        if message not in self._said:
            self._said[message] = now
            self._log(message)
