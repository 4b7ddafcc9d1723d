"""What every page shares: its address, paging, and the way from a template's values to HTML."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

import jinja2

from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.errors import Problem
from orgos.web import markdown

T = TypeVar("T")
U = TypeVar("U")
Values = dict[str, Any]


class Paged(NamedTuple, Generic[T]):
    rows: Sequence[T]
    key: str  # in the address
    number: int
    pages: int
    total: int

    def map(self, change: Callable[[T], U]) -> "Paged[U]":
        return Paged([change(row) for row in self.rows], *self[1:])


class Address:
    """A page's path and query."""

    def __init__(self, path: str, query: Mapping[str, str]) -> None:
        self.path = path
        self.query = {name: value for name, value in query.items() if value and name != "token"}

    def __getitem__(self, name: str) -> str:
        return self.query.get(name, "")

    def to(self, **changed: object) -> str:
        """This address with some of its query changed; None drops a name."""
        return link(self.path, **(self.query | changed))

    def paged(self, rows: Sequence[T], size: int, key: str = "page") -> Paged[T]:
        """A page that does not exist, as after the list has shrunk, is the nearest that does."""
        pages = max(1, -(-len(rows) // size))
        wanted = int(self[key][:9]) if self[key].isdecimal() else 1
        number = min(max(wanted, 1), pages)
        return Paged(rows[(number - 1) * size : number * size], key, number, pages, len(rows))


def link(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value}, safe="/", errors="replace")
    return f"{path}?{given}" if given else path


def frame(snap: Snapshot) -> Values:
    """What each page needs of its snapshot. It is rendered later, when the company's lock is free again."""
    now, zone = snap.now, snap.zone
    today = datetime.fromtimestamp(now, zone).date()

    def when(at: float) -> str:
        day = datetime.fromtimestamp(at, zone).date()
        near = "" if day == today else "%a " if abs((day - today).days) < 6 else "%d %b "
        return times.show(at, zone, f"{near}{'%H:%M' if day.year == today.year or near == '%a ' else '%Y'}")

    return {
        "company": snap.name,
        "now": now,
        "clock": times.show(now, zone, "%a %d %b, %H:%M %Z"),
        "when": when,
        "markdown": lambda source, path="": markdown.render(source, snap.root, path),
    }


def job_faults(snap: Snapshot) -> list[Problem]:
    """Why jobs that are written do not run, so that no page takes them for absent."""
    problems = (*snap.settings_file.problems, *jobs.problems(snap))
    return [problem for problem in problems if problem.severity == "error"]


def _untitled(body: str, title: str) -> str:
    """A body without the first line that its title was taken from."""
    first, _, rest = body.partition("\n")
    return rest.strip() if first.strip("# ") == title else body


def render(template: str, values: Values) -> bytes:
    return _environment().get_template(f"{template}.html").render(values).encode(errors="replace")


def _short(number: float | None) -> str:
    """1,234,567 as 1.2M."""
    if number is None:
        return "–"
    size, unit = next(
        pair for pair in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (0, "")) if abs(number) >= pair[0]
    )
    scaled = number / (size or 1)
    return f"{scaled:.{1 if abs(scaled) < 10 else 0}f}".removesuffix(".0") + unit


def _dollars(amount: float | None) -> str:
    return "–" if amount is None else f"${amount:,.{2 if amount < 100 else 0}f}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(link=link, count=text.count)
    environment.filters.update(span=times.span, short=_short, dollars=_dollars, untitled=_untitled)
    environment.filters["line"] = partial(text.one_line, limit=300)
    return environment
