"""The index's row for each line of the journal. A row says where its line is, and does not repeat it.

These let a query find its lines without reading any other:

    shape       a line's name with its keys
    subject     what its name says that it is about: the `signal` of `signal.met`, the `run` of `run.ended`
    label       the value of a key that has few, such as `actor`
    family      all the lines with one shape and the same labels
    link        the id of something other than its subject
"""

import codecs
import json
import operator
import sqlite3
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from orgos.files import times

_N_LIMIT = 2**62  # leaves room to count on in SQLite's integers
_NO_EVENT = (ValueError, KeyError, TypeError, RecursionError)
_MANY_LINES = 2000  # from which a quicker parser repays the time of its import
_COLUMNS = ("id", "n", "at", "event", "shape", "family", "subject", "file", "start", "size")
_ROWS_AT_ONCE = 90  # one statement for many rows takes half the time, and any SQLite allows 999 values

_Row = tuple[object, ...]
_seconds = lru_cache(maxsize=1)(times.from_iso)  # the lines of one command have one time


class IndexedKeys(NamedTuple):
    """The keys whose values the index keeps, in lines of any name. Only a string counts as a value."""

    labels: tuple[str, ...] = ()
    links: tuple[str, ...] = ()


class Family(NamedTuple):
    number: int
    shape: int
    name: str
    subject_key: str
    link_keys: tuple[str, ...]  # those that its lines have


def subject_key(name: str) -> str:
    """The key that holds the subject of events with this name."""
    return name.partition(".")[0]


def decode(line: bytes) -> str:
    return line.removeprefix(codecs.BOM_UTF8).decode()


class RowWriter:
    def __init__(self, db: sqlite3.Connection, keys: IndexedKeys) -> None:
        self._db = db
        self._keys = keys
        self._families: dict[tuple[object, ...], Family] = {}  # by a line's name, labels and keys
        self._told_by = ("event", *keys.labels)
        self._links: list[tuple[str, int]] = []  # yet to be inserted
        self.highest_n = 0

    def insert(self, lines: Sequence[bytes], file: int, start: int) -> list[int]:
        """Index lines that follow each other from byte `start`. Gives the positions of those that are no events."""
        parse = _quick_parser() if len(lines) >= _MANY_LINES else _parse
        rows = []
        damaged = []
        for position, line in enumerate(lines):
            size = len(line)
            try:
                rows.append(self._row(parse(line), file, start, size))
            except _NO_EVENT:
                if line.strip():
                    damaged.append(position)
            start += size
        self._store(_COLUMNS, rows)
        return damaged

    def insert_unwritten(self, lines: Sequence[bytes]) -> None:
        """Lines that are in no file, as in a rehearsal, are kept in their rows."""
        rows = [(*self._row(json.loads(line), file=0, start=0, size=0), line.decode()) for line in lines]
        self._store((*_COLUMNS, "unwritten"), rows)

    def _row(self, event: Any, file: int, start: int, size: int) -> _Row:
        """This runs for every line of a rebuild, so keep it tight."""
        n = operator.index(event["n"])
        if not 0 <= n < _N_LIMIT:
            raise ValueError(n)
        line_id = str(event["id"])
        at = _seconds(event["at"])
        likeness = (*map(event.get, self._told_by), *event)
        try:
            family = self._families[likeness]
        except KeyError:
            family = self._families[likeness] = self.family_of(event)
        except TypeError:  # a label is a list or an object, which cannot be a dict's key
            family = self.family_of(event)
        number, shape, name, key, link_keys = family
        subject = event.get(key)
        if type(subject) is not str:
            subject = None
        for link_key in link_keys:
            if type(event[link_key]) is str:
                self._links.append((event[link_key], n))
        if n > self.highest_n:  # noqa: PLR1730 - `max` is slower
            self.highest_n = n
        return line_id, n, at, name, shape, number, subject, file, start, size

    def family_of(self, event: dict[str, object]) -> Family:
        """The line's family, which is added to the index if it is new."""
        name = str(event["event"])
        labels = {key: event[key] for key in self._keys.labels if type(event.get(key)) is str}
        shape = self._number_in("shapes", {"event": name, "keys": json.dumps(list(event))})
        number = self._number_in("families", {"event": name, "shape": shape, "labels": json.dumps(labels)})
        self._db.executemany(
            "INSERT OR IGNORE INTO labels VALUES (?, ?, ?)",
            [(key, value, number) for key, value in labels.items()],
        )
        link_keys = tuple(key for key in self._keys.links if key in event and key != subject_key(name))
        return Family(number, shape, name, subject_key(name), link_keys)

    def _number_in(self, table: str, row: dict[str, object]) -> int:
        """The number of that row of the table, which is added if it is missing."""
        same = " AND ".join(f"{column} = :{column}" for column in row)
        if found := self._db.execute(f"SELECT rowid FROM {table} WHERE {same}", row).fetchone():
            return int(found[0])
        values = ", ".join(f":{column}" for column in row)
        added = self._db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({values})", row)
        return added.lastrowid or 0

    def _store(self, columns: Sequence[str], rows: Sequence[_Row]) -> None:
        # A merge can repeat a line, and it then counts once.
        insert = f"INSERT OR IGNORE INTO events ({', '.join(columns)}) VALUES "
        one_row = f"({', '.join('?' * len(columns))})"
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[first : first + _ROWS_AT_ONCE]
            self._db.execute(insert + ", ".join([one_row] * len(some)), list(chain.from_iterable(some)))
        self._db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", self._links)
        self._links.clear()


def _parse(line: bytes) -> object:
    value = json.loads(decode(line), parse_constant=_refuse)
    if b"\\u" in line:  # half a surrogate pair in any value could be neither cached nor shown
        json.dumps(value, ensure_ascii=False).encode()
    return value


def _refuse(constant: str) -> object:
    """Python reads NaN and Infinity, but they are no JSON, and SQLite would fail every query on the line."""
    raise ValueError(constant)


def _quick_parser() -> Callable[[bytes], object]:
    """The same as `_parse`, in under half the time."""
    from pydantic_core import from_json

    def parse(line: bytes) -> object:
        try:
            return from_json(line, allow_inf_nan=False, cache_strings="keys")
        except ValueError:
            return _parse(line)  # which also takes a byte order mark, and deeper nesting

    return parse
