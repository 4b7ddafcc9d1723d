"""Which lines of the journal to read, said without SQL."""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from orgos.files.events import Event
from orgos.files.stored import Field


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
        tests.append(_of_field(_as_field(field), wanted))
    for value, keys in where.mentioning:
        tests.append(Sql(f"? IN ({', '.join(map(_extract, keys))})", (value,)))
    if where.nested_key:
        tests.append(Sql(_mentions_key(where.nested_key)))
    return _all_of(tests)


def for_topic(kinds: Collection[type[Event]], only_with: Collection[object]) -> str:
    """Lines of these kinds, less those that surely have none of the fields. With no fields, all of them."""
    named = _of_kinds(kinds, past=None).text
    if not only_with:
        return named
    tests = [_mentions_key(_as_field(field).key) for field in only_with]
    return f"{named} AND ({' OR '.join(tests)})"


def _as_field(field: object) -> Field:
    """mypy takes `RunEnded.role` for a string, so only this can check it."""
    assert isinstance(field, Field), "name a field on its event's class, as in RunEnded.role"
    return field


def _of_kinds(kinds: Collection[type[Event]], past: Bookmark | None) -> Sql:
    names = [f"'{kind.stored_name}'" for kind in kinds if kind.stored_name]
    tests = [f"event IN ({', '.join(names)})"] if names else []
    tests += [_mentions_key(kind.carried_key) for kind in kinds if kind.carried_key]
    named = f"({' OR '.join(tests)})" if tests else "(1)"
    if past is None:
        return Sql(named)
    # The name stands on both sides, so that each can use its own index.
    return Sql(f"({named} AND n > ?) OR ({named} AND at > ?)", (past.n, past.at))


def _of_field(field: Field, wanted: object) -> Sql:
    column = "id" if field.key == "id" else _extract(field.key)
    if isinstance(wanted, Not):
        test = _of_field(field, wanted.test)
        return Sql(f"({test.text}) IS NOT TRUE", test.values)
    if isinstance(wanted, Present):
        return Sql(f"{_mentions_key(field.key)} AND {column} IS NOT NULL")
    if isinstance(wanted, OneOf):
        # One parameter, since SQLite limits their number.
        return Sql(f"{column} IN (SELECT value FROM json_each(?))", (json.dumps(list(wanted.values)),))
    if wanted is None:
        return Sql(f"{column} IS NULL")
    return Sql(f"{column} = ?", (field.dump(wanted),))


def _mentions_key(key: str) -> str:
    """Far cheaper than parsing the line, and never wrongly false."""
    return f"""instr(line, '"{key}"')"""


def _extract(key: str) -> str:
    return f"json_extract(line, '$.{key}')"


def _all_of(tests: list[Sql]) -> Sql:
    text = " AND ".join(f"({test.text})" for test in tests)
    return Sql(text, tuple(value for test in tests for value in test.values))
