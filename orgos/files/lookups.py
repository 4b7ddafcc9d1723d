"""Finding the few events that decide a key's state, so that a topic need not fold the years before them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from orgos.files.events import Event
from orgos.files.journal import Entry, Journal, Kinds
from orgos.files.queries import Where

E = TypeVar("E", bound=Event)
Fields = Mapping[object, object]


class Past:
    """The journal as far as a topic may see it. Ask by labels and subjects (journal_rows.py), which is quick."""

    def __init__(self, journal: Journal, until: float | None) -> None:
        self._journal = journal
        self._until = until

    def select(self, kinds: Kinds[E], fields: Fields, *, from_n: int = 0) -> list[E]:
        return self._journal.select(kinds, Where(fields, until=self._until, after_n=from_n - 1))

    def latest(self, kind: type[E], fields: Fields) -> E | None:
        return self._journal.latest(kind, Where(fields, until=self._until))

    def outline(self, kind: type[Event], fields: Fields) -> list[Entry]:
        return self._journal.outline(kind, Where(fields, until=self._until))

    def labels(self, field: object) -> list[str]:
        return self._journal.labels(field)


class Lookup(NamedTuple, Generic[E]):
    """Each may give more than is needed, and in any order."""

    maybe_live: Callable[[Past], Iterable[str]]  # all the keys whose states are live
    events: Callable[[Past, str], Iterable[E]]  # enough of a key's for the state that all of them give


def last_of_each(entries: Iterable[Entry]) -> dict[str, int]:
    """For each subject, the `n` of its last line."""
    return {entry.subject: entry.n for entry in sorted(entries, key=lambda entry: entry.n) if entry.subject}
