"""State folded from the journal. What is live is kept ready in the cache; the rest is refolded on request."""

import math
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from orgos.files import queries
from orgos.files.cache import code_stamp
from orgos.files.events import Event, Line
from orgos.files.journal import Journal

S = TypeVar("S")
E = TypeVar("E", bound=Event)
SKEW = 300  # an event further ahead of the clock than this is dated in the future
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


class UntypedTopic(NamedTuple, Generic[S]):
    """How events become one state (a NamedTuple, or plain values) for each key.

    `fold(state, event, key)` is pure, gets None for a new key, and sees events in their true order.
    """

    name: str
    events: tuple[str, ...]
    keys: Callable[[Line], Iterable[str]]
    fold: Callable[[S | None, Line, str], S | None]
    live: Callable[[S], bool] = lambda state: True
    carrying: str = ""  # also any event that has this field
    timely: bool = False  # events dated in the future wait for their time


class _Cursor(NamedTuple):
    stamp: int
    seq: int = 0
    top: tuple[int, str] = (-1, "")
    newest: float = 0  # of the events folded
    deferred: float = math.inf  # the earliest event left for its time
    malformed: tuple[str, ...] = ()


class Ledger:
    def __init__(self, journal: Journal, now: Callable[[], float]) -> None:
        self._journal, self._cache, self._now = journal, journal.cache, now
        self.malformed = journal.malformed  # ids of the events that a topic in use had to skip

    def live(self, topic: Topic[S, E] | UntypedTopic[S]) -> dict[str, S]:
        """The live states by key. The dict is the ledger's own: copy it to record while iterating."""
        return self._cache.attempt(lambda: self._current(topic))

    def get(self, topic: Topic[S, E] | UntypedTopic[S], key: str) -> S | None:
        return self._cache.attempt(lambda: self._current(topic).get(key) or self._refold(topic, key))

    def keys(self, topic: Topic[S, E] | UntypedTopic[S], prefix: str, limit: int = 10) -> list[str]:
        """Keys that start with `prefix`, live or not."""
        query = "SELECT DISTINCT key FROM mentions WHERE topic = ? AND key >= ? AND key < ? LIMIT ?"

        def find() -> list[str]:
            self._current(topic)
            rows = self._journal.db.execute(query, (topic.name, prefix, prefix + "\U0010ffff", limit))
            return [key for (key,) in rows]

        return self._cache.attempt(find)

    def events(self, topic: Topic[S, E], key: str) -> list[E]:
        """The events that bear on one key, in their true order."""
        self.live(topic)  # which brings the mentions up to date
        where = "seq IN (SELECT seq FROM mentions WHERE topic = ? AND key = ?)"
        lines = self._journal.untyped_select(where, topic.name, key)
        return [event for line in lines if (event := self._journal.read(line, topic.events))]

    def history(self, topic: Topic[S, E] | UntypedTopic[S], since: float = 0) -> dict[str, S]:
        """Every state, folded afresh from the events at or after `since`. It costs time in proportion."""
        where = f"at >= ? AND {_matching(topic)} ORDER BY n, id"
        return self._cache.attempt(lambda: self._fold(topic, self._journal.untyped_stream(where, since), {}))

    def _current(self, topic: Topic[S, E] | UntypedTopic[S]) -> dict[str, S]:
        db, name = self._journal.db, f"topic {topic.name}"
        stamp, horizon = code_stamp(topic.fold.__module__), self._horizon(topic)
        cursor, states = self._cache.get(f"{name} cursor"), self._cache.get(name)
        timely = cursor and (not topic.timely or cursor.newest <= horizon < cursor.deferred)
        if states is None or not timely or cursor.stamp != stamp:
            db.execute("DELETE FROM mentions WHERE topic = ?", (topic.name,))
            cursor, states = _Cursor(stamp), {}
            self._cache.put(name, states)
        last = db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0]
        if last != cursor.seq or not last:
            self._cache.put(f"{name} cursor", self._advance(topic, cursor, states)._replace(seq=last))
        self.malformed.update(cursor.malformed)
        live: dict[str, S] = states
        return live

    def _advance(
        self, topic: Topic[S, E] | UntypedTopic[S], cursor: _Cursor, states: dict[str, S]
    ) -> _Cursor:
        horizon, known = self._horizon(topic), set(self.malformed)
        top, newest, deferred = cursor.top, cursor.newest, cursor.deferred
        changed: dict[str, S] = {}
        mentions, stale = [], set()
        for event in self._journal.untyped_stream(
            f"seq > ? AND {_matching(topic)} ORDER BY +n, id", cursor.seq
        ):
            if event.at > horizon:
                deferred = min(deferred, event.at)
                continue
            top, newest = max(top, event[:2]), max(newest, event.at)
            for key in self._keys(topic, event):
                mentions.append((topic.name, key, event.seq))
                if cursor.seq and (key not in states or event[:2] < cursor.top):
                    stale.add(key)  # it has a past that is not at hand, or a pull brought an earlier event
                elif (state := self._step(topic, changed.get(key, states.get(key)), event, key)) is not None:
                    changed[key] = state
        self._journal.db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", mentions)
        for key, state in (changed | {key: self._refold(topic, key) for key in sorted(stale)}).items():
            if state is not None and topic.live(state):
                states[key] = state
            else:
                states.pop(key, None)
        if mentions:
            self._cache.put(f"topic {topic.name}", states)
        malformed = (*cursor.malformed, *sorted(self.malformed - known))[:20]
        return cursor._replace(top=top, newest=newest, deferred=deferred, malformed=malformed)

    def _refold(self, topic: Topic[S, E] | UntypedTopic[S], key: str) -> S | None:
        state = None
        where = "seq IN (SELECT seq FROM mentions WHERE topic = ? AND key = ?)"
        for event in sorted(self._journal.untyped_stream(where, topic.name, key)):
            state = self._step(topic, state, event, key)
        return state

    def _fold(
        self, topic: Topic[S, E] | UntypedTopic[S], events: Iterable[Line], states: dict[str, S]
    ) -> dict[str, S]:
        for event in events:
            for key in self._keys(topic, event):
                if (state := self._step(topic, states.get(key), event, key)) is not None:
                    states[key] = state
        return states

    def _keys(self, topic: Topic[S, E] | UntypedTopic[S], event: Line) -> list[str]:
        try:
            if isinstance(topic, Topic):
                typed = self._journal.read(event, topic.events)
                return list(topic.keys(typed)) if typed else []
            if event.name not in topic.events and topic.carrying not in event.data:
                return []
            return [str(key) for key in topic.keys(event)]
        except _MALFORMED:
            self.malformed.add(event.id)
            return []

    def _step(self, topic: Topic[S, E] | UntypedTopic[S], state: S | None, event: Line, key: str) -> S | None:
        try:
            if isinstance(topic, Topic):
                typed = self._journal.read(event, topic.events)
                return topic.fold(state, typed, key) if typed else state
            return topic.fold(state, event, key)
        except _MALFORMED:
            self.malformed.add(event.id)
            return state

    def _horizon(self, topic: Topic[S, E] | UntypedTopic[S]) -> float:
        return self._now() + SKEW if topic.timely else math.inf


def _matching(topic: Topic[S, E] | UntypedTopic[S]) -> str:
    if isinstance(topic, Topic):
        return queries.condition(topic.events, queries.Where()).text
    names = ", ".join(f"'{name}'" for name in topic.events)
    carried = f" OR instr(line, '\"{topic.carrying}\"')" if topic.carrying else ""
    return f"(event IN ({names}){carried})"
