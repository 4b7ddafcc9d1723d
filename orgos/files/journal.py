"""The append-only journal: one JSON line an action, in a file for each machine and month."""

import json
import operator
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from orgos.files import queries, times, write
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError, Problem
from orgos.files.events import Event
from orgos.files.events import Line as Line
from orgos.files.queries import Bookmark, Sql, Where
from orgos.files.stored import MalformedError

E = TypeVar("E", bound=Event)
Kinds = type[E] | tuple[type[E], ...]
EVERYWHERE = Where()


class _Mark(NamedTuple):
    """How far a file has been indexed."""

    stamp: tuple[int, ...] = ()
    offset: int = 0
    crc: int = 0
    lines: int = 0
    damaged: tuple[int, ...] = ()


class Journal:
    """The files under `root/folder`, indexed in the cache from where the last call stopped."""

    def __init__(self, root: Path, folder: str, cache: Cache) -> None:
        self._root, self._folder, self.cache = root, folder, cache
        self._indexed: sqlite3.Connection | None = None
        self._marks: dict[str, _Mark] = {}
        self._n = 0
        self.malformed: set[str] = set()  # ids of the lines that did not fit their events

    @property
    def db(self) -> sqlite3.Connection:
        """The index, brought up to date. Use it inside `cache.attempt`."""
        if self._indexed is not self.cache.db:
            self._catch_up()
            self._indexed = self.cache.db
        return self.cache.db

    def select(self, kinds: Kinds[E], where: Where = EVERYWHERE, *, newest: int | None = None) -> list[E]:
        """Events of these kinds in their true order, or only the `newest` so many."""
        wanted = _as_tuple(kinds)
        lines = self._lines(queries.condition(wanted, where), newest, by_index=not where.has_lower_bound)
        return [event for line in lines if (event := self.read(line, wanted))]

    def since(self, bookmark: Bookmark, kinds: Kinds[E], *, newest: int | None = None) -> list[E]:
        return self.select(kinds, Where(past=bookmark), newest=newest)

    def first(self, kind: type[E]) -> E | None:
        named = queries.condition([kind], EVERYWHERE)
        lines = self.untyped_select(f"{named.text} ORDER BY n, id LIMIT 1")
        return self.read(lines[0], (kind,)) if lines else None

    def count(self, kinds: Kinds[Event] = (), where: Where = EVERYWHERE) -> int:
        """With no kinds, lines of every name."""
        test = queries.condition(_as_tuple(kinds), where)
        return self.untyped_count(test.text, *test.values)

    def ids(self, kinds: Kinds[Event], where: Where = EVERYWHERE) -> list[str]:
        """The ids alone, which spares reading the lines."""
        test = queries.condition(_as_tuple(kinds), where)
        query = f"SELECT id FROM events WHERE {test.text}"
        return self.cache.attempt(lambda: [key for (key,) in self.db.execute(query, test.values)])

    def lines(self, where: Where = EVERYWHERE, *, newest: int | None = None) -> list[Line]:
        """Lines of every name, as they are stored."""
        return self._lines(queries.condition((), where), newest, by_index=True)

    def last_indexed(self) -> Line | None:
        """The line that this clone wrote or pulled last."""
        return next(iter(self.untyped_select("1 ORDER BY seq DESC LIMIT 1")), None)

    def read(self, line: Line, kinds: Iterable[type[E]]) -> E | None:
        """The line as the kind of its name, or else as a part that it carries. None if it is neither, or malformed."""
        kind = None
        for candidate in kinds:
            if candidate.stored_name == line.name:
                kind = candidate
                break
            if candidate.carried_key and candidate.carried_key in line.data:
                kind = candidate
        try:
            return kind.from_line(line) if kind else None
        except MalformedError:
            self.malformed.add(line.id)
            return None

    def _lines(self, test: Sql, newest: int | None, *, by_index: bool) -> list[Line]:
        if newest is None:
            return self.untyped_select(test.text, *test.values)
        # Walking back along the index on `n` is quick, unless a lower bound leaves few rows to sort.
        order = "n DESC, id DESC" if by_index else "+n DESC, id DESC"
        return self.untyped_select(f"{test.text} ORDER BY {order} LIMIT ?", *test.values, newest)

    def untyped_select(self, where: str, *values: object) -> list[Line]:
        """Events in order. `where` is SQL over `n`, `id`, `at`, `event` and the JSON `line`."""
        return self.cache.attempt(lambda: sorted(self.untyped_stream(where, *values)))

    def untyped_stream(self, where: str, *values: object) -> Iterator[Line]:
        """The same, unsorted and one at a time. Use it inside `cache.attempt`."""
        rows = self.db.execute(f"SELECT n, id, at, event, line, seq FROM events WHERE {where}", values)
        return (Line(n, key, at, name, json.loads(line), seq) for n, key, at, name, line, seq in rows)

    def untyped_count(self, where: str, *values: object) -> int:
        query = f"SELECT count(*) FROM events WHERE {where}"
        return int(self.cache.attempt(lambda: self.db.execute(query, values).fetchone()[0]))

    def problems(self) -> list[Problem]:
        self.cache.attempt(lambda: self.db)
        message = (
            "is not an event, and is skipped. A crash or a merge can leave such a line; mend or delete it."
        )
        return [
            Problem(path, n, "warning", message) for path, mark in self._marks.items() for n in mark.damaged
        ]

    def append(self, machine: str | None, at: float, entries: Sequence[Mapping[str, Any]]) -> str:
        """Write events and return the last one's id. With no machine they reach only the index."""
        self.cache.attempt(lambda: self.db)
        stamped = [
            {"id": os.urandom(8).hex(), "n": self._n + number, "at": times.iso(at), **entry}
            for number, entry in enumerate(entries, 1)
        ]
        lines = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in stamped)
        data = lines.encode(errors="replace")
        path = f"{self._folder}/{machine}/{times.show(at, UTC, '%Y-%m')}.jsonl"
        if machine:
            if path not in self._marks:
                write.create(self._root / self._folder / ".gitattributes", "*.jsonl merge=union\n")
            write.append(self._root / path, lines)
        self.cache.attempt(lambda: self._absorb(path if machine else None, data))
        return str(stamped[-1]["id"])

    def _absorb(self, path: str | None, data: bytes) -> None:
        """Index what was just appended without reading the month again."""
        self.db  # noqa: B018 (a cache that has just started over catches up here)
        if path is None:
            self._insert(data.splitlines(), 0)
        else:
            mark, stamp = self._marks.get(path, _Mark()), _stamp(self._root / path)
            if stamp[0] != mark.offset + len(data):
                return self._catch_up()
            self._marks[path] = self._advance(mark, stamp, data)
        return self.cache.put("journal", (self._marks, self._n))

    def _catch_up(self) -> None:
        stored = self.cache.get("journal")
        self._marks, self._n = stored or ({}, 0)
        found = {
            f"{self._folder}/{file.parent.name}/{file.name}": _stamp(file)
            for file in sorted((self._root / self._folder).glob("*/*.jsonl"))
        }
        if stored and found == {path: mark.stamp for path, mark in self._marks.items()}:
            return
        if not (
            stored and self._marks.keys() <= found.keys() and all(map(self._read, found, found.values()))
        ):
            # Lines have gone or changed (a checkout, a hand edit): nothing folded so far can be trusted.
            self.cache.put("journal", None)
            self.cache.db.execute("DELETE FROM events")
            self.cache.db.execute("DELETE FROM mentions")
            self.cache.forget("topic ")
            self._marks, self._n = {}, 0
            for path, stamp in found.items():
                self._read(path, stamp)
        self.cache.put("journal", (self._marks, self._n))

    def _read(self, path: str, stamp: tuple[int, ...]) -> bool:
        """Index a file's new lines. False if its old ones have changed."""
        mark = self._marks.get(path, _Mark())
        if mark.stamp == stamp:
            return True
        with write.failing("read", self._root / path):
            data = (self._root / path).read_bytes()
        if zlib.crc32(memoryview(data)[: mark.offset]) != mark.crc:
            return False
        self._marks[path] = self._advance(mark, stamp, data[mark.offset :])
        return True

    def _advance(self, mark: _Mark, stamp: tuple[int, ...], data: bytes) -> _Mark:
        *lines, torn = data.split(b"\n")
        damaged = self._insert(lines, mark.lines)
        self._insert([torn], 0)  # it may lack only its newline; it is read again once it has one
        whole = data[: len(data) - len(torn)]
        crc = zlib.crc32(whole, mark.crc)
        return _Mark(
            stamp, mark.offset + len(whole), crc, mark.lines + len(lines), (*mark.damaged, *damaged)[:20]
        )

    def _insert(self, lines: Iterable[bytes], before: int) -> list[int]:
        rows, damaged = [], []
        for number, raw in enumerate(lines, before + 1):
            try:
                line = raw.decode("utf-8-sig")
                event = json.loads(line)
                n = range(2**62).index(operator.index(event["n"]))
                rows.append((str(event["id"]), n, times.from_iso(event["at"]), str(event["event"]), line))
                self._n = max(self._n, n)
            except (ValueError, KeyError, TypeError, RecursionError):
                damaged += [number] if raw.strip() else []
        self.cache.db.executemany("INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?)", rows)
        return damaged


def _as_tuple(kinds: Kinds[E]) -> tuple[type[E], ...]:
    return kinds if isinstance(kinds, tuple) else (kinds,)


def _stamp(file: Path) -> tuple[int, ...]:
    try:
        status = file.stat()
    except OSError as error:
        raise OrgosError(f"cannot be read: {error.strerror}.", str(file)) from None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
