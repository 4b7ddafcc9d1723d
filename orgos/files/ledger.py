"""State folded from the journal. What is live is kept ready in the cache; the rest is refolded on request."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from orgos.files import journal_sql, progress
from orgos.files.cache import Cache
from orgos.files.code_stamps import code_stamp
from orgos.files.events import Event, Line
from orgos.files.journal import LAST_CHARACTER, Journal
from orgos.files.journal_index import PROBLEMS_KEPT, TOPIC_SHELVES
from orgos.files.journal_sql import Sql
from orgos.files.lookups import Fields, Lookup, Past
from orgos.files.queries import Where

S = TypeVar("S")
E = TypeVar("E", bound=Event)
SKEW = 300  # an event further ahead of the clock than this is dated in the future
_BATCH = 20_000  # lines after which a long fold stores what it has gathered, to bound its memory
_RECENT = 1000  # lines at the journal's end, of which a rebuild reads all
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
    # The last two spare a rebuild the years that no longer matter. A topic has one of them at most.
    # For a topic with a key for each signal, run or the like, and not `timely`: its usual events, of which the last
    # leaves no live state. Each bears on its subject alone (journal_rows.py). A part among them, such as `Consuming`,
    # must never bring a state back to life.
    usual_life: tuple[type[E], ...] = ()
    # For a topic with a key for each job, role or the like, whose events come every day.
    lookup: Lookup[E] | None = None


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
        return self._cache.attempt(lambda: self._catch_up(topic).get(key) or self._reader(topic).recall(key))

    def keys(self, topic: Topic[S, E], prefix: str, limit: int = 10) -> list[str]:
        """Keys that start with `prefix`, live or not."""
        assert not topic.lookup, "its keys are not listed"

        def find() -> list[str]:
            self._catch_up(topic)
            return self._reader(topic).keys_starting(prefix, limit)

        return self._cache.attempt(find)

    def events(self, topic: Topic[S, E], key: str) -> list[E]:
        """The events that bear on one key, in their true order."""
        assert not topic.lookup, "it would give only some of them"

        def find() -> list[E]:
            self._catch_up(topic)
            return self._reader(topic).events_of(key)

        return self._cache.attempt(find)

    def history(self, topic: Topic[S, E], since: float = 0, fields: Fields | None = None) -> dict[str, S]:
        """Every state, folded afresh from the events since then that have these fields. It reads them all."""
        reader = self._reader(topic)
        test = self._journal.condition(topic.events, Where(fields or {}, since=since or None))

        def fold() -> dict[str, S]:
            states: dict[str, S] = {}
            for line in reader.in_order(test):
                if event := reader.event_of(line):
                    for key in reader.keys_of(event):
                        if (state := reader.apply(states.get(key), event, key)) is not None:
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
            self._reader(topic).resting.clear()
        last_row = db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]
        if last_row != cursor.seq or not last_row:
            advanced = _Advance(self._reader(topic), states, cursor).run()
            self._cache.put(f"{shelf} cursor", advanced._replace(seq=last_row))
        self.malformed.update(cursor.malformed)
        return states

    def _still_holds(self, topic: Topic[S, E], cursor: _Cursor) -> bool:
        """False if the code has changed, the clock has gone back, or a deferred event's time has come."""
        if cursor.stamp != code_stamp(topic.fold.__module__):
            return False
        return not topic.timely or cursor.newest <= self._horizon(topic) < cursor.deferred

    def _reader(self, topic: Topic[S, E]) -> "_Reader[S, E]":
        return _Reader(topic, self._journal, self._horizon(topic))

    def _horizon(self, topic: Topic[S, E]) -> float:
        """The time past which an event is not folded yet."""
        return self._now() + SKEW if topic.timely else math.inf


class _Resting(Generic[S]):
    """A topic's states that are not live, but would be slow to refold."""

    def __init__(self, cache: Cache, topic_name: str) -> None:
        self._cache = cache
        self._shelf = f"{TOPIC_SHELVES}{topic_name} resting"

    def get(self, key: str) -> S | None:
        return self._states().get(key)

    def put(self, key: str, state: S | None) -> None:
        """With None, drop it. The one that has rested longest makes room."""
        states = self._states()
        states.pop(key, None)
        if state is not None:
            states[key] = state
        if len(states) > _RESTING_KEPT:
            del states[next(iter(states))]
        self._cache.put(self._shelf, states)

    def clear(self) -> None:
        self._cache.put(self._shelf, {})

    def _states(self) -> dict[str, S]:
        return self._cache.get(self._shelf) or {}


class _Reader(Generic[S, E]):
    """Finds a topic's events, and calls its functions on them.

    A key's events are those that the topic's lookup gives. Without one, the usual are found by their subject, and
    the others in the table of mentions, which a fold fills as it goes.
    """

    def __init__(self, topic: Topic[S, E], journal: Journal, horizon: float) -> None:
        self.topic = topic
        self.journal = journal
        self.horizon = horizon
        self.resting: _Resting[S] = _Resting(journal.cache, topic.name)

    @property
    def past(self) -> Past:
        return Past(self.journal, until=self.horizon if self.topic.timely else None)

    def in_order(self, test: Sql) -> Iterator[Line]:
        return self.journal.stream(Sql(f"{test.text} ORDER BY +n, id", test.values))

    def new_lines(self, after_seq: int) -> Iterator[Line]:
        # The `+` keeps SQLite off the indexes: the new rows are few, and lie at the table's end.
        of_topic = journal_sql.for_topic(self.topic.events, self.topic.only_with)
        return self.in_order(Sql(f"seq > ? AND +({of_topic})", (after_seq,)))

    def first_lines(self, recent_after: int) -> Iterator[Line]:
        """What the first fold has to read. `recent_after` is an `n`."""
        topic = self.topic
        of_topic = journal_sql.for_topic(topic.events, topic.only_with)
        if topic.lookup:
            recent_or_future = f"({of_topic} AND n > ?) OR ({of_topic} AND at > ?)"
            return self.in_order(Sql(recent_or_future, (recent_after, self.horizon)))
        if topic.usual_life:
            unusual = journal_sql.for_topic(topic.events, topic.only_with, but=topic.usual_life)
            unsettled = journal_sql.unsettled(topic.usual_life, recent_after)
            rows = (
                f"SELECT seq FROM events WHERE {unusual} UNION ALL SELECT seq FROM events WHERE {unsettled}"
            )
            return self.in_order(Sql(f"seq IN ({rows})"))
        return self.in_order(Sql(of_topic))

    def needs_mention(self, event: E) -> bool:
        is_found_by_subject = event.stored_name and type(event) in self.topic.usual_life
        return not (self.topic.lookup or is_found_by_subject)

    def is_mentioned(self, key: str) -> bool:
        query = "SELECT 1 FROM mentions WHERE topic = ? AND key = ? LIMIT 1"
        return bool(self.journal.db.execute(query, (self.topic.name, key)).fetchall())

    def keys_starting(self, prefix: str, limit: int) -> list[str]:
        usual = journal_sql.named(self.topic.usual_life)
        query = f"""
            SELECT key FROM mentions WHERE topic = ?1 AND key >= ?2 AND key < ?3
            UNION SELECT subject FROM events WHERE subject >= ?2 AND subject < ?3 AND +({usual})
            ORDER BY 1 LIMIT ?4"""
        rows = self.journal.db.execute(query, (self.topic.name, prefix, prefix + LAST_CHARACTER, limit))
        return [key for (key,) in rows]

    def events_of(self, key: str) -> list[E]:
        topic = self.topic
        if topic.lookup:
            by_place = {(event.n, event.id): event for event in topic.lookup.events(self.past, key)}
            events = (by_place[place] for place in sorted(by_place))
            return [event for event in events if key in self.keys_of(event)]
        rows = "SELECT seq FROM mentions WHERE topic = ?1 AND key = ?2"
        if topic.usual_life:
            usual = journal_sql.named(topic.usual_life)
            rows += f" UNION ALL SELECT seq FROM events WHERE subject = ?2 AND +({usual})"
        lines = sorted(self.journal.stream(Sql(f"seq IN ({rows})", (topic.name, key))))
        return [event for line in lines if (event := self.event_of(line))]

    def recall(self, key: str) -> S | None:
        """A state that is not live."""
        state = self.resting.get(key)
        return self.refold(key) if state is None else state

    def refold(self, key: str) -> S | None:
        state = None
        events = self.events_of(key)
        for event in events:
            state = self.apply(state, event, key)
        if len(events) >= _LONG_HISTORY and state is not None and not self.topic.live(state):
            self.resting.put(key, state)
        return state

    def event_of(self, line: Line) -> E | None:
        return self.journal.read(line, self.topic.events)

    def keys_of(self, event: E) -> list[str]:
        try:
            return list(dict.fromkeys(self.topic.keys(event)))  # once each, as a refold would have it
        except _MALFORMED:
            self.journal.malformed.add(event.id)
            return []

    def apply(self, state: S | None, event: E, key: str) -> S | None:
        try:
            return self.topic.fold(state, event, key)
        except _MALFORMED:
            self.journal.malformed.add(event.id)
            return state


class _Advance(Generic[S, E]):
    """One fold of the lines past a cursor into a topic's live states."""

    def __init__(self, reader: _Reader[S, E], states: dict[str, S], cursor: _Cursor) -> None:
        self._reader = reader
        self._topic = reader.topic
        self._journal = reader.journal
        self._states = states
        self._cursor = cursor
        self._recent_after = -1 if cursor.seq else reader.journal.highest_n - _RECENT
        # What it has gathered, and has yet to store.
        self._changed: dict[str, S] = {}
        self._has_every_state = not cursor.seq  # among `_changed`
        self._lengths: Counter[str] = Counter()  # how many events each of those has taken in
        self._stale: dict[str, None] = {}  # the keys to refold from their first event, in the order met
        self._mentions: list[tuple[str, str, int]] = []

    def run(self) -> _Cursor:
        """Gives the cursor as it then stands, but for its `seq`."""
        reader = self._reader
        malformed_before = set(self._journal.malformed)
        if self._cursor.seq:
            cursor = self._fold(reader.new_lines(self._cursor.seq))
        else:
            cursor = self._fold(reader.first_lines(self._recent_after))
        if self._topic.lookup and not self._cursor.seq:
            self._stale |= dict.fromkeys(self._topic.lookup.maybe_live(reader.past))
            # The lookup stands for every line up to the horizon, read or not.
            cursor = cursor._replace(top=(self._journal.highest_n, LAST_CHARACTER), newest=reader.horizon)
        self._store_mentions()
        self._store_changed()
        for key in self._stale:
            self._keep(key, reader.refold(key))
        malformed = (*cursor.malformed, *sorted(self._journal.malformed - malformed_before))
        return cursor._replace(malformed=malformed[:PROBLEMS_KEPT])

    def _fold(self, lines: Iterable[Line]) -> _Cursor:
        top = self._cursor.top
        newest = self._cursor.newest
        deferred = self._cursor.deferred
        with progress.line() as show:
            for count, line in enumerate(lines, start=1):
                if line.at > self._reader.horizon:
                    deferred = min(deferred, line.at)
                    continue
                top = max(top, (line.n, line.id))
                newest = max(newest, line.at)
                self._fold_line(line)
                if count % _BATCH == 0:
                    self._make_room()
                    show(f"reading the journal's {self._topic.name}, at line {line.n:,}")
        return self._cursor._replace(top=top, newest=newest, deferred=deferred)

    def _fold_line(self, line: Line) -> None:
        event = self._reader.event_of(line)
        if event is None:
            return
        keys = self._reader.keys_of(event)
        if self._reader.needs_mention(event):
            self._mentions += [(self._topic.name, key, line.seq) for key in keys]
        is_usual_part = not event.stored_name and type(event) in self._topic.usual_life
        if is_usual_part and line.n <= self._recent_after:
            return  # if its key is unsettled, other lines say so
        is_late = (line.n, line.id) < self._cursor.top  # a pull has brought it after later ones were folded
        for key in keys:
            if key in self._stale:
                continue
            state = self._state_at_hand(key)
            if is_late or (state is None and self._may_have_past(key)):
                self._stale[key] = None
            elif (state := self._reader.apply(state, event, key)) is not None:
                self._changed[key] = state
                self._lengths[key] += 1

    def _state_at_hand(self, key: str) -> S | None:
        state = self._changed.get(key, self._states.get(key))
        return self._reader.resting.get(key) if state is None else state

    def _may_have_past(self, key: str) -> bool:
        """Whether a key with no state at hand may have earlier events."""
        if self._topic.usual_life or self._topic.lookup:
            return True
        return not self._has_every_state and self._reader.is_mentioned(key)

    def _make_room(self) -> None:
        self._store_mentions()
        if len(self._changed) > _BATCH:
            self._store_changed()
            self._has_every_state = False

    def _store_mentions(self) -> None:
        if self._mentions:
            self._journal.db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", self._mentions)
            self._mentions.clear()

    def _store_changed(self) -> None:
        for key, state in self._changed.items():
            self._keep(key, state)
            if self._lengths[key] >= _LONG_HISTORY and key not in self._states:
                self._reader.resting.put(key, state)
        self._changed.clear()
        self._lengths.clear()

    def _keep(self, key: str, state: S | None) -> None:
        """Bring the live states up to date, and the resting ones."""
        resting = self._reader.resting
        is_live = state is not None and self._topic.live(state)
        # A state is never both, so that of a live key needs no look at the resting ones.
        if key not in self._states and resting.get(key) is not None:
            resting.put(key, None if is_live else state)
        if state is not None and is_live:
            self._states[key] = state
        elif self._states.pop(key, None) is None:
            return
        self._journal.cache.put(TOPIC_SHELVES + self._topic.name, self._states)
