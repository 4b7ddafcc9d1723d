"""Stopping a run from outside, whichever process started it.

The journal has the order, so that it reaches other machines. A file in the run's folder passes it on to the run.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from orgos.core.runner.assignment import Launch
from orgos.core.schedule import runs

_POLL_SECONDS = 0.1


@contextmanager
def watched(launch: Launch) -> Iterator[Launch]:
    """The launch with a `stop` of its own, which an order to stop this one run sets too."""
    stop = threading.Event()
    stop_file = runs.stop_file(launch.company.own, launch.run.id)
    lock_file = runs.lock_file(launch.company.own, launch.run.id)

    def watch() -> None:
        while not stop.wait(_POLL_SECONDS):
            # With its lock file moved or deleted, others take the run for dead and would start its role again.
            if launch.stop.is_set() or stop_file.exists() or not lock_file.exists():
                stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield launch._replace(stop=stop)
    finally:
        stop.set()
