"""The index's file. Like the cache, it may be deleted at any time, and is rebuilt without a word."""

import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from orgos.features.knowledge.search.index import REBUILT_TABLES, SCHEMA

T = TypeVar("T")
_UNUSABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_PRIMARY_CODE = 0xFF  # the bits of an error code that say its kind
_WAIT_SECONDS = 30  # for another search that is indexing


def use(file: Path, version: str, work: Callable[[sqlite3.Connection], T]) -> T:
    """Do `work` on the index: again on a new one if it is damaged, and in memory if it cannot be written.

    An index made under another `version` is emptied first. Embeddings are kept: they are slow to make.
    """
    try:
        return _attempt(file, version, work)
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
        is_damaged = code not in _UNUSABLE + _BUSY
        if is_damaged:
            with suppress(OSError, sqlite3.DatabaseError):
                file.unlink()
                return _attempt(file, version, work)
    # The disk is full or read-only, or the file stayed locked. A slow answer is better than none.
    return _attempt(":memory:", version, work)


def _attempt(file: Path | str, version: str, work: Callable[[sqlite3.Connection], T]) -> T:
    # `user_version` is a signed 32-bit number, and 0 in a new file. So drop one bit, and never give 0.
    number = (zlib.crc32(version.encode()) >> 1) | 1
    with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None)) as db:
        if _stored_version(db) != number:
            _start_afresh(db, number)
        return work(db)


def _stored_version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _start_afresh(db: sqlite3.Connection, version: int) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        if _stored_version(db) == version:
            return  # another search has just done it
        for table in REBUILT_TABLES:
            db.execute(f"DROP TABLE IF EXISTS {table}")
        for statement in SCHEMA.split(";"):  # `executescript` would commit first
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {version}")
