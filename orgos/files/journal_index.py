"""Keeping the cache's table of events in step with the journal's files."""

import json
import operator
import sqlite3
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from orgos.files import folders, times, write
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError, Problem

TOPIC_SHELVES = "topic "  # starts the name of all that is folded from the index
PROBLEMS_KEPT = 20  # so that a ruined file does not flood `orgos check`
_SHELF = "journal"
_N_LIMIT = 2**62  # leaves room to count on in SQLite's integers
_DAMAGED = "is not an event, and is skipped. A crash or a merge can leave such a line; mend or delete it."

_Stamp = tuple[int, ...]  # changes whenever a file does; its size comes first


class _Progress(NamedTuple):
    """How far a file has been indexed."""

    stamp: _Stamp = ()
    offset: int = 0  # in bytes, to the end of its last whole line
    crc: int = 0  # of those bytes
    lines: int = 0
    damaged: tuple[int, ...] = ()  # numbers of lines


class JournalIndex:
    """Reads each file under `root/folder` from where the last command stopped. Use it inside `cache.attempt`."""

    def __init__(self, root: Path, folder: str, cache: Cache) -> None:
        self._root = root
        self._folder = folder
        self._cache = cache
        self._caught_up: sqlite3.Connection | None = None
        self._files: dict[str, _Progress] = {}
        self.highest_n = 0

    def connect(self) -> sqlite3.Connection:
        """The index, brought up to date."""
        # A cache that has started over has another connection, and is filled again.
        if self._caught_up is not self._cache.db:
            self._catch_up()
            self._caught_up = self._cache.db
        return self._cache.db

    def has_file(self, path: str) -> bool:
        return path in self._files

    def problems(self) -> list[Problem]:
        self.connect()
        return [
            Problem(path, line, "warning", _DAMAGED)
            for path, progress in self._files.items()
            for line in progress.damaged
        ]

    def add(self, path: str | None, data: bytes) -> None:
        """Index what was just appended to that file, or to none, without reading the month again."""
        self.connect()
        if path is None:
            self._insert(data.splitlines())
        else:
            progress = self._files.get(path, _Progress())
            stamp = _stamp(self._root / path)
            if stamp[0] != progress.offset + len(data):
                # The file has more than that, such as a line that was left torn.
                self._catch_up()
                return
            self._files[path] = self._advance(progress, stamp, data)
        self._save()

    def _catch_up(self) -> None:
        saved = self._cache.get(_SHELF)
        self._files, self.highest_n = saved or ({}, 0)
        stamps = {path: _stamp(self._root / path) for path in folders.journal_files(self._root, self._folder)}
        if saved and stamps == {path: progress.stamp for path, progress in self._files.items()}:
            return
        none_is_gone = saved and self._files.keys() <= stamps.keys()
        if not (none_is_gone and all(self._read_new_lines(path, stamp) for path, stamp in stamps.items())):
            self._rebuild(stamps)
        self._save()

    def _rebuild(self, stamps: dict[str, _Stamp]) -> None:
        """Lines have gone or changed (a checkout, a hand edit), so nothing folded so far can be trusted."""
        self._cache.put(_SHELF, None)  # should a file be unreadable, the next command starts over too
        self._cache.db.execute("DELETE FROM events")
        self._cache.db.execute("DELETE FROM mentions")
        self._cache.forget(TOPIC_SHELVES)
        self._files = {}
        self.highest_n = 0
        for path, stamp in stamps.items():
            self._read_new_lines(path, stamp)

    def _save(self) -> None:
        self._cache.put(_SHELF, (self._files, self.highest_n))

    def _read_new_lines(self, path: str, stamp: _Stamp) -> bool:
        """False if the file's old lines have changed."""
        progress = self._files.get(path, _Progress())
        if progress.stamp == stamp:
            return True
        with write.failing("read", self._root / path):
            data = (self._root / path).read_bytes()
        if zlib.crc32(memoryview(data)[: progress.offset]) != progress.crc:
            return False
        self._files[path] = self._advance(progress, stamp, data[progress.offset :])
        return True

    def _advance(self, progress: _Progress, stamp: _Stamp, data: bytes) -> _Progress:
        *lines, torn = data.split(b"\n")
        damaged = self._insert(lines, first_number=progress.lines + 1)
        self._insert([torn])  # it may lack only its newline; it is read again once it has one
        whole_lines = data[: len(data) - len(torn)]
        return _Progress(
            stamp=stamp,
            offset=progress.offset + len(whole_lines),
            crc=zlib.crc32(whole_lines, progress.crc),
            lines=progress.lines + len(lines),
            damaged=(*progress.damaged, *damaged)[:PROBLEMS_KEPT],
        )

    def _insert(self, lines: Iterable[bytes], first_number: int = 1) -> list[int]:
        """Gives the numbers of the lines that are no events."""
        rows = []
        damaged = []
        for number, raw in enumerate(lines, first_number):
            try:
                line = raw.decode("utf-8-sig")
                event = json.loads(line)
                n = operator.index(event["n"])
                if not 0 <= n < _N_LIMIT:
                    raise ValueError(n)
                rows.append((str(event["id"]), n, times.from_iso(event["at"]), str(event["event"]), line))
                self.highest_n = max(self.highest_n, n)
            except (ValueError, KeyError, TypeError, RecursionError):
                if raw.strip():
                    damaged.append(number)
        # A merge can repeat a line, and its id then counts once.
        self._cache.db.executemany("INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?)", rows)
        return damaged


def _stamp(file: Path) -> _Stamp:
    try:
        status = file.stat()
    except OSError as error:
        raise OrgosError(f"cannot be read: {error.strerror}.", str(file)) from None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
