"""A query (queries.py) as SQL on the journal's index (journal_rows.py).

SQLite has no statistics here, and would often choose the wrong index. It uses none for a test after a `+`.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from orgos.files.events import Event
from orgos.files.journal_rows import IndexedKeys, subject_key
from orgos.files.queries import PRESENT, Beyond, Bookmark, Mention, Not, OneOf, Present, Where
from orgos.files.renames import renamable
from orgos.files.stored import Field

_LINE = "coalesce(unwritten, read_line(file, start, size))"  # costs a read, so other tests should come first
_ANY_NAME = "event IN (SELECT event FROM shapes)"  # lets a search use the indexes that start with the name
# The lines that may have an id, under whichever key.
_LINKED = f"""seq IN (
    SELECT seq FROM events WHERE subject = ?
    UNION ALL SELECT seq FROM events WHERE {_ANY_NAME} AND n IN (SELECT n FROM links WHERE value = ?))"""


class Sql(NamedTuple):
    """A condition on the index's table of events."""

    text: str
    values: tuple[object, ...] = ()


# What narrows a search most, and so is the index to start from.
Start = Literal["link", "subject", "time", "label", "name"]


class Search:
    """For lines of these kinds that pass `where`. With no kinds, lines of every name."""

    def __init__(self, kinds: Collection[type[Event]], where: Where, keys: IndexedKeys) -> None:
        self._kinds = kinds
        self._where = where
        self._links: list[Sql] = []
        self._subjects: list[Sql] = []
        self._labels: list[Sql] = []  # on a `family`
        self._others: list[Sql] = []  # most of which read the line
        self._names_a_label = False  # and does not only rule some out
        for field, wanted in where.fields.items():
            self._add_field(as_field(field), wanted, keys)
        for mention in where.mentioning:
            self._add_mention(mention, keys)
        if where.nested_key:
            self._others.append(Sql(f"""instr({_LINE}, '"{where.nested_key}"')"""))

    @property
    def start(self) -> Start:
        if self._links:
            return "link"
        if self._subjects:
            return "subject"
        if self._where.has_lower_bound:
            return "time"
        return "label" if self._names_a_label else "name"

    @property
    def condition(self) -> Sql:
        of_kinds = _of_kinds(self._kinds, self._where.past)
        if self.start == "label":
            # The table of families has the columns that say a line's kind, too.
            families = _all_of([of_kinds, *map(_unindexed, self._labels)])
            first = [Sql(f"family IN (SELECT family FROM families WHERE {families.text})", families.values)]
        elif self.start in ("link", "subject"):
            first = [*self._links, *self._subjects, *map(_unindexed, [of_kinds, *self._labels])]
        else:
            first = [of_kinds, *map(_unindexed, self._labels)]
        return _all_of([*first, *self._bounds(), *self._others])

    def _bounds(self) -> Iterator[Sql]:
        where = self._where
        # A bookmark has its own way into the index. Given `until` as well, SQLite would read all the years before.
        at = "at" if self.start == "time" and where.past is None else "+at"
        n = "n" if self.start in ("label", "name") else "+n"
        bounds = {
            f"{at} >= ?": where.since,
            f"{at} > ?": where.later_than,
            f"{at} <= ?": where.until,
            f"{n} > ?": where.after_n,
            f"{n} < ?": where.before_n,
        }
        return (Sql(test, (bound,)) for test, bound in bounds.items() if bound is not None)

    def _add_field(self, field: Field, wanted: object, keys: IndexedKeys) -> None:
        is_one_value = wanted is not None and not isinstance(wanted, Not | Present | OneOf)
        subject_keys = {subject_key(kind.stored_name) for kind in self._kinds}
        is_subject = subject_keys == {field.key} and not renamable(field.hint)
        if isinstance(wanted, Beyond):
            self._others.append(_of_list(field, wanted))
        elif field.key in keys.labels:
            self._labels.append(_of_label(field, wanted))
            self._names_a_label |= is_one_value or isinstance(wanted, OneOf)
        elif is_subject and is_one_value and type(field.dump(wanted)) is str:
            self._subjects.append(Sql("subject = ?", (field.dump(wanted),)))
        elif is_subject and isinstance(wanted, OneOf):
            self._subjects.append(_of_value("subject", field, wanted))
        else:
            column = "id" if field.key == "id" else _extract(field.key)
            self._others.append(_of_value(column, field, wanted))

    def _add_mention(self, mention: Mention, keys: IndexedKeys) -> None:
        if set(mention.keys) <= set(keys.labels):
            column = "renamed(value, '')" if mention.is_actor else "value"
            test = Sql(f"{column} = ?", (mention.value,))
            self._labels.append(_with_label(mention.keys, test, renames=mention.is_actor))
            self._names_a_label = True
            return
        if set(mention.keys) <= set(keys.links) and not mention.is_actor:
            self._links.append(Sql(_LINKED, (mention.value, mention.value)))
        self._others.append(_of_mention(mention))


def for_topic(
    kinds: Collection[type[Event]], only_with: Collection[object], but: Collection[type[Event]] = ()
) -> str:
    """Lines of these kinds, less those that have none of the fields, if any, or the name of a kind in `but`."""
    if not only_with and not but:
        return _of_kinds(kinds, past=None).text
    has_field = " OR ".join(_shape_has(as_field(field).key) for field in only_with) or "TRUE"
    return _of_shapes(f"({_shape_is_of(kinds)}) AND ({has_field}) AND NOT {named(but)}")


def unsettled(usual_life: Sequence[type[Event]], after_n: int) -> str:
    """Lines of these kinds, less the lives that ended with the last kind by then. A life is one subject's lines."""
    # Beside `max(n)`, SQLite gives the `event` of that very row.
    subjects = f"""
        SELECT subject FROM events WHERE +({named(usual_life)})
        GROUP BY subject HAVING max(n) > {after_n} OR NOT {named(usual_life[-1:])}"""
    return f"(subject IS NULL OR subject IN ({subjects})) AND +({named(usual_life)})"


def named(kinds: Collection[type[Event]]) -> str:
    """Lines with the names of these kinds."""
    names = [kind.stored_name for kind in kinds if kind.stored_name]
    return f"event IN ({_listed(names)})"


def as_field(field: object) -> Field:
    """mypy takes `RunEnded.role` for a string, so only this can check it."""
    assert isinstance(field, Field), "name a field on its event's class, as in RunEnded.role"
    return field


def _of_kinds(kinds: Collection[type[Event]], past: Bookmark | None) -> Sql:
    if not kinds:
        test = _ANY_NAME
    elif any(kind.carried_key for kind in kinds):
        test = _of_shapes(_shape_is_of(kinds))
    else:
        test = named(kinds)
    if past is None:
        return Sql(test)
    # The name stands on both sides, so that each can use its own index.
    return Sql(f"({test} AND n > ?) OR ({test} AND at > ?)", (past.n, past.at))


def _of_label(field: Field, wanted: object) -> Sql:
    if isinstance(wanted, Not):
        return _negated(_of_label(field, wanted.test))
    if wanted is None:
        return _negated(_of_label(field, PRESENT))
    test = _of_value("value", field, wanted)
    return _with_label([field.key], test, renames=bool(renamable(field.hint)))


def _with_label(keys: Collection[str], test: Sql, *, renames: bool) -> Sql:
    """Families that have, under one of these keys, a `value` that passes the test."""
    of_keys = f"key IN ({_listed(keys)})"
    if renames:
        # Renaming calls into Python, so each value is tested once. The `LIMIT` stops SQLite from undoing this.
        values = f"SELECT DISTINCT value FROM labels WHERE {of_keys} LIMIT -1"
        test = Sql(f"value IN (SELECT value FROM ({values}) WHERE {test.text})", test.values)
    return Sql(f"family IN (SELECT family FROM labels WHERE {of_keys} AND {test.text})", test.values)


def _negated(test: Sql) -> Sql:
    return Sql(f"({test.text}) IS NOT TRUE", test.values)


def _of_value(column: str, field: Field, wanted: object) -> Sql:
    if isinstance(wanted, Not):
        return _negated(_of_value(column, field, wanted.test))
    if mark := renamable(field.hint):
        column = f"renamed({column}, '{mark.pattern}')"
    if isinstance(wanted, Present):
        return Sql(f"{column} IS NOT NULL")
    if isinstance(wanted, OneOf):
        # One parameter, since SQLite limits their number.
        return Sql(f"{column} IN (SELECT value FROM json_each(?))", (json.dumps(list(wanted.values)),))
    if wanted is None:
        return Sql(f"{column} IS NULL")
    return Sql(f"{column} = ?", (field.dump(wanted),))


def _of_list(field: Field, wanted: Beyond) -> Sql:
    items = f"SELECT 1 FROM json_each({_LINE}, '$.{field.key}')"
    is_other = _of_value("value", field, Not(OneOf(wanted.values)))
    return Sql(f"EXISTS ({items} WHERE {is_other.text})", is_other.values)


def _of_mention(mention: Mention) -> Sql:
    # Where the key is the line's subject, the line need not be read.
    columns = [
        f"CASE WHEN event GLOB '{key}.*' THEN subject ELSE {_extract(key)} END" for key in mention.keys
    ]
    if mention.is_actor:
        columns = [f"renamed({column}, '')" for column in columns]
    return Sql(f"? IN ({', '.join(columns)})", (mention.value,))


def _extract(key: str) -> str:
    """The key's value. A line is read only if it has one."""
    has_key = f"shape IN (SELECT shape FROM shapes WHERE {_shape_has(key)})"
    return f"CASE WHEN {has_key} THEN json_extract({_LINE}, '$.{key}') END"


def _of_shapes(test: str) -> str:
    """Lines whose shapes pass the test."""
    return f"(event IN (SELECT event FROM shapes WHERE {test}) AND shape IN (SELECT shape FROM shapes WHERE {test}))"


def _shape_is_of(kinds: Collection[type[Event]]) -> str:
    carrying = [_shape_has(kind.carried_key) for kind in kinds if kind.carried_key]
    return " OR ".join([named(kinds), *carrying])


def _shape_has(key: str) -> str:
    return f"""instr(keys, '"{key}"')"""


def _listed(words: Collection[str]) -> str:
    """The program's own words, never a user's."""
    return ", ".join(f"'{word}'" for word in words)


def _unindexed(test: Sql) -> Sql:
    return Sql(f"+({test.text})", test.values)


def _all_of(tests: list[Sql]) -> Sql:
    text = " AND ".join(f"({test.text})" for test in tests)
    return Sql(text, tuple(value for test in tests for value in test.values))
