"""The one cache: a SQLite file that may be deleted at any time. Open it under the company's lock."""

import io
import pickle
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from orgos.files.code_stamps import install_stamp

T = TypeVar("T")

# A shelf is one named value. `events` is the journal's index, and `mentions` says which events bear on a key.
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
_PRIMARY_CODE = 0xFF  # the part of SQLite's error code that gives its kind


def _record(kind: type[tuple[object, ...]], fields: tuple[object, ...]) -> tuple[object, ...]:
    return tuple.__new__(kind, fields)


class _RecordPickler(pickle.Pickler):
    """Stores each NamedTuple as a call of `_record`."""

    def reducer_override(self, obj: object) -> Any:
        return (_record, (type(obj), tuple(obj))) if isinstance(obj, tuple) else NotImplemented


class _RecordUnpickler(pickle.Unpickler):
    """Loads orgos's own records and nothing else, so that a planted cache cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if module == __name__ and name == "_record":
            return tuple.__new__  # spares 10,000 records a Python call each, which is most of their time
        kind = super().find_class(module, name) if module.startswith("orgos.") else None
        if not (isinstance(kind, type) and issubclass(kind, tuple)):
            raise pickle.UnpicklingError(name)
        return kind


class Cache:
    """Named values, and the journal's index. With no path, or one that cannot be used, it lives in memory."""

    db: sqlite3.Connection

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._values: dict[str, object] = {}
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
        """None where the value is missing or cannot be loaded."""
        if name not in self._values:
            data = self.attempt(lambda: self._shelved(name))
            self._values[name] = None
            with suppress(pickle.UnpicklingError, ImportError, AttributeError, TypeError):
                self._values[name] = _RecordUnpickler(io.BytesIO(data)).load() if data else None
        return self._values[name]

    def put(self, name: str, value: object) -> None:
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
        self.db = copy
        self._path = None

    def close(self, *, save: bool) -> None:
        with suppress(sqlite3.DatabaseError):  # a cache that cannot be saved is only slower
            if save and self._path:
                for name in self._changed:
                    self._shelve(name)
                self.db.execute("COMMIT")
        self.db.close()

    def _shelve(self, name: str) -> None:
        pickled = io.BytesIO()
        _RecordPickler(pickled, pickle.HIGHEST_PROTOCOL).dump(self._values[name])
        data = pickled.getvalue()
        self.db.execute("REPLACE INTO shelves VALUES (?, ?, ?)", (name, zlib.crc32(data), data))

    def _shelved(self, name: str) -> bytes | None:
        """A value's bytes, if they are intact. Read as a blob, megabytes are copied once and not twice."""
        row = self.db.execute("SELECT rowid, crc FROM shelves WHERE name = ?", (name,)).fetchone()
        if not row:
            return None
        rowid, crc = row
        with self.db.blobopen("shelves", "data", rowid, readonly=True) as blob:
            data = blob.read()
        return data if zlib.crc32(data) == crc else None

    def _open(self) -> None:
        self.db = sqlite3.connect(self._path or ":memory:", timeout=1, isolation_level=None)
        # One transaction for the whole command: one that dies leaves the cache as it was.
        self.db.execute("BEGIN IMMEDIATE")
        version = install_stamp() >> 1  # SQLite keeps it in 31 bits and a sign
        written_by = self.db.execute("PRAGMA user_version").fetchone()[0]
        if not written_by:
            for statement in (*_SCHEMA, f"PRAGMA user_version = {version}"):
                self.db.execute(statement)
        elif written_by != version:
            raise sqlite3.DatabaseError("from another version")

    def _start_over(self, error: sqlite3.DatabaseError) -> None:
        """Replace a damaged file. One that is only busy, full or read-only is left alone."""
        self._values = {}
        self._changed = set()
        with suppress(AttributeError):  # it may never have connected
            self.db.close()
        # The error for another version has no code, and counts as damage.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & _PRIMARY_CODE
        if self._path and code in _DAMAGED:
            with suppress(OSError, sqlite3.DatabaseError):
                self._path.unlink()
                self._open()
                return
        self._path = None
        self._open()
