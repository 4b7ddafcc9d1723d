"""The append-only journal: one JSON line an action, in a file for each machine and month."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from orgos.files import times, write
from orgos.files.cache import Cache
from orgos.files.errors import Problem
from orgos.files.events import Event, Line
from orgos.files.journal_index import PROBLEMS_KEPT, JournalIndex
from orgos.files.journal_rows import IndexedKeys
from orgos.files.journal_sql import Search, Sql, as_field
from orgos.files.queries import Bookmark, Where
from orgos.files.renames import Renames, renamable
from orgos.files.stored import JsonObject, MalformedError

E = TypeVar("E", bound=Event)
Kinds = type[E] | tuple[type[E], ...]
EVERYWHERE = Where()
_NO_KEYS = IndexedKeys()
_ID_BYTES = 8
LAST_CHARACTER = "\U0010ffff"  # sorts after all that starts with a prefix
_FIRST_STRETCH = 1024  # lines that a search backward looks at first
_STRETCH_GROWTH = 4


class Entry(NamedTuple):
    """What the index says of a line, unread."""

    n: int
    at: float
    subject: str | None


class Journal:
    """The files under `root/folder`, asked through their index in the cache."""

    def __init__(
        self,
        root: Path,
        folder: str,
        cache: Cache,
        current_name: Callable[[str], str] = str,
        keys: IndexedKeys = _NO_KEYS,
    ) -> None:
        self._root = root
        self._folder = folder
        self._index = JournalIndex(root, folder, cache, keys)
        self.keys = keys
        self.cache = cache
        self.renames = Renames(cache, current_name)
        self._prepared: sqlite3.Connection | None = None
        self.malformed: set[str] = set()  # ids of the lines that did not fit their events

    @property
    def db(self) -> sqlite3.Connection:
        """The index, brought up to date. Only `files/` may use it, and only inside `cache.attempt`."""
        db = self._index.connect()
        if db is not self._prepared:
            db.create_function("renamed", narg=2, func=self.renames.for_query)
            self._prepared = db
        return db

    @property
    def highest_n(self) -> int:
        self.cache.attempt(self._index.connect)
        return self._index.highest_n

    def select(self, kinds: Kinds[E], where: Where = EVERYWHERE, *, newest: int | None = None) -> list[E]:
        """Events of these kinds in their true order, or only the `newest` so many."""
        wanted = _as_tuple(kinds)
        lines = self._lines(wanted, where, newest)
        return [event for line in lines if (event := self.read(line, wanted))]

    def since(self, bookmark: Bookmark, kinds: Kinds[E], *, newest: int | None = None) -> list[E]:
        return self.select(kinds, Where(past=bookmark), newest=newest)

    def latest(self, kind: type[E], where: Where) -> E | None:
        lines = self._lines((kind,), where, newest=1)
        if not lines:
            return None
        # Where the newest line is malformed, one before it counts.
        return self.read(lines[0], (kind,)) or next(reversed(self.select(kind, where)), None)

    def first(self, kind: type[E]) -> E | None:
        named = self.condition(kind, EVERYWHERE)
        lines = self._sorted(Sql(f"{named.text} ORDER BY n, id LIMIT 1"))
        return self.read(lines[0], (kind,)) if lines else None

    def count(self, kinds: Kinds[Event] = (), where: Where = EVERYWHERE) -> int:
        """With no kinds, lines of every name."""
        test = self.condition(kinds, where)
        query = f"SELECT count(*) FROM events WHERE {test.text}"
        if not kinds and where == EVERYWHERE:
            query = "SELECT coalesce(max(seq), 0) FROM events"  # rows are numbered without gaps
        return int(self.cache.attempt(lambda: self.db.execute(query, test.values).fetchone()[0]))

    def span(self, where: Where) -> tuple[float, float]:
        """The earliest and the latest time of such lines, of which there must be one."""
        test = self.condition((), where)
        query = f"SELECT min(at), max(at) FROM events WHERE {test.text}"
        earliest, latest = self.cache.attempt(lambda: self.db.execute(query, test.values).fetchone())
        return earliest, latest

    def ids(self, kinds: Kinds[Event], where: Where = EVERYWHERE) -> list[str]:
        """The ids alone, which spares reading the lines."""
        test = self.condition(kinds, where)
        query = f"SELECT id FROM events WHERE {test.text}"
        return self.cache.attempt(lambda: [key for (key,) in self.db.execute(query, test.values)])

    def outline(self, kinds: Kinds[Event], where: Where) -> list[Entry]:
        """An entry for each such line, in no order. It spares reading them, so malformed ones are among them."""
        test = self.condition(kinds, where)
        query = f"SELECT n, at, subject FROM events WHERE {test.text}"
        return self.cache.attempt(lambda: list(map(Entry._make, self.db.execute(query, test.values))))

    def labels(self, field: object) -> list[str]:
        """The values that lines of any name have for this field, whose key is one of the labels."""
        label = as_field(field)
        assert label.key in self.keys.labels
        query = "SELECT DISTINCT value FROM labels WHERE key = ?"
        values = self.cache.attempt(lambda: [value for (value,) in self.db.execute(query, (label.key,))])
        return sorted(set(map(self.renames.read_as, values))) if renamable(label.hint) else values

    def lines(self, where: Where = EVERYWHERE, *, newest: int | None = None) -> list[Line]:
        """Lines of every name, as they are stored."""
        return self._lines((), where, newest)

    def has_any(self, prefix: str) -> bool:
        """Whether any event's name starts so, as with `brake.`. It lets a feature that is not in use import nothing."""
        query = "SELECT 1 FROM shapes WHERE event BETWEEN ? AND ? LIMIT 1"
        values = (prefix, prefix + LAST_CHARACTER)
        return bool(self.cache.attempt(lambda: self.db.execute(query, values).fetchall()))

    def subjects(self, key: str, prefix: str) -> list[str]:
        """What the events named `KEY.*` are about, if it starts with `prefix`."""
        query = "SELECT DISTINCT subject FROM events WHERE subject BETWEEN ? AND ? AND +event GLOB ?"
        values = (prefix, prefix + LAST_CHARACTER, f"{key}.*")
        return self.cache.attempt(lambda: [subject for (subject,) in self.db.execute(query, values)])

    def last_indexed(self) -> Line | None:
        """The line that this clone wrote or pulled last."""
        return next(iter(self._sorted(Sql("1 ORDER BY seq DESC LIMIT 1"))), None)

    def read(self, line: Line, kinds: Iterable[type[E]]) -> E | None:
        """The line as the kind of its name, or else as a part that it carries. None if it is neither, or malformed."""
        kind = None
        for candidate in kinds:
            if candidate.stored_name == line.name:
                kind = candidate
                break
            if candidate.carried_key and candidate.carried_key in line.data:
                kind = candidate
        if kind is None:
            return None
        try:
            event = kind.from_line(line)
        except MalformedError:
            self.malformed.add(line.id)
            return None
        self.renames.apply(event)
        return event

    def condition(self, kinds: Kinds[Event], where: Where) -> Sql:
        """For `stream`."""
        return Search(_as_tuple(kinds), where, self.keys).condition

    def stream(self, test: Sql) -> Iterator[Line]:
        """The lines that pass, unsorted and one at a time. It is for `files/` alone, as `db` is."""
        query = f"SELECT n, id, at, event, seq, unwritten, file, start, size FROM events WHERE {test.text}"
        for n, key, at, name, seq, unwritten, file, start, size in self.db.execute(query, test.values):
            try:
                data = json.loads(unwritten or self._index.read_line(file, start, size))
                is_in_place = str(data["id"]) == key
            except (OSError, ValueError, KeyError, TypeError):
                is_in_place = False
            if not is_in_place:
                raise sqlite3.DatabaseError("a file was rewritten just now")  # so the cache starts over
            yield Line(n, key, at, name, data, seq)

    def problems(self) -> list[Problem]:
        return self.cache.attempt(self._index.problems)

    def malformed_lines(self) -> list[Problem]:
        """A problem for each line that did not fit its event, of those that were read so far."""
        problems = []
        for event_id in sorted(self.malformed)[:PROBLEMS_KEPT]:
            place = self.cache.attempt(partial(self._index.place_of, event_id))
            path, line = place or (self._folder, None)
            message = (
                f"the event {event_id} has a value that is missing or of the wrong kind, "
                "and is skipped where that is needed. Mend the line."
            )
            problems.append(Problem(path, line, "warning", message))
        return problems

    def append(self, machine: str | None, at: float, entries: Sequence[JsonObject]) -> str:
        """Write events and return the last one's id. With no machine they reach only the index."""
        # Counting on from the highest `n` of any machine puts them after all that this clone has seen.
        stamped = [
            {"id": os.urandom(_ID_BYTES).hex(), "n": n, "at": times.iso(at), **entry}
            for n, entry in enumerate(entries, self.highest_n + 1)
        ]
        lines = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in stamped)
        path = self._write(machine, at, lines) if machine else None
        self.cache.attempt(lambda: self._index.add(path, lines.encode(errors="replace")))
        return str(stamped[-1]["id"])

    def _write(self, machine: str, at: float, lines: str) -> str:
        """Append to the machine's file for the month, and give its path."""
        month = times.show(at, UTC, "%Y-%m")
        path = f"{self._folder}/{machine}/{month}.jsonl"
        if not self._index.has_file(path):
            # Where two branches have appended to one file, git then keeps the lines of both.
            write.create(self._root / self._folder / ".gitattributes", "*.jsonl merge=union\n")
        write.append(self._root / path, lines)
        return path

    def _lines(self, kinds: tuple[type[Event], ...], where: Where, newest: int | None) -> list[Line]:
        if kinds and not any(self.has_any(kind.stored_name) for kind in kinds):
            return []  # as for most kinds in most companies, and quicker to find out than a search
        search = Search(kinds, where, self.keys)
        test = search.condition
        if newest is None:
            return self._sorted(test)
        if search.start in ("link", "subject", "time"):
            return self._newest(test, newest, order="+n")  # few rows are left, and sorting those is quicker
        if search.start == "name" and len(kinds) == 1 and kinds[0].stored_name:
            return self._newest(test, newest, order="n")  # one name's lines lie in order in the index
        return self._search_backward(test, newest, floor=max(int(where.after_n or 0), 0))

    def _search_backward(self, test: Sql, wanted: int, floor: int) -> list[Line]:
        """The newest lines, sought in ever longer stretches so that the old are seldom looked at."""
        found: list[Line] = []
        top = self.highest_n
        stretch = _FIRST_STRETCH
        while top >= floor and len(found) < wanted:
            bottom = max(top - stretch, floor)
            within = Sql(f"n BETWEEN ? AND ? AND {test.text}", (bottom, top, *test.values))
            found = self._newest(within, wanted - len(found), order="+n") + found
            top = bottom - 1
            stretch *= _STRETCH_GROWTH
        return found

    def _newest(self, test: Sql, limit: int, order: str) -> list[Line]:
        return self._sorted(Sql(f"{test.text} ORDER BY {order} DESC, id DESC LIMIT ?", (*test.values, limit)))

    def _sorted(self, test: Sql) -> list[Line]:
        return self.cache.attempt(lambda: sorted(self.stream(test)))


def _as_tuple(kinds: Kinds[E]) -> tuple[type[E], ...]:
    return kinds if isinstance(kinds, tuple) else (kinds,)
