"""The one cache: a SQLite file that may be deleted at any time. Open it under the company's lock."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from orgos.files.code_stamps import install_stamp
from orgos.files.shelves import Shelves

T = TypeVar("T")

# These stand apart, since a rebuild is quicker if it makes them last.
EVENT_INDEXES = {
    "events_by_at": "events (event, at)",
    "events_by_family": "events (family, n, at, subject)",
    "events_by_subject": "events (subject, event, n)",
}
# A shelf is one named value. `mentions` says which events bear on a topic's key.
# The rest is the journal's index, which journal_rows.py explains.
_SCHEMA = (
    "CREATE TABLE shelves (name TEXT PRIMARY KEY, crc INTEGER, data BLOB)",
    "CREATE TABLE mentions (topic TEXT, key TEXT, seq INTEGER, PRIMARY KEY (topic, key, seq)) WITHOUT ROWID",
    """CREATE TABLE events (
        seq INTEGER PRIMARY KEY, id TEXT, n INTEGER, at REAL, event TEXT, shape INTEGER, family INTEGER,
        subject TEXT, file INTEGER, start INTEGER, size INTEGER, unwritten TEXT
    )""",
    "CREATE UNIQUE INDEX events_by_n ON events (event, n, id)",
    *(f"CREATE INDEX {name} ON {columns}" for name, columns in EVENT_INDEXES.items()),
    "CREATE TABLE shapes (shape INTEGER PRIMARY KEY, event TEXT, keys TEXT, UNIQUE (event, keys))",
    """CREATE TABLE families (
        family INTEGER PRIMARY KEY, event TEXT, shape INTEGER, labels TEXT, UNIQUE (event, shape, labels)
    )""",
    "CREATE TABLE labels (key TEXT, value TEXT, family INTEGER, PRIMARY KEY (key, value, family)) WITHOUT ROWID",
    "CREATE TABLE links (value TEXT, n INTEGER, PRIMARY KEY (value, n)) WITHOUT ROWID",
)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_PRIMARY_CODE = 0xFF  # the part of SQLite's error code that gives its kind


class Cache:
    """Named values, and the journal's index. With no path, or one that cannot be used, it lives in memory."""

    db: sqlite3.Connection

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._values: dict[str, object] = {}
        self._changed: set[str] = set()
        self._shelves = Shelves()
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            self._start_over(error)

    @classmethod
    def copy_of(cls, path: Path) -> "Cache | None":
        """A private copy of what was last committed there, which needs no lock. None if there is nothing to use."""
        with suppress(sqlite3.DatabaseError):
            copy = _copy_last_commit(path)
            cache = cls(None)
            cache.db.close()
            cache.db = copy
            return cache
        return None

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
            self._values[name] = self.attempt(lambda: self._shelves.load(self.db, name))
        return self._values[name]

    def put(self, name: str, value: object) -> None:
        """It is stored at `close`. Put a value again after changing it in place, or the change is lost."""
        self._values[name] = value
        self._changed.add(name)

    def forget(self, prefix: str) -> None:
        """Drop every value whose name starts so."""
        self._shelves.forget(self.db, prefix)
        self._values = {name: value for name, value in self._values.items() if not name.startswith(prefix)}
        self._changed &= set(self._values)

    def detach(self) -> None:
        """Go on in a private copy, leaving the file as it was. A rehearsal starts here, before any other use."""
        path = self._path
        if path is None:
            return
        self.close(save=False)
        self._path = None
        try:
            self.db = _copy_last_commit(path)
        except sqlite3.DatabaseError:
            self._open()

    def close(self, *, save: bool) -> None:
        with suppress(sqlite3.DatabaseError):  # a cache that cannot be saved is only slower
            if save and self._path:
                for name in self._changed:
                    self._shelves.store(self.db, name, self._values[name])
                self.db.execute("COMMIT")
        self.db.close()

    def _open(self) -> None:
        self.db = sqlite3.connect(self._path or ":memory:", timeout=1, isolation_level=None)
        # A commit waits for the disk once less, and is still atomic.
        self.db.execute("PRAGMA synchronous = NORMAL")
        # One transaction for the whole command: one that dies leaves the cache as it was.
        self.db.execute("BEGIN IMMEDIATE")
        version = _version()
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
        self._shelves = Shelves()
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


def _version() -> int:
    return install_stamp() >> 1  # SQLite keeps it in 31 bits and a sign


def _copy_last_commit(path: Path) -> sqlite3.Connection:
    """Raises DatabaseError where the file is missing, damaged or from another version."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=1)) as source:
        source.execute("BEGIN")  # the read below then holds off any commit until the copy is made
        if source.execute("PRAGMA user_version").fetchone()[0] != _version():
            raise sqlite3.DatabaseError("from another version")
        # Unlike ":memory:", a database with no name spills into a temporary file once it is large.
        copy = sqlite3.connect("", isolation_level=None)
        source.backup(copy)
    copy.execute("BEGIN")
    return copy
