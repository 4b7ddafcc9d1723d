"""The one cache: a SQLite file that may be deleted at any time. Open it under the company's lock."""

import io
import os
import pickle
import sqlite3
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

_SCHEMA = (
    "CREATE TABLE shelves (name TEXT PRIMARY KEY, crc INTEGER, data BLOB)",
    "CREATE TABLE events (seq INTEGER PRIMARY KEY, id TEXT UNIQUE, n INTEGER, at REAL, event TEXT, line TEXT)",
    "CREATE INDEX events_by_seq ON events (event)",
    "CREATE INDEX events_by_n ON events (event, n)",
    "CREATE INDEX events_by_at ON events (event, at)",
    "CREATE INDEX events_in_time ON events (at)",
    "CREATE TABLE mentions (topic TEXT, key TEXT, seq INTEGER, PRIMARY KEY (topic, key, seq)) WITHOUT ROWID",
)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


@cache
def code_stamp(module: str) -> int:
    """Changes when a module is installed or edited, so that no record outlives the code that made it."""
    return os.stat(sys.modules[module].__file__ or "").st_mtime_ns


def _record(kind: type[tuple[Any, ...]], fields: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple.__new__(kind, fields)


class _Packer(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        return (_record, (type(obj), tuple(obj))) if isinstance(obj, tuple) else NotImplemented


class _Records(pickle.Unpickler):
    """Loads orgos's own records and nothing else, so that a planted cache cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, "_record"):
            return tuple.__new__  # spares 10,000 records a Python call each, which is most of their time
        found = super().find_class(module, name) if module.startswith("orgos.") else None
        if not (isinstance(found, type) and issubclass(found, tuple)):
            raise pickle.UnpicklingError(name)
        return found


class Cache:
    """Named values, and the journal's index. With no path, or one that cannot be used, it lives in memory."""

    db: sqlite3.Connection

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._values: dict[str, Any] = {}
        self._changed: set[str] = set()
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            self._start_over(error)

    def attempt(self, work: Callable[[], T]) -> T:
        """Do `work`, and once more on an empty cache if this one fails under it."""
        try:
            return work()
        except sqlite3.DatabaseError as error:
            self._start_over(error)
            return work()

    def get(self, name: str) -> Any:
        if name not in self._values:
            data = self.attempt(lambda: self._shelved(name))
            self._values[name] = None
            with suppress(pickle.UnpicklingError, ImportError, AttributeError, TypeError):
                self._values[name] = _Records(io.BytesIO(data)).load() if data else None
        return self._values[name]

    def put(self, name: str, value: Any) -> None:
        self._values[name] = value
        self._changed.add(name)

    def forget(self, prefix: str) -> None:
        self.db.execute("DELETE FROM shelves WHERE name GLOB ?", (prefix + "*",))
        self._values = {name: value for name, value in self._values.items() if not name.startswith(prefix)}
        self._changed &= set(self._values)

    def detach(self) -> None:
        """Go on in memory, leaving the file as it was. A rehearsal starts here."""
        copy = sqlite3.connect(":memory:", isolation_level=None)
        copy.deserialize(self.db.serialize())
        self.db.close()
        self._path, self.db = None, copy

    def close(self, *, save: bool) -> None:
        with suppress(sqlite3.DatabaseError):  # a cache that cannot be saved is only slower
            if save and self._path:
                for name in self._changed:
                    _Packer(packed := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(self._values[name])
                    data = packed.getvalue()
                    self.db.execute("REPLACE INTO shelves VALUES (?, ?, ?)", (name, zlib.crc32(data), data))
                self.db.execute("COMMIT")
        self.db.close()

    def _shelved(self, name: str) -> bytes | None:
        """A value's bytes, if they are intact. Read as a blob, megabytes are copied once and not twice."""
        row = self.db.execute("SELECT rowid, crc FROM shelves WHERE name = ?", (name,)).fetchone()
        if not row:
            return None
        with self.db.blobopen("shelves", "data", row[0], readonly=True) as blob:
            data = blob.read()
        return data if zlib.crc32(data) == row[1] else None

    def _open(self) -> None:
        self.db = sqlite3.connect(self._path or ":memory:", timeout=1, isolation_level=None)
        self.db.execute("BEGIN IMMEDIATE")
        version = zlib.crc32(f"{sys.version} {code_stamp(__name__)}".encode()) >> 1
        found = self.db.execute("PRAGMA user_version").fetchone()[0]
        if found and found != version:
            raise sqlite3.DatabaseError("from another version")
        if not found:
            for statement in (*_SCHEMA, f"PRAGMA user_version = {version}"):
                self.db.execute(statement)

    def _start_over(self, error: sqlite3.DatabaseError) -> None:
        """Replace a damaged file. One that is only busy, full or read-only is left alone."""
        self._values, self._changed = {}, set()
        with suppress(AttributeError):
            self.db.close()
        if self._path and getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED:
            with suppress(OSError, sqlite3.DatabaseError):
                self._path.unlink()
                return self._open()
        self._path = None
        return self._open()
