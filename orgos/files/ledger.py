"""State folded from the journal. What is live is kept ready in the cache; the rest is refolded on request."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from orgos.files import queries
from orgos.files.code_stamps import code_stamp
from orgos.files.events import Event, Line
from orgos.files.journal import Journal
from orgos.files.journal_index import PROBLEMS_KEPT, TOPIC_SHELVES
from orgos.files.queries import Sql

S = TypeVar("S")
E = TypeVar("E", bound=Event)
SKEW = 300  # an event further ahead of the clock than this is dated in the future
_LAST_CHARACTER = "\U0010ffff"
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
    only_with: tuple[
        object, ...
    ] = ()  # fields of which an event needs one to matter, which spares reading the rest


class _Cursor(NamedTuple):
    """How far a topic has been folded."""

    stamp: int  # of the code that folded it
    seq: int = 0  # the last row of the index that was looked at
    top: tuple[int, str] = (-1, "")  # the `n` and id of the last event in the true order
    newest: float = 0  # the latest time of the events folded
    deferred: float = math.inf  # the earliest event left for its time
    malformed: tuple[str, ...] = ()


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
        return self._cache.attempt(lambda: self._catch_up(topic).get(key) or self._refold(topic, key))

    def keys(self, topic: Topic[S, E], prefix: str, limit: int = 10) -> list[str]:
        """Keys that start with `prefix`, live or not."""
        query = "SELECT DISTINCT key FROM mentions WHERE topic = ? AND key >= ? AND key < ? LIMIT ?"

        def find() -> list[str]:
            self._catch_up(topic)
            rows = self._journal.db.execute(query, (topic.name, prefix, prefix + _LAST_CHARACTER, limit))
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
        test = Sql(f"at >= ? AND {_condition(topic)} ORDER BY n, id", (since,))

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
        shelf = TOPIC_SHELVES + topic.name
        # The cursor has a shelf of its own, so that moving it does not write all the states again.
        cursor: _Cursor | None = self._cache.get(f"{shelf} cursor")
        states: dict[str, S] | None = self._cache.get(shelf)
        if states is None or cursor is None or not self._still_holds(topic, cursor):
            db.execute("DELETE FROM mentions WHERE topic = ?", (topic.name,))
            cursor = _Cursor(stamp=code_stamp(topic.fold.__module__))
            states = {}
            self._cache.put(shelf, states)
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
        changed: dict[str, S | None] = {}
        stale = set()
        mentions = []
        for line in self._lines_past(topic, cursor):
            if line.at > horizon:
                deferred = min(deferred, line.at)
                continue
            place = (line.n, line.id)
            top = max(top, place)
            newest = max(newest, line.at)
            event, keys = self._read_with_keys(topic, line)
            for key in keys:
                mentions.append((topic.name, key, line.seq))
                if cursor.seq and (key not in states or place < cursor.top):
                    stale.add(key)  # it has a past that is not at hand, or a pull brought an earlier event
                elif (state := self._apply(topic, changed.get(key, states.get(key)), event, key)) is not None:
                    changed[key] = state
        if mentions:
            self._journal.db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", mentions)
            changed |= {key: self._refold(topic, key) for key in sorted(stale)}
            self._keep_live(topic, states, changed)
        malformed = (*cursor.malformed, *sorted(self.malformed - malformed_before))[:PROBLEMS_KEPT]
        return cursor._replace(top=top, newest=newest, deferred=deferred, malformed=malformed)

    def _keep_live(self, topic: Topic[S, E], states: dict[str, S], changed: dict[str, S | None]) -> None:
        for key, state in changed.items():
            if state is not None and topic.live(state):
                states[key] = state
            else:
                states.pop(key, None)
        self._cache.put(TOPIC_SHELVES + topic.name, states)

    def _refold(self, topic: Topic[S, E], key: str) -> S | None:
        state = None
        for line in self._lines_of(topic, key):
            state = self._apply(topic, state, self._journal.read(line, topic.events), key)
        return state

    def _lines_past(self, topic: Topic[S, E], cursor: _Cursor) -> Iterator[Line]:
        # The `+` keeps SQLite from walking the whole index on `n` for a few new rows.
        return self._journal.stream(Sql(f"seq > ? AND {_condition(topic)} ORDER BY +n, id", (cursor.seq,)))

    def _lines_of(self, topic: Topic[S, E], key: str) -> list[Line]:
        test = Sql("seq IN (SELECT seq FROM mentions WHERE topic = ? AND key = ?)", (topic.name, key))
        return sorted(self._journal.stream(test))

    def _read_with_keys(self, topic: Topic[S, E], line: Line) -> tuple[E | None, list[str]]:
        """The line's event, and the keys that it bears on."""
        event = self._journal.read(line, topic.events)
        if event is None:
            return None, []
        try:
            return event, list(topic.keys(event))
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
