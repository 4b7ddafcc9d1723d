"""Keeping the cache's table of events in step with the journal's files."""

import os
import sqlite3
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from orgos.files import folders, journal_rows, progress, write
from orgos.files.cache import EVENT_INDEXES, Cache
from orgos.files.errors import OrgosError, Problem
from orgos.files.journal_rows import IndexedKeys, RowWriter

TOPIC_SHELVES = "topic "  # starts the name of all that is folded from the index
PROBLEMS_KEPT = 20  # so that a ruined file does not flood `orgos check`
_SHELF = "journal"
_CORRECTION = "clock.corrected"  # hardly any journal has one, so its module is imported only then
_CHUNK = 2 * 1024 * 1024  # bytes that are indexed at once, which bounds a rebuild's memory
_LONG_READ = 4 * _CHUNK  # with less to index than this, nobody has to wait
_BLOCK = 8 * 1024  # bytes that are read for the sake of one line, whose neighbours are often wanted next
_PLACE_COLUMNS = 3  # file, start and size
_DAMAGED = "is not an event, and is skipped. A crash or a merge can leave such a line; mend or delete it."

_Stamp = tuple[int, ...]  # changes whenever a file does; its size comes first


class _Progress(NamedTuple):
    """How far a file has been indexed."""

    stamp: _Stamp = ()
    offset: int = 0  # in bytes, to the end of its last whole line
    crc: int = 0  # of those bytes
    lines: int = 0
    damaged: tuple[int, ...] = ()  # numbers of lines


class _Saved(NamedTuple):
    """What one command leaves for the next."""

    files: dict[str, _Progress]
    highest_n: int
    keys: IndexedKeys


class JournalIndex:
    """Reads each file under `root/folder` from where the last command stopped. Use it inside `cache.attempt`."""

    def __init__(self, root: Path, folder: str, cache: Cache, keys: IndexedKeys) -> None:
        self._root = root
        self._folder = folder
        self._cache = cache
        self._keys = keys
        self._caught_up: sqlite3.Connection | None = None
        self._files: dict[str, _Progress] = {}  # a file's position here is its number in the rows
        self._blocks: dict[int, tuple[int, bytes]] = {}  # where each file was last read, and its bytes there
        self._rows = RowWriter(cache.db, keys)

    @property
    def highest_n(self) -> int:
        return self._rows.highest_n

    def connect(self) -> sqlite3.Connection:
        """The index, brought up to date."""
        db = self._cache.db
        # A cache that has started over has another connection, and is filled again.
        if self._caught_up is not db:
            self._catch_up()
            db = self._cache.db
            db.create_function("read_line", _PLACE_COLUMNS, self.read_line)
            self._caught_up = db
        return db

    def has_file(self, path: str) -> bool:
        return path in self._files

    def problems(self) -> list[Problem]:
        self.connect()
        return [
            Problem(path, line, "warning", _DAMAGED)
            for path, indexed in self._files.items()
            for line in indexed.damaged
        ]

    def place_of(self, event_id: str) -> tuple[str, int] | None:
        """The path and number of an event's line. None if it is in no file."""
        query = "SELECT file, start FROM events WHERE id = ? AND unwritten IS NULL"
        row = self.connect().execute(query, (event_id,)).fetchone()
        if row is None:
            return None
        file, start = row
        path = list(self._files)[file]
        with write.failing("read", self._root / path), (self._root / path).open("rb") as opened:
            return path, opened.read(start).count(b"\n") + 1

    def read_line(self, file: int, start: int, size: int) -> str:
        """The text that a row points at."""
        first, block = self._blocks.get(file, (0, b""))
        if start < first or start + size > first + len(block):
            first = start - start % _BLOCK
            path = list(self._files)[file]
            block = _read_bytes(f"{self._root}/{path}", first, length=_BLOCK + size)
            self._blocks[file] = (first, block)
        return journal_rows.decode(block[start - first : start - first + size])

    def add(self, path: str | None, data: bytes) -> None:
        """Index what was just appended to that file, or to none, without reading the month again."""
        self.connect()
        lines = data.splitlines(keepends=True)
        if path is None:
            self._rows.insert_unwritten(lines)
        else:
            indexed = self._files.get(path, _Progress())
            stamp = _stamp(f"{self._root}/{path}")
            if stamp[0] != indexed.offset + len(data):
                # The file has more than that, such as a line that was left torn.
                self._catch_up()
                return
            self._files[path] = indexed._replace(stamp=stamp)
            self._advance(path, lines)
        if _CORRECTION.encode() in data:
            self._apply_corrections()
        self._save()

    def _catch_up(self) -> None:
        saved: _Saved | None = self._cache.get(_SHELF)
        if saved and saved.keys != self._keys:
            saved = None
        self._rows = RowWriter(self._cache.db, self._keys)
        self._rows.highest_n = saved.highest_n if saved else 0
        self._files = saved.files if saved else {}
        paths = folders.journal_files(self._root, self._folder)
        stamps = {path: _stamp(f"{self._root}/{path}") for path in paths}
        if saved and stamps == {path: indexed.stamp for path, indexed in self._files.items()}:
            return
        self._blocks = {}
        self._cache.put(_SHELF, None)  # should a file be unreadable, the next command starts over too
        if saved and self._has_only_grown(stamps):
            self._read_new_lines(stamps)
        else:
            self._rebuild(stamps)
        self._apply_corrections()  # last, since what they name may be in any file
        self._save()

    def _apply_corrections(self) -> None:
        db = self._cache.db
        query = "SELECT at, unwritten, file, start, size FROM events WHERE event = ? ORDER BY n, id"
        for at, unwritten, file, start, size in db.execute(query, (_CORRECTION,)).fetchall():
            from orgos.files import corrections

            if corrections.apply(db, self._rows, unwritten or self.read_line(file, start, size), at):
                self._cache.forget(TOPIC_SHELVES)

    def _has_only_grown(self, stamps: dict[str, _Stamp]) -> bool:
        """Whether every line that is indexed is still where it was."""
        for path, indexed in self._files.items():
            if path not in stamps:
                return False
            if stamps[path] != indexed.stamp:
                with write.failing("read", self._root / path), (self._root / path).open("rb") as file:
                    if _checksum(file, indexed.offset) != indexed.crc:
                        return False
        return True

    def _rebuild(self, stamps: dict[str, _Stamp]) -> None:
        """Lines have gone or changed (a checkout, a hand edit), so nothing folded so far can be trusted."""
        db = self._cache.db
        for table in ("events", "shapes", "families", "labels", "links", "mentions"):
            db.execute(f"DELETE FROM {table}")
        self._cache.forget(TOPIC_SHELVES)
        self._files = {}
        self._rows = RowWriter(db, self._keys)
        for name in EVENT_INDEXES:
            db.execute(f"DROP INDEX {name}")
        try:
            self._read_new_lines(stamps)
        finally:
            self._sort_rows()

    def _sort_rows(self) -> None:
        with progress.line() as show:
            if self._bytes_indexed() > _LONG_READ:
                show("sorting the journal's index")
            for name, columns in EVENT_INDEXES.items():
                self._cache.db.execute(f"CREATE INDEX {name} ON {columns}")

    def _save(self) -> None:
        self._cache.put(_SHELF, _Saved(self._files, self.highest_n, self._keys))

    def _read_new_lines(self, stamps: dict[str, _Stamp]) -> None:
        total = sum(stamp[0] for stamp in stamps.values())
        is_long = total - self._bytes_indexed() > _LONG_READ
        with progress.line() as show:

            def after_chunk() -> None:
                if is_long:
                    show(f"indexing the journal, {self._bytes_indexed() / total:.0%}")

            for path, stamp in stamps.items():
                indexed = self._files.get(path, _Progress())
                if indexed.stamp != stamp:
                    self._files[path] = indexed._replace(stamp=stamp)
                    self._read_file(path, after_chunk)

    def _bytes_indexed(self) -> int:
        return sum(indexed.offset for indexed in self._files.values())

    def _read_file(self, path: str, after_chunk: Callable[[], None]) -> None:
        with write.failing("read", self._root / path), (self._root / path).open("rb") as file:
            file.seek(self._files[path].offset)
            while lines := file.readlines(_CHUNK):
                self._advance(path, lines)
                after_chunk()
                if not lines[-1].endswith(b"\n"):
                    break  # a writer may be adding its other half just now

    def _advance(self, path: str, lines: list[bytes]) -> None:
        indexed = self._files[path]
        damaged = self._rows.insert(lines, file=list(self._files).index(path), start=indexed.offset)
        # The last line may lack only its newline. It is read again once it has one.
        whole = lines if lines[-1].endswith(b"\n") else lines[:-1]
        data = b"".join(whole)
        numbers = [indexed.lines + position + 1 for position in damaged if position < len(whole)]
        self._files[path] = indexed._replace(
            offset=indexed.offset + len(data),
            crc=zlib.crc32(data, indexed.crc),
            lines=indexed.lines + len(whole),
            damaged=(*indexed.damaged, *numbers)[:PROBLEMS_KEPT],
        )


def _read_bytes(file: str, start: int, length: int) -> bytes:
    descriptor = os.open(file, os.O_RDONLY)  # a file object would take longer than the read
    try:
        return os.pread(descriptor, length, start)
    finally:
        os.close(descriptor)


def _checksum(file: BinaryIO, length: int) -> int:
    """Of the file's first bytes."""
    crc = 0
    while chunk := file.read(min(_CHUNK, length - file.tell())):
        crc = zlib.crc32(chunk, crc)
    return crc


def _stamp(file: str) -> _Stamp:
    try:
        status = os.stat(file)  # noqa: PTH116 - a Path for each is slower
    except OSError as error:
        raise OrgosError(f"cannot be read: {error.strerror}.", file) from None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
