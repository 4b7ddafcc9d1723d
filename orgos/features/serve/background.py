"""The features' work outside the lock, such as polling and sync, which `serve` repeats beside the scheduler."""

import time
from collections.abc import Iterable
from functools import partial
from threading import Event, Thread

from orgos.core.company import Company
from orgos.core.runner.feature import RunnerFeature
from orgos.core.state.features import Fault
from orgos.features.serve.log import Log

ROUND_SECONDS = 5  # between rounds
_PATIENCE = 10  # seconds for which threads may hold up the start or the end of `serve`


class BackgroundWork:
    """A round calls each feature's `before_tick`, `slow_work` and `after_tick`.

    Each feature has a thread of its own, so that a slow push keeps no chat message waiting.
    """

    def __init__(self, company: Company, log: Log) -> None:
        self._company = company
        self._log = log
        self._features = [
            feature
            for feature in company.load_features()
            if isinstance(feature, RunnerFeature) and _has_work(feature)
        ]
        self._threads: dict[str, Thread] = {}  # by the feature's name
        self._due = Event()

    def run_round(self) -> None:
        """Start a round, and wait for it."""
        self._start_round()
        wait_for(self._threads.values())

    def repeat_until(self, stop: Event) -> None:
        while True:
            self._due.wait(ROUND_SECONDS)
            self._due.clear()
            if stop.is_set():
                return
            with self._log.surviving_failure():
                self._start_round()

    def hurry(self) -> None:
        """End the wait for the next round."""
        self._due.set()

    def finish(self) -> None:
        """Let the round that is going end, and run one more, which passes on how the last runs ended."""
        wait_for(self._threads.values())
        self.run_round()

    def _start_round(self) -> None:
        for feature in self._features:
            earlier = self._threads.get(feature.name)
            is_busy = earlier is not None and earlier.is_alive()
            # Whether it applies is asked in each round, since a company may take a feature up while it is served.
            if not is_busy and feature.applies(self._company.root):
                thread = Thread(target=self._work, args=(feature,), name=feature.name, daemon=True)
                thread.start()
                self._threads[feature.name] = thread

    def _work(self, feature: RunnerFeature) -> None:
        for method in (feature.before_tick, partial(_do_slow_work, feature), feature.after_tick):
            try:
                method(self._company)
            except Exception as error:
                self._log.write_failure(error)
                self._name_in_brief(Fault(feature.name, error))

    def _name_in_brief(self, fault: Fault) -> None:
        """Nobody reads a service's log until they know that something is wrong."""
        with self._log.surviving_failure(), self._company.write() as tx:
            tx.features.faults.append(fault)


def wait_for(threads: Iterable[Thread]) -> None:
    """Until they have ended, but not for long."""
    deadline = time.monotonic() + _PATIENCE
    for thread in list(threads):
        thread.join(max(deadline - time.monotonic(), 0))


def _do_slow_work(feature: RunnerFeature, company: Company) -> None:
    for work in feature.slow_work(company):
        work(Event())  # never set: `serve` waits a while for this thread, and then ends without it


def _has_work(feature: RunnerFeature) -> bool:
    """Whether it overrides any of the three. Most do not, and a thread for each would keep an idle company busy."""
    kind = type(feature)
    return (
        kind.before_tick is not RunnerFeature.before_tick
        or kind.slow_work is not RunnerFeature.slow_work
        or kind.after_tick is not RunnerFeature.after_tick
    )
