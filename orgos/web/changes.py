"""A version of the company that changes whenever a page might, so that an open page costs nothing while it waits."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from orgos.features.serve.watch import Watcher

_CLOCK = 20  # seconds after which a page is drawn again anyway: ages, colours and due times move on


class Changes(Event):
    """Counts how often it has been set."""

    _count = 0

    def set(self) -> None:
        self._count += 1

    @property
    def version(self) -> str:
        return f'"{self._count}-{int(time.time() // _CLOCK)}"'


@contextmanager
def watching(roots: Sequence[Path]) -> Iterator[Changes]:
    changes, stop = Changes(), Event()
    threads = [Thread(target=Watcher(root, changes, stop, lambda _: None).run, daemon=True) for root in roots]
    for thread in threads:
        thread.start()
    try:
        yield changes
    finally:
        stop.set()
        for thread in threads:
            thread.join()
