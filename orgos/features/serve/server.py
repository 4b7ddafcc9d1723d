"""`orgos serve`: the steps of `tick`, whenever a file is saved, a run ends or a time comes."""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.schedule import dispatch, pulse
from orgos.core.signals import signal_files
from orgos.features.brakes.state import Brake, active_brakes
from orgos.features.serve import timetable
from orgos.features.serve.background import BackgroundWork, wait_for
from orgos.features.serve.log import Log
from orgos.features.serve.sole import SoleServer
from orgos.features.serve.watch import Watcher
from orgos.files import write
from orgos.files.errors import OrgosError

# Seconds between steps. The longest also bounds the delay after the machine has slept.
_LONGEST_WAIT = 30
_SHORTEST_WAIT = 0.01
_WAIT_AFTER_FAILURE = 5

Dashboard = Callable[[Event], object]  # serves until the event is set


class Server:
    def __init__(self, company: Company, log: Callable[[str], None]) -> None:
        self.company = company
        self._log = Log(log)
        self._background = BackgroundWork(company, self._log)
        self._sole = SoleServer(company)
        self._stop = Event()
        self._logged_brakes: set[str] = set()
        self._dashboard_error: Exception | None = None

    def run(self, dashboard: Dashboard | None = None) -> None:
        """Until KeyboardInterrupt. The runs that are going then are stopped, and journalled as interrupted."""
        with self._as_only_server(), tick.Scheduler(self.company) as scheduler:
            watcher = Watcher(self.company.root, scheduler.changed, self._stop, self._log.write_hourly)
            threads = [Thread(target=watcher.run, daemon=True)]
            if dashboard:
                threads.append(Thread(target=self._serve_dashboard, args=(dashboard, scheduler), daemon=True))
            for thread in threads:
                thread.start()
            try:
                self._log.write(f"serving {self.company.root} as {self.company.machine}")
                self._background.run_round()  # so that the first step follows a pull
                Thread(target=self._background.repeat_until, args=(self._stop,), daemon=True).start()
                self._keep_stepping(scheduler, watcher)
            finally:
                self._stop.set()
                self._background.hurry()
                wait_for(threads)  # both watch files, in native code that can abort an exiting Python

    def _keep_stepping(self, scheduler: tick.Scheduler, watcher: Watcher) -> None:
        while not self._dashboard_error:
            while wait := watcher.unsettled:
                time.sleep(wait)
            scheduler.changed.clear()  # before the step, so that a change during it brings another
            self._sole.renew()
            wait = _WAIT_AFTER_FAILURE
            with self._log.surviving_failure():
                wait = self._step(scheduler)
            self._log_ended_runs(scheduler)
            _collect_garbage()
            scheduler.changed.wait(wait)
        raise self._dashboard_error

    def _step(self, scheduler: tick.Scheduler) -> float:
        """Start what is due, and return the seconds until the next step."""
        with self.company.write() as tx:
            dispatch.step(tx, tx.now, scheduler.alive, scheduler.launch)
            upcoming = timetable.next_instant(tx)
            brakes = active_brakes(tx)
        pulse.note_tick(self.company, "serve", tx.now)
        self._log_changed_brakes(brakes)
        if not upcoming:
            return _LONGEST_WAIT
        remaining = upcoming - self.company.clock(tx.zone)
        return min(max(remaining, _SHORTEST_WAIT), _LONGEST_WAIT)

    def _log_changed_brakes(self, brakes: dict[str, Brake]) -> None:
        for key in sorted(brakes.keys() ^ self._logged_brakes):
            if key in brakes:
                self._log.write(f"brake on: {brakes[key].text} {brakes[key].remedy}")
            else:
                self._log.write(f"brake lifted: {key}")
        self._logged_brakes = set(brakes)

    def _log_ended_runs(self, scheduler: tick.Scheduler) -> None:
        # One at a time, since the runs' threads append to these lists meanwhile.
        while scheduler.ended:
            run = scheduler.ended.pop(0)
            cause = run.job or run.why
            reason = f": {run.reason}" if run.reason else ""
            self._log.write(f"{run.id} ({cause}): {run.outcome}{reason}")
            self._background.hurry()  # there is news to push and to post
        while scheduler.failures:
            self._log.write_hourly(str(scheduler.failures.pop(0)))

    def _serve_dashboard(self, dashboard: Dashboard, scheduler: tick.Scheduler) -> None:
        """A dashboard that cannot start, as when its port is taken, ends `serve`."""
        try:
            dashboard(self._stop)
        except (OrgosError, OSError) as error:
            self._dashboard_error = error
            scheduler.changed.set()

    @contextmanager
    def _as_only_server(self) -> Iterator[None]:
        with write.never_creating(self.company.root), self._sole:
            (self.company.root / signal_files.FOLDER).mkdir(exist_ok=True)
            try:
                yield
            finally:
                if self._sole.is_in_place():
                    self._background.finish()


def _collect_garbage() -> None:
    gc.collect()  # snapshots are large and circular, and Python would let dozens pile up
    if not gc.get_freeze_count():
        gc.freeze()  # what is left is code, which need not be searched again
