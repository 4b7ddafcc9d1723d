"""The day, month or year that a query mentions, and how near a document's date is to it."""

import math
import re
from datetime import date, timedelta
from typing import NamedTuple

from orgos.features.knowledge.search.english import MONTHS

_FADE_DAYS = 10
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?!\d)"
_MONTH = rf"\b(?P<month>{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_NUMERIC_FORMS = (
    rf"(?<!\d){_YEAR}[-/.年](?P<month>\d\d?)(?:[-/.月]{_DAY}日?|月|(?!\d))",
    rf"(?<![\d$€£#.-])(?<![a-z]){_YEAR}(?![a-z])年?",
)
_NAMED_FORMS = (
    rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
    rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"{_MONTH},? (?:of )?{_YEAR}",
    rf"\b(?:in|of|during|last|this|early|mid|late)[ -]{_MONTH}",  # alone, May and March are verbs
)


class Period(NamedTuple):
    """A day, a month or a year. Without a year, it is that day or month of every year."""

    year: int | None
    month: int | None
    day: int | None

    def nearness(self, written: date) -> float:
        """1 inside the period, then fading: people write things down after they happen, not before."""
        years = (self.year,) if self.year else (written.year, written.year - 1)
        for first, last in filter(None, map(self._span, years)):
            if written >= first:
                if (late := (written - last).days) <= 0:
                    return 1.0
                return 0.85 * math.exp(-late / _FADE_DAYS) if late < 4 * _FADE_DAYS else 0.0
        return 0.0

    def spellings(self) -> list[str]:
        """The usual ways for a text to mention this period."""
        if not self.month:
            return [str(self.year)]
        name, year, day = MONTHS[self.month - 1], self.year or "", self.day or ""
        numeric = "-".join(f"{part:02}" for part in self if part)
        return [f"{day} {name} {year}", f"{name} {day} {year}", *([numeric] if year else [])]

    def _span(self, year: int) -> tuple[date, date] | None:
        try:
            first = date(year, self.month or 1, self.day or 1)
            if self.day:
                return first, first
            after = (first + timedelta(days=31 if self.month else 366)).replace(day=1)
        except (ValueError, OverflowError):
            return None
        return first, after - timedelta(days=1)


def find_period(query: str) -> tuple[Period, str] | None:
    """The period that a lower-case query names, with the words that name it."""
    # Compiling these patterns takes longer than most searches, so look for a reason first.
    named = _NAMED_FORMS if any(month[:3] in query for month in MONTHS) else ()
    numeric = _NUMERIC_FORMS if "19" in query or "20" in query else ()
    for form in (*numeric[:1], *named, *numeric[1:]):
        if match := re.search(form, query):
            year, month, day = (_number(match.groupdict().get(part)) for part in Period._fields)
            if (month is None or 1 <= month <= 12) and (day is None or 1 <= day <= 31):
                return Period(year, month, day), match[0]
    return None


def _number(text: str | None) -> int | None:
    if text is None:
        return None
    return int(text) if text.isdigit() else [month[:3] for month in MONTHS].index(text[:3]) + 1
