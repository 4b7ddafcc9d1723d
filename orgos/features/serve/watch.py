"""Noticing saved files. An event only says that it is time to look again. Owns watchfiles."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event

import watchfiles

from orgos.core.signals import signal_files
from orgos.core.state import roles, settings
from orgos.core.state.snapshot import JOURNAL

FOLDERS = ("company", "protocols", roles.FOLDER, signal_files.FOLDER)
_SETTINGS = (settings.PATH, "protocols/", f"{roles.FOLDER}/")
_QUIET = 1.5  # seconds for which the company's settings must rest, since a half-saved file can be valid YAML
_LONGEST = 10
_ECHO = 0.5
_BLIND = 2  # seconds between looks where the system gives no events


class Watcher:
    def __init__(self, root: Path, changed: Event, stop: Event, log: Callable[[str], None]) -> None:
        self._root, self._changed, self._stop, self._log = root, changed, stop, log
        self._first = self._last = -float(_LONGEST)

    @property
    def unsettled(self) -> float:
        """Seconds to wait for an edit of the company's settings to be whole."""
        return max(min(self._last + _QUIET, self._first + _LONGEST) - time.monotonic(), 0)

    def run(self) -> None:
        while not self._stop.is_set():
            try:
                self._watch()
            except (OSError, RuntimeError) as error:
                self._log(f"cannot watch files ({error}), so looking every {_BLIND} s instead")
                self._changed.set()
                self._stop.wait(_BLIND)

    def _watch(self) -> None:
        """Until a folder comes or goes, as in a checkout, which ends the system's watch on it."""
        folders = self._folders()
        events = watchfiles.watch(
            *folders or [self._root],
            watch_filter=None,
            debounce=300,
            step=25,
            stop_event=self._stop,
            rust_timeout=1000,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        look = 0.0  # the first covers what was saved before the watch began
        for changes in events:
            paths = {path.removeprefix(f"{self._root}/") for _, path in changes}
            now = time.monotonic()
            if any(path.startswith(_SETTINGS) for path in paths):
                if now >= self._last + _QUIET:
                    self._first = now
                self._last = now
            if paths:
                # Each launch writes to the journal, and a look at once would keep its boot from the lock.
                look = min(look, now + _ECHO if all(path.startswith(JOURNAL) for path in paths) else now)
            if look <= now:
                look = math.inf
                self._changed.set()
            if not paths.isdisjoint(FOLDERS) or folders != self._folders():
                return

    def _folders(self) -> list[Path]:
        return [self._root / name for name in FOLDERS if (self._root / name).is_dir()]
