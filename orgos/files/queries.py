"""Which lines of the journal to read, said without SQL."""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from orgos.files.events import Event
from orgos.files.journal_rows import subject_key
from orgos.files.renames import renamable
from orgos.files.stored import Field

_LINE = "coalesce(unwritten, read_line(file, start, size))"  # costs a read, so other tests should come first


class Bookmark(NamedTuple):
    """A place in the journal. An event is past it by the journal's order, or by the clock, as a pulled one may be."""

    n: float
    at: float


class OneOf(NamedTuple):
    values: Collection[str]


class Not(NamedTuple):
    test: object


class Present:
    """The test that a field has any value at all."""


PRESENT = Present()


class Mention(NamedTuple):
    """The test that one of these keys has the value."""

    value: str
    keys: Collection[str]
    is_actor: bool = False  # then its earlier ids count too


class Where(NamedTuple):
    """Tests that must all hold. For example: `Where({RunEnded.role: "cto"}, since=midnight)`.

    A field is tested for a value, `OneOf` some, `PRESENT`, None (absent), or `Not` one of these.
    """

    fields: Mapping[object, object] = {}
    since: float | None = None  # at this time or later
    later_than: float | None = None
    until: float | None = None  # at this time or earlier
    after_n: float | None = None
    before_n: float | None = None
    past: Bookmark | None = None
    mentioning: Collection[Mention] = ()
    nested_key: str = ""  # a key that the line has at any depth, as in a run's data

    @property
    def has_lower_bound(self) -> bool:
        """Whether it leaves out all that is older than some time."""
        return self.since is not None or self.later_than is not None or self.past is not None


class Sql(NamedTuple):
    """A condition on the index's table of events."""

    text: str
    values: tuple[object, ...] = ()


def condition(kinds: Collection[type[Event]], where: Where) -> Sql:
    """With no kinds, lines of every name."""
    tests = [_of_kinds(kinds, where.past)]
    # A `+` keeps SQLite off the index on `n` where the times narrow the search far more.
    timed = where.has_lower_bound
    n = "+n" if timed else "n"
    # And off the index on `at` where there is only an upper bound, which leaves out next to nothing.
    at = "at" if timed else "+at"
    bounds = {
        "at >= ?": where.since,
        "at > ?": where.later_than,
        f"{at} <= ?": where.until,
        f"{n} > ?": where.after_n,
        f"{n} < ?": where.before_n,
    }
    tests += [Sql(test, (bound,)) for test, bound in bounds.items() if bound is not None]
    for field, wanted in where.fields.items():
        tests.append(_of_field(_as_field(field), wanted, kinds))
    tests += map(_of_mention, where.mentioning)
    if where.nested_key:
        tests.append(Sql(f"""instr({_LINE}, '"{where.nested_key}"')"""))
    return _all_of(tests)


def for_topic(kinds: Collection[type[Event]], only_with: Collection[object]) -> str:
    """Lines of these kinds, less those that have none of the fields. With no fields, all of them."""
    if not only_with:
        return _of_kinds(kinds, past=None).text
    has_field = " OR ".join(_shape_has(_as_field(field).key) for field in only_with)
    return _of_shapes(f"({_shape_is_of(kinds)}) AND ({has_field})")


def named(kinds: Collection[type[Event]]) -> str:
    """Lines with the names of these kinds."""
    names = ", ".join(f"'{kind.stored_name}'" for kind in kinds if kind.stored_name)
    return f"event IN ({names})"


def _as_field(field: object) -> Field:
    """mypy takes `RunEnded.role` for a string, so only this can check it."""
    assert isinstance(field, Field), "name a field on its event's class, as in RunEnded.role"
    return field


def _of_kinds(kinds: Collection[type[Event]], past: Bookmark | None) -> Sql:
    # Every index starts with the name, so even a search for lines of any name lists them.
    if not kinds:
        test = "event IN (SELECT event FROM shapes)"
    elif any(kind.carried_key for kind in kinds):
        test = _of_shapes(_shape_is_of(kinds))
    else:
        test = named(kinds)
    if past is None:
        return Sql(test)
    # The name stands on both sides, so that each can use its own index.
    return Sql(f"({test} AND n > ?) OR ({test} AND at > ?)", (past.n, past.at))


def _of_field(field: Field, wanted: object, kinds: Collection[type[Event]]) -> Sql:
    is_subject = kinds and all(subject_key(kind.stored_name) == field.key for kind in kinds)
    mark = renamable(field.hint)
    if is_subject and not mark and isinstance(wanted, str) and field.dump(wanted) == wanted:
        return Sql("subject = ?", (wanted,))
    column = "id" if field.key == "id" else _extract(field.key)
    if mark:
        column = f"renamed({column}, '{mark.pattern}')"
    if isinstance(wanted, Not):
        test = _of_field(field, wanted.test, kinds)
        return Sql(f"({test.text}) IS NOT TRUE", test.values)
    if isinstance(wanted, Present):
        return Sql(f"{column} IS NOT NULL")
    if isinstance(wanted, OneOf):
        # One parameter, since SQLite limits their number.
        return Sql(f"{column} IN (SELECT value FROM json_each(?))", (json.dumps(list(wanted.values)),))
    if wanted is None:
        return Sql(f"{column} IS NULL")
    return Sql(f"{column} = ?", (field.dump(wanted),))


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


def _all_of(tests: list[Sql]) -> Sql:
    text = " AND ".join(f"({test.text})" for test in tests)
    return Sql(text, tuple(value for test in tests for value in test.values))
