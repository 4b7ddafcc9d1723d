"""A version of the company that changes whenever a page might, so that an open page costs nothing while it waits."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from orgos.features.serve.watch import Watcher

# A page is drawn again this often anyway, since ages, colours and due times move on.
_REDRAW_SECONDS = 20


class Changes(Event):
    """What a `Watcher` sets at each change. It only counts them, and nothing waits on it."""

    _count = 0

    def set(self) -> None:
        self._count += 1

    @property
    def version(self) -> str:
        """Quoted, as an entity tag is."""
        period = int(time.time() // _REDRAW_SECONDS)
        return f'"{self._count}-{period}"'


@contextmanager
def watching(roots: Sequence[Path]) -> Iterator[Changes]:
    changes = Changes()
    stop = Event()
    watchers = [Watcher(root, changed=changes, stop=stop, log=lambda _: None) for root in roots]
    threads = [Thread(target=watcher.run, daemon=True) for watcher in watchers]
    for thread in threads:
        thread.start()
    try:
        yield changes
    finally:
        stop.set()
        for thread in threads:
            thread.join()
