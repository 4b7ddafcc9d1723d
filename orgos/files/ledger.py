"""State folded from the journal. What is live is kept ready in the cache; the rest is refolded on request."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Generic, NamedTuple, TypeVar

from orgos.files import progress, queries
from orgos.files.code_stamps import code_stamp
from orgos.files.events import Event, Line
from orgos.files.journal import LAST_CHARACTER, Journal
from orgos.files.journal_index import PROBLEMS_KEPT, TOPIC_SHELVES
from orgos.files.queries import Sql

S = TypeVar("S")
E = TypeVar("E", bound=Event)
SKEW = 300  # an event further ahead of the clock than this is dated in the future
_BATCH = 20_000  # keys or mentions that a long fold holds in memory at once
_RECENT = 5000  # lines of the journal's end, in which nothing is taken for settled unread
_LONG_HISTORY = 32  # events, from which a state that is not live is worth keeping
_RESTING_KEPT = 500  # such states of one topic
# What a topic's functions raise on a line that was edited by hand. It is reported, and the rest are folded.
_MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError)


class Topic(NamedTuple, Generic[S, E]):
    """How events become one state (a NamedTuple, or plain values) for each key.

    `fold(state, event, key)` is pure, gets None for a new key, and sees events in their true order.
    """

    name: str
    events: tuple[type[E], ...]
    keys: Callable[[E], Iterable[str]]
    fold: Callable[[S | None, E, str], S | None]
    live: Callable[[S], bool] = lambda state: True
    timely: bool = False  # events dated in the future wait for their time
    # Fields of which an event needs one to matter, which spares reading the rest. A key nested in one does not count.
    only_with: tuple[object, ...] = ()
    # For a topic with a key for each signal, run or the like, and not `timely`: its usual events, of which the last
    # leaves no live state. Each bears on its subject alone (journal_rows.py). A rebuild reads no such finished life.
    usual_life: tuple[type[E], ...] = ()


class _Cursor(NamedTuple):
    """How far a topic has been folded."""

    stamp: int  # of the code that folded it
    seq: int = 0  # the last row of the index that was looked at
    top: tuple[int, str] = (-1, "")  # the `n` and id of the last event in the true order
    newest: float = 0  # the latest time of the events folded
    deferred: float = math.inf  # the earliest event left for its time
    malformed: tuple[str, ...] = ()


class _Batch(Generic[S]):
    """What a fold has gathered, and has yet to store."""

    def __init__(self, *, is_first: bool) -> None:
        self.is_first = is_first  # every state so far is among `changed`
        self.changed: dict[str, S] = {}
        self.lengths: Counter[str] = Counter()  # how many events each of those has taken in
        self.stale: dict[str, None] = {}  # the keys to refold from their first event, in the order met
        self.mentions: list[tuple[str, str, int]] = []


class Ledger:
    def __init__(self, journal: Journal, now: Callable[[], float]) -> None:
        self._journal = journal
        self._cache = journal.cache
        self._now = now
        self.malformed = journal.malformed  # ids of the events that a topic in use had to skip

    def live(self, topic: Topic[S, E]) -> dict[str, S]:
        """The live states by key. The dict is the ledger's own: copy it to record while iterating."""
        return self._cache.attempt(lambda: self._catch_up(topic))

    def get(self, topic: Topic[S, E], key: str) -> S | None:
        """One state, live or not."""
        return self._cache.attempt(lambda: self._catch_up(topic).get(key) or self._recall(topic, key))

    def keys(self, topic: Topic[S, E], prefix: str, limit: int = 10) -> list[str]:
        """Keys that start with `prefix`, live or not."""
        query = f"""
            SELECT key FROM mentions WHERE topic = ?1 AND key >= ?2 AND key < ?3
            UNION SELECT subject FROM events WHERE subject >= ?2 AND subject < ?3 AND +({_usual(topic)})
            ORDER BY 1 LIMIT ?4"""

        def find() -> list[str]:
            self._catch_up(topic)
            rows = self._journal.db.execute(query, (topic.name, prefix, prefix + LAST_CHARACTER, limit))
            return [key for (key,) in rows]

        return self._cache.attempt(find)

    def events(self, topic: Topic[S, E], key: str) -> list[E]:
        """The events that bear on one key, in their true order."""

        def find() -> list[E]:
            self._catch_up(topic)
            lines = self._lines_of(topic, key)
            return [event for line in lines if (event := self._journal.read(line, topic.events))]

        return self._cache.attempt(find)

    def history(self, topic: Topic[S, E], since: float = 0) -> dict[str, S]:
        """Every state, folded afresh from the events at or after `since`. It costs time in proportion."""
        test = Sql(f"at >= ? AND {_condition(topic)} ORDER BY +n, id", (since,))

        def fold() -> dict[str, S]:
            states: dict[str, S] = {}
            for line in self._journal.stream(test):
                event, keys = self._read_with_keys(topic, line)
                for key in keys:
                    if (state := self._apply(topic, states.get(key), event, key)) is not None:
                        states[key] = state
            return states

        return self._cache.attempt(fold)

    def _catch_up(self, topic: Topic[S, E]) -> dict[str, S]:
        """Fold the lines that are new since the last call, and give the live states."""
        db = self._journal.db  # first, since bringing the index up to date may empty the shelves
        self._journal.renames.check()  # and so may this
        shelf = TOPIC_SHELVES + topic.name
        # The cursor has a shelf of its own, so that moving it does not write all the states again.
        cursor: _Cursor | None = self._cache.get(f"{shelf} cursor")
        states: dict[str, S] | None = self._cache.get(shelf)
        if states is None or cursor is None or not self._still_holds(topic, cursor):
            db.execute("DELETE FROM mentions WHERE topic = ?", (topic.name,))
            cursor = _Cursor(stamp=code_stamp(topic.fold.__module__))
            states = {}
            self._cache.put(shelf, states)
            self._cache.put(_resting_shelf(topic), {})
        last_row = db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]
        if last_row != cursor.seq or not last_row:
            self._cache.put(f"{shelf} cursor", self._advance(topic, cursor, states)._replace(seq=last_row))
        self.malformed.update(cursor.malformed)
        return states

    def _still_holds(self, topic: Topic[S, E], cursor: _Cursor) -> bool:
        """False if the code has changed, the clock has gone back, or a deferred event's time has come."""
        if cursor.stamp != code_stamp(topic.fold.__module__):
            return False
        return not topic.timely or cursor.newest <= self._horizon(topic) < cursor.deferred

    def _advance(self, topic: Topic[S, E], cursor: _Cursor, states: dict[str, S]) -> _Cursor:
        """Fold the lines past the cursor into `states`."""
        horizon = self._horizon(topic)
        malformed_before = set(self.malformed)
        top = cursor.top
        newest = cursor.newest
        deferred = cursor.deferred
        batch: _Batch[S] = _Batch(is_first=not cursor.seq)
        with progress.line() as show:
            for line in self._lines_past(topic, cursor):
                if line.at > horizon:
                    deferred = min(deferred, line.at)
                    continue
                place = (line.n, line.id)
                top = max(top, place)
                newest = max(newest, line.at)
                self._fold_line(topic, line, states, batch, is_late=place < cursor.top)
                if len(batch.mentions) > _BATCH:
                    self._store(topic, states, batch)
                    show(f"reading the journal's {topic.name}, at line {line.n:,}")
        self._finish(topic, states, batch)
        malformed = (*cursor.malformed, *sorted(self.malformed - malformed_before))[:PROBLEMS_KEPT]
        return cursor._replace(top=top, newest=newest, deferred=deferred, malformed=malformed)

    def _fold_line(
        self, topic: Topic[S, E], line: Line, states: dict[str, S], batch: _Batch[S], *, is_late: bool
    ) -> None:
        """A line is late if a pull has brought it after later ones were folded."""
        event, keys = self._read_with_keys(topic, line)
        is_found_by_subject = type(event) in topic.usual_life
        for key in keys:
            if not is_found_by_subject:
                batch.mentions.append((topic.name, key, line.seq))
            if key in batch.stale:
                continue
            state = batch.changed.get(key, states.get(key))
            if state is None:
                state = self._resting(topic).get(key)
            if is_late or (state is None and self._may_have_past(topic, key, batch)):
                batch.stale[key] = None
            elif (state := self._apply(topic, state, event, key)) is not None:
                batch.changed[key] = state
                batch.lengths[key] += 1

    def _may_have_past(self, topic: Topic[S, E], key: str, batch: _Batch[S]) -> bool:
        """Whether a key with no state at hand may have earlier events."""
        if topic.usual_life:
            return True
        if batch.is_first:
            return False
        query = "SELECT 1 FROM mentions WHERE topic = ? AND key = ? LIMIT 1"
        return bool(self._journal.db.execute(query, (topic.name, key)).fetchall())

    def _store(self, topic: Topic[S, E], states: dict[str, S], batch: _Batch[S]) -> None:
        """Make room in the middle of a long fold."""
        self._store_mentions(batch)
        if len(batch.changed) > _BATCH:
            self._store_states(topic, states, batch)
            batch.is_first = False

    def _store_mentions(self, batch: _Batch[S]) -> None:
        self._journal.db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", batch.mentions)
        batch.mentions.clear()

    def _store_states(self, topic: Topic[S, E], states: dict[str, S], batch: _Batch[S]) -> None:
        self._keep(topic, states, batch.changed)
        for key, length in batch.lengths.items():
            if length >= _LONG_HISTORY and key not in states:
                self._rest(topic, key, batch.changed[key])
        batch.changed.clear()
        batch.lengths.clear()

    def _finish(self, topic: Topic[S, E], states: dict[str, S], batch: _Batch[S]) -> None:
        if batch.mentions:
            self._store_mentions(batch)
        self._store_states(topic, states, batch)
        for key in batch.stale:
            self._keep(topic, states, {key: self._refold(topic, key)})

    def _keep(self, topic: Topic[S, E], states: dict[str, S], changed: Mapping[str, S | None]) -> None:
        """Bring the live states up to date, and the resting ones."""
        for key, state in changed.items():
            is_live = state is not None and topic.live(state)
            # A state is never both, so that of a live key needs no look at the resting ones.
            if key not in states and key in self._resting(topic):
                self._rest(topic, key, None if is_live else state)
            if state is not None and is_live:
                states[key] = state
            elif states.pop(key, None) is None:
                continue
            self._cache.put(TOPIC_SHELVES + topic.name, states)

    def _resting(self, topic: Topic[S, E]) -> dict[str, S]:
        """States that are not live, but would be slow to refold, such as that of a job which has never failed."""
        return self._cache.get(_resting_shelf(topic)) or {}

    def _rest(self, topic: Topic[S, E], key: str, state: S | None) -> None:
        """Keep a resting state, or with None drop it. The one that has rested longest makes room."""
        resting = self._resting(topic)
        resting.pop(key, None)
        if state is not None:
            resting[key] = state
        if len(resting) > _RESTING_KEPT:
            del resting[next(iter(resting))]
        self._cache.put(_resting_shelf(topic), resting)

    def _recall(self, topic: Topic[S, E], key: str) -> S | None:
        state = self._resting(topic).get(key)
        return self._refold(topic, key) if state is None else state

    def _refold(self, topic: Topic[S, E], key: str) -> S | None:
        state = None
        lines = self._lines_of(topic, key)
        for line in lines:
            state = self._apply(topic, state, self._journal.read(line, topic.events), key)
        if len(lines) >= _LONG_HISTORY and state is not None and not topic.live(state):
            self._rest(topic, key, state)
        return state

    def _lines_past(self, topic: Topic[S, E], cursor: _Cursor) -> Iterator[Line]:
        # Each `+` keeps SQLite off an index: the new rows are few, and lie at the table's end.
        if cursor.seq:
            return self._journal.stream(
                Sql(f"seq > ? AND +({_condition(topic)}) ORDER BY +n, id", (cursor.seq,))
            )
        if not topic.usual_life:
            return self._journal.stream(Sql(f"{_condition(topic)} ORDER BY +n, id"))
        # Beside `max(n)`, SQLite gives the `event` of that very row.
        unsettled = f"""
            SELECT subject FROM events WHERE subject IS NOT NULL AND +({_usual(topic)})
            GROUP BY subject HAVING max(n) > ? OR NOT {queries.named(topic.usual_life[-1:])}"""
        is_wanted = f"NOT {_usual(topic)} OR subject IS NULL OR subject IN ({unsettled})"
        last = self._journal.last_indexed()
        recent = last.n - _RECENT if last else 0
        return self._journal.stream(Sql(f"{_condition(topic)} AND ({is_wanted}) ORDER BY +n, id", (recent,)))

    def _lines_of(self, topic: Topic[S, E], key: str) -> list[Line]:
        rows = "SELECT seq FROM mentions WHERE topic = ?1 AND key = ?2"
        if topic.usual_life:
            rows += f" UNION ALL SELECT seq FROM events WHERE subject = ?2 AND +({_usual(topic)})"
        return sorted(self._journal.stream(Sql(f"seq IN ({rows})", (topic.name, key))))

    def _read_with_keys(self, topic: Topic[S, E], line: Line) -> tuple[E | None, list[str]]:
        """The line's event, and the keys that it bears on."""
        event = self._journal.read(line, topic.events)
        if event is None:
            return None, []
        try:
            return event, list(dict.fromkeys(topic.keys(event)))  # once each, as a refold would have it
        except _MALFORMED:
            self.malformed.add(line.id)
            return None, []

    def _apply(self, topic: Topic[S, E], state: S | None, event: E | None, key: str) -> S | None:
        if event is None:
            return state
        try:
            return topic.fold(state, event, key)
        except _MALFORMED:
            self.malformed.add(event.id)
            return state

    def _horizon(self, topic: Topic[S, E]) -> float:
        """The time past which an event is not folded yet."""
        return self._now() + SKEW if topic.timely else math.inf


def _condition(topic: Topic[S, E]) -> str:
    return queries.for_topic(topic.events, topic.only_with)


def _usual(topic: Topic[S, E]) -> str:
    return queries.named(topic.usual_life)


def _resting_shelf(topic: Topic[S, E]) -> str:
    return f"{TOPIC_SHELVES}{topic.name} resting"
