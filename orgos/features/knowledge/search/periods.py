"""The day, month or year that a query mentions, and how near a document's date is to it."""

import math
import re
from datetime import date, timedelta
from typing import NamedTuple

from orgos.features.knowledge.search.english import MONTHS

_JUST_AFTER = 0.85  # the nearness from which a date after the period fades
_FADE_DAYS = 10
_FADED_DAYS = 4 * _FADE_DAYS
_LONGEST_MONTH = 31
_LONGEST_YEAR = 366
_SHORT_MONTHS = [month[:3] for month in MONTHS]

_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?!\d)"
_MONTH = rf"\b(?P<month>{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_NUMERIC_DATE = rf"(?<!\d){_YEAR}[-/.年](?P<month>\d\d?)(?:[-/.月]{_DAY}日?|月|(?!\d))"
_LONE_YEAR = rf"(?<![\d$€£#.-])(?<![a-z]){_YEAR}(?![a-z])年?"  # not a price, or a piece of a code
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
        # A note of January may be about last December.
        years = (self.year,) if self.year else (written.year, written.year - 1)
        for first, last in filter(None, map(self._span, years)):
            if written >= first:
                return _fade(days_late=(written - last).days)
        return 0.0

    def spellings(self) -> list[str]:
        """The usual ways for a text to mention this period."""
        if not self.month:
            return [str(self.year)]
        month = MONTHS[self.month - 1]
        year = self.year or ""
        day = self.day or ""
        spellings = [f"{day} {month} {year}", f"{month} {day} {year}"]
        if year:
            spellings.append("-".join(f"{number:02}" for number in self if number))
        return spellings

    def _span(self, year: int) -> tuple[date, date] | None:
        """Its first and last day in that year, or None if that year has no such day."""
        try:
            first = date(year, self.month or 1, self.day or 1)
            if self.day:
                return first, first
            longest = _LONGEST_MONTH if self.month else _LONGEST_YEAR
            # This lands a few days at most into the next period, whatever this one's length.
            next_first = (first + timedelta(days=longest)).replace(day=1)
        except (ValueError, OverflowError):
            return None
        return first, next_first - timedelta(days=1)


def find_period(query: str) -> tuple[Period, str] | None:
    """The period that a lower-case query names, with the words that name it."""
    for form in _likely_forms(query):
        if match := re.search(form, query):
            named = match.groupdict()
            period = Period(
                year=_number(named.get("year")),
                month=_number(named.get("month")),
                day=_number(named.get("day")),
            )
            if _is_within(period.month, len(MONTHS)) and _is_within(period.day, _LONGEST_MONTH):
                return period, match[0]
    return None


def _likely_forms(query: str) -> list[str]:
    """The patterns worth trying, the most exact first. Compiling them all takes longer than most searches."""
    forms: list[str] = []
    if any(month in query for month in _SHORT_MONTHS):
        forms += _NAMED_FORMS
    if "19" in query or "20" in query:
        forms = [_NUMERIC_DATE, *forms, _LONE_YEAR]
    return forms


def _number(written: str | None) -> int | None:
    """Digits, or a month's name."""
    if written is None:
        return None
    if written.isdigit():
        return int(written)
    return _SHORT_MONTHS.index(written[:3]) + 1


def _is_within(number: int | None, highest: int) -> bool:
    return number is None or 1 <= number <= highest


def _fade(days_late: int) -> float:
    if days_late <= 0:
        return 1.0
    if days_late >= _FADED_DAYS:
        return 0.0
    return _JUST_AFTER * math.exp(-days_late / _FADE_DAYS)
