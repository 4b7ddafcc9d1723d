"""From a page's values to HTML. Owns Jinja for the dashboard."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.web import forms, health, markdown
from orgos.web.address import Address, link
from orgos.web.showable import Showable

_DAYS_NAMED_BY_WEEKDAY = 3  # each way, so that no weekday stands for two days
LINE_LENGTH = 300
_UNKNOWN = "–"
_UNITS = ((1e9, "B"), (1e6, "M"), (1e3, "k"))
_DECIMAL_SHOWN_BELOW = 10
_CENTS_SHOWN_BELOW = 100


class Frame:
    """What every page needs of its snapshot. The page is rendered later, when the company's lock is free again."""

    def __init__(self, snap: Snapshot) -> None:
        self.company_name = snap.name
        self.now = snap.now
        self._zone = snap.zone
        self.files = Showable(snap.root, snap.vaults.values())
        self.today = datetime.fromtimestamp(snap.now, snap.zone).date()
        self.health = health.read(snap)

    def file_link(self, path: str) -> str:
        """The address of a file's page, or "" if it cannot be shown."""
        shown = self.files.true_path(path) if path else None
        return link("/file", path=shown) if shown else ""

    def clock(self) -> str:
        return times.show(self.now, self._zone, "%a %d %b, %H:%M %Z")

    def when(self, at: float) -> str:
        """A time, in no more detail than its distance from today needs."""
        day = datetime.fromtimestamp(at, self._zone).date()
        if day == self.today:
            form = "%H:%M"
        elif abs((day - self.today).days) <= _DAYS_NAMED_BY_WEEKDAY:
            form = "%a %H:%M"
        elif day.year == self.today.year:
            form = "%d %b %H:%M"
        else:
            form = "%d %b %Y"
        return times.show(at, self._zone, form)

    def markdown(self, source: str, path: str = "") -> Markup:
        return markdown.render(source, self.files, path)


class Page(NamedTuple):
    template: str
    frame: Frame
    values: Mapping[str, object]  # the template's own variables
    changes_unwatched: bool = False  # then an open page is drawn anew each time that it asks


def render_page(page: Page, here: Address, version: str) -> bytes:
    frame = page.frame
    shared = {
        "here": here,
        "version": "" if page.changes_unwatched else version,
        "company": frame.company_name,
        "now": frame.now,
        "clock": frame.clock(),
        "health": frame.health,
        "file_link": frame.file_link,
        "when": frame.when,
        "markdown": frame.markdown,
    }
    return _render(page.template, {**shared, **page.values})


def render_error(company_name: str, message: str, here: Address, version: str) -> bytes:
    """It needs no snapshot, which may be what failed."""
    values = {"here": here, "version": version, "company": company_name, "clock": "", "message": message}
    return _render("error.html", {**values, "health": None})


def render_locked() -> bytes:
    """For a browser that does not have the token."""
    return _render("locked.html", {})


def compile_templates() -> None:
    environment = _environment()
    for name in environment.list_templates(extensions=["html"]):
        environment.get_template(name)


def _render(template: str, values: Mapping[str, object]) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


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
    environment.filters.update(
        span=times.span,
        fingerprint=forms.fingerprint,
        short=_short_number,
        dollars=_dollars,
        untitled=_without_title,
        line=partial(text.one_line, limit=LINE_LENGTH),
    )
    return environment


def _without_title(body: str, title: str) -> str:
    """A body without the first line that its title was taken from."""
    first_line, _, rest = body.partition("\n")
    return rest.strip() if first_line.strip("# ") == title else body


def _short_number(number: float | None) -> str:
    """1,234,567 as 1.2M."""
    if number is None:
        return _UNKNOWN
    size, unit = next(((size, unit) for size, unit in _UNITS if abs(number) >= size), (1, ""))
    scaled = number / size
    decimals = 1 if abs(scaled) < _DECIMAL_SHOWN_BELOW else 0
    return f"{scaled:.{decimals}f}".removesuffix(".0") + unit


def _dollars(amount: float | None) -> str:
    if amount is None:
        return _UNKNOWN
    return f"${amount:,.2f}" if amount < _CENTS_SHOWN_BELOW else f"${amount:,.0f}"
