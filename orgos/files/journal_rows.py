"""The index's row for each line of the journal. A row says where its line is, and does not repeat it.

A line's *shape* is its event's name with its keys, so that asking for lines with some key reads none of them.
Its *subject* is what its name says that it is about: the `signal` of `signal.met`, the `run` of `run.ended`.
"""

import codecs
import json
import operator
import sqlite3
from collections.abc import Sequence
from typing import Any

from orgos.files import times

_N_LIMIT = 2**62  # leaves room to count on in SQLite's integers
_NO_EVENT = (ValueError, KeyError, TypeError, RecursionError)
# A merge can repeat a line, and it then counts once.
_INSERT = "INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, {unwritten})"


def subject_key(name: str) -> str:
    """The key that holds the subject of events with this name."""
    return name.partition(".")[0]


class RowWriter:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._shapes: dict[tuple[str, ...], tuple[int, str]] = {}  # each one's number and its subject's key
        self.highest_n = 0

    def insert(self, lines: Sequence[bytes], file: int, start: int) -> list[int]:
        """Index lines that follow each other from byte `start`. Gives the positions of those that are no events."""
        rows = []
        damaged = []
        # This runs for every line of a rebuild, so keep it tight.
        for position, (line, event) in enumerate(zip(lines, _parse(lines), strict=True)):
            size = len(line)
            try:
                if b"\\u" in line:  # half a surrogate pair in any value could be neither cached nor shown
                    json.dumps(event, ensure_ascii=False).encode()
                rows.append(self._row(event, file, start, size))
            except _NO_EVENT:
                if line.strip():
                    damaged.append(position)
            start += size
        self._db.executemany(_INSERT.format(unwritten="NULL"), rows)
        return damaged

    def insert_unwritten(self, lines: Sequence[bytes]) -> None:
        """Lines that are in no file, as in a rehearsal, are kept in their rows."""
        rows = [(*self._row(json.loads(line), file=0, start=0, size=0), line.decode()) for line in lines]
        self._db.executemany(_INSERT.format(unwritten="?"), rows)

    def _row(self, event: Any, file: int, start: int, size: int) -> tuple[object, ...]:
        n = operator.index(event["n"])
        if not 0 <= n < _N_LIMIT:
            raise ValueError(n)
        name = str(event["event"])
        line_id = str(event["id"])
        at = times.from_iso(event["at"])
        shape, key = self._shapes.get((name, *event)) or self._add_shape(name, list(event))
        subject = event.get(key)
        if type(subject) is not str:
            subject = None
        elif not subject.isascii():
            subject.encode()  # raises for half a surrogate pair, which SQLite would refuse
        self.highest_n = max(self.highest_n, n)
        return line_id, n, at, name, shape, subject, file, start, size

    def _add_shape(self, name: str, keys: list[str]) -> tuple[int, str]:
        columns = (name, json.dumps(keys))
        self._db.execute("INSERT OR IGNORE INTO shapes VALUES (NULL, ?, ?)", columns)
        (shape,) = self._db.execute(
            "SELECT shape FROM shapes WHERE event = ? AND keys = ?", columns
        ).fetchone()
        self._shapes[name, *keys] = (shape, subject_key(name))
        return shape, subject_key(name)


def _parse(lines: Sequence[bytes]) -> list[object]:
    """Each line's JSON, or None. Read as one list, sound lines take half the time."""
    try:
        values: list[object] = json.loads((b"[" + b",".join(lines) + b"]").decode(), parse_constant=_refuse)
    except _NO_EVENT:
        values = []
    return values if len(values) == len(lines) else [_parse_one(line) for line in lines]


def _parse_one(line: bytes) -> object:
    try:
        return json.loads(decode(line), parse_constant=_refuse)
    except _NO_EVENT:
        return None


def _refuse(constant: str) -> object:
    """Python reads NaN and Infinity, but they are no JSON, and SQLite would fail every query on the line."""
    raise ValueError(constant)


def decode(line: bytes) -> str:
    return line.removeprefix(codecs.BOM_UTF8).decode()
