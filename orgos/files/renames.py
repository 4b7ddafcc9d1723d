"""Reading the journal under today's names. Its lines are never rewritten, and yet a renamed actor keeps its past."""

import re
from collections.abc import Callable
from typing import get_args, get_origin

from orgos.files.cache import Cache
from orgos.files.events import Event, Renamable
from orgos.files.journal_index import TOPIC_SHELVES
from orgos.files.stored import unwrap

_SHELF = f"{TOPIC_SHELVES}names read"  # each stored name that was read, and what it was read as


class Renames:
    """`current_name` gives today's name for a stored one, or else that one."""

    def __init__(self, cache: Cache, current_name: Callable[[str], str]) -> None:
        self._cache = cache
        self.current_name = current_name
        self.is_checked = False  # set it back after a rename, and `check` looks again
        self._fields: dict[type[Event], list[tuple[str, str]]] = {}

    def check(self) -> None:
        """Drop all that was folded, if any name that it has would now be read as another."""
        if self.is_checked:
            return
        self.is_checked = True
        read_as: dict[str, str] = self._cache.get(_SHELF) or {}
        if any(self.current_name(stored) != name for stored, name in read_as.items()):
            self._cache.forget(TOPIC_SHELVES)

    def apply(self, event: Event) -> None:
        """Give an event that was just read today's names. It runs for every line of a fold, so keep it tight."""
        self.check()
        values = vars(event)
        kind = type(event)
        if kind not in self._fields:
            self._fields[kind] = _renamable_fields(kind)
        for field, pattern in self._fields[kind]:
            value = values.get(field)
            if type(value) is str:
                values[field] = _renamed(value, pattern, self.read_as)
            elif value:
                values[field] = tuple(_renamed(item, pattern, self.read_as) for item in value)

    def for_query(self, value: str | float | None, pattern: str) -> str | float | None:
        """Today's names in one value of a line. Queries call it as the SQL function `renamed`."""
        return _renamed(value, pattern, self.current_name) if isinstance(value, str) else value

    def read_as(self, stored: str) -> str:
        """Today's name for a stored one, noted so that `check` sees when it changes."""
        read_as: dict[str, str] = self._cache.get(_SHELF) or {}
        if stored not in read_as:
            read_as[stored] = self.current_name(stored)
            self._cache.put(_SHELF, read_as)
        return read_as[stored]


def _renamed(value: str, pattern: str, rename: Callable[[str], str]) -> str:
    return re.sub(pattern, lambda name: rename(name[0]), value) if pattern else rename(value)


def _renamable_fields(kind: type[Event]) -> list[tuple[str, str]]:
    """Each one's name and pattern."""
    marks = {field.name: renamable(field.hint) for field in kind.fields()}
    return [(name, mark.pattern) for name, mark in marks.items() if mark]


def renamable(annotation: object) -> Renamable | None:
    """The mark on a field, or on its items."""
    hint, marks = unwrap(annotation)
    if get_origin(hint) is tuple:
        return renamable(get_args(hint)[0])
    return next((mark for mark in marks if isinstance(mark, Renamable)), None)
