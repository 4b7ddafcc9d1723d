"""Noticing saved files. An event only says that it is time to look again. Owns watchfiles."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

import watchfiles

from orgos.core.signals import signal_files
from orgos.core.state import roles, settings
from orgos.core.state.snapshot import JOURNAL

FOLDERS = ("company", "protocols", roles.FOLDER, signal_files.FOLDER)
_SETTINGS = (settings.PATH, "protocols/", f"{roles.FOLDER}/")
_SETTINGS_REST = 1.5  # seconds for which the settings must rest, since a half-saved file can be valid YAML
_LONGEST_EDIT = 10  # seconds after which a step is taken although they are still being saved
_JOURNAL_DELAY = 0.5  # seconds before a look where only the journal has changed
_POLL_SECONDS = 2  # between looks where the system gives no events


class Watcher:
    """It sets `changed` whenever it is time to look at the company's files, until `stop` is set."""

    def __init__(self, root: Path, changed: Event, stop: Event, log: Callable[[str], None]) -> None:
        self._root = root
        self._changed = changed
        self._stop = stop
        self._log = log
        # The first and the last save in the latest edit of the settings, on the monotonic clock.
        self._first_save = -math.inf
        self._last_save = -math.inf

    @property
    def unsettled(self) -> float:
        """Seconds to wait for an edit of the company's settings to be whole."""
        whole_at = min(self._last_save + _SETTINGS_REST, self._first_save + _LONGEST_EDIT)
        return max(whole_at - time.monotonic(), 0)

    def run(self) -> None:
        while not self._stop.is_set():
            try:
                self._watch()
            except (OSError, RuntimeError) as error:
                if self._root.exists():  # or else the next step stops `serve`, and says why
                    self._log(f"cannot watch files ({error}), so looking every {_POLL_SECONDS} s instead")
                self._changed.set()
                self._stop.wait(_POLL_SECONDS)

    def _watch(self) -> None:
        """Until a folder comes or goes, as in a checkout, which ends the system's watch on it."""
        folders = self._folders()
        look_at = 0.0  # the first look covers what was saved before the watch began
        for paths in self._changed_paths(folders):
            now = time.monotonic()
            if any(path.startswith(_SETTINGS) for path in paths):
                self._note_saved_settings(now)
            if paths:
                # Each launch writes to the journal, and a look at once would keep its boot from the lock.
                only_journal = all(path.startswith(JOURNAL) for path in paths)
                delay = _JOURNAL_DELAY if only_journal else 0
                look_at = min(look_at, now + delay)
            if look_at <= now:
                look_at = math.inf
                self._changed.set()
            if not paths.isdisjoint(FOLDERS) or folders != self._folders():
                return

    def _changed_paths(self, folders: list[Path]) -> Iterator[set[str]]:
        """Batches of paths below the root. A second with no change gives an empty one."""
        batches = watchfiles.watch(
            *(folders or [self._root]),
            watch_filter=None,
            debounce=300,
            step=25,
            stop_event=self._stop,
            rust_timeout=1000,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for changes in batches:
            yield {path.removeprefix(f"{self._root}/") for _, path in changes}

    def _note_saved_settings(self, now: float) -> None:
        if now >= self._last_save + _SETTINGS_REST:
            self._first_save = now
        self._last_save = now

    def _folders(self) -> list[Path]:
        return [self._root / name for name in FOLDERS if (self._root / name).is_dir()]
