"""A page's address, which holds all of its state: what is chosen, filtered and paged."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

from orgos.files.errors import Problem

T = TypeVar("T")
U = TypeVar("U")
_MAX_DIGITS = 9
_PROBLEMS_A_PAGE = 5


class Paged(NamedTuple, Generic[T]):
    """One page of a long list."""

    rows: Sequence[T]
    key: str  # under which the address has its number
    number: int
    pages: int
    total: int  # rows on all pages

    def with_rows(self, rows: Sequence[U]) -> "Paged[U]":
        return Paged(rows=rows, key=self.key, number=self.number, pages=self.pages, total=self.total)

    def map(self, change: Callable[[T], U]) -> "Paged[U]":
        return self.with_rows([change(row) for row in self.rows])


class Address:
    """The one that was asked for. Pages and templates call it `here`."""

    def __init__(self, path: str, query: Mapping[str, str]) -> None:
        self.path = path
        # Without the token, so that no link on the page carries it.
        self.query = {name: value for name, value in query.items() if value and name != "token"}

    def __getitem__(self, name: str) -> str:
        return self.query.get(name, "")

    def to(self, **changed: object) -> str:
        """This address with some of its query changed; None drops a name."""
        return link(self.path, **(self.query | changed))

    def paged(self, rows: Sequence[T], size: int, key: str = "page") -> Paged[T]:
        """A page that does not exist, as after the list has shrunk, is the nearest that does."""
        pages = max(1, math.ceil(len(rows) / size))
        wanted = int(self[key][:_MAX_DIGITS]) if self[key].isdecimal() else 1
        number = min(max(wanted, 1), pages)
        start = (number - 1) * size
        return Paged(rows=rows[start : start + size], key=key, number=number, pages=pages, total=len(rows))

    def paged_problems(self, problems: Iterable[Problem]) -> Paged[Problem]:
        """For the notice at the top of a page."""
        return self.paged(list(problems), _PROBLEMS_A_PAGE, key="unread")


def link(path: str, /, **query: object) -> str:
    """Empty values are left out."""
    encoded = urlencode({name: value for name, value in query.items() if value}, safe="/", errors="replace")
    return f"{path}?{encoded}" if encoded else path
