"""The index's file. Like the cache, it may be deleted at any time, and is rebuilt without a word."""

import os
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from orgos.features.knowledge.search.index import SCHEMA

T = TypeVar("T")
_UNUSABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def use(file: Path, version: str, work: Callable[[sqlite3.Connection], T]) -> T:
    """Do `work` on the index: again on a new one if it is damaged, and in memory if it cannot be written.

    An index made under another `version` is emptied first. Embeddings are kept: they are slow to make.
    """
    try:
        return _attempt(file, version, work)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _UNUSABLE + _BUSY:
            with suppress(OSError, sqlite3.DatabaseError):
                os.unlink(file)
                return _attempt(file, version, work)
    return _attempt(":memory:", version, work)


def _attempt(file: Path | str, version: str, work: Callable[[sqlite3.Connection], T]) -> T:
    number = zlib.crc32(version.encode()) >> 1 | 1
    with closing(sqlite3.connect(file, timeout=30, isolation_level=None)) as db:
        if db.execute("PRAGMA user_version").fetchone()[0] != number:
            with db:
                db.execute("BEGIN IMMEDIATE")
                if db.execute("PRAGMA user_version").fetchone()[0] != number:  # unless another just did it
                    drops = [
                        f"DROP TABLE IF EXISTS {name}"
                        for name in ("files", "level", "documents", "parts", "terms")
                    ]
                    for statement in (*drops, *SCHEMA.split(";"), f"PRAGMA user_version = {number}"):
                        db.execute(statement)
        return work(db)
