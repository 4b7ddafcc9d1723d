"""Which lines of the journal to read, said without SQL."""

from collections.abc import Collection, Mapping
from typing import NamedTuple


class Bookmark(NamedTuple):
    """A place in the journal. An event is past it by the journal's order, or by the clock, as a pulled one may be."""

    n: float
    at: float


class OneOf(NamedTuple):
    values: Collection[str]


class Beyond(NamedTuple):
    """The test that a list has some item other than these."""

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
    A list is tested with `Beyond`.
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
