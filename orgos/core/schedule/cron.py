"""Cron expressions and their instants. No other module uses croniter."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo

from orgos.files import times

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FORM = 'Write five fields (minute, hour, day, month, weekday), like "0 9 * * 1-5", or @daily.'
_FIELD_SIZES = (60, 24, 31, 12, 7)  # minute, hour, day, month, weekday
_MAX_LENGTH = 500
_RANDOM_OR_HASHED = r"(?i)\b[rh]\b"  # croniter's own additions, on which two machines would not agree
_LONGER_THAN_A_CLOCK_CHANGE = 4 * times.HOUR


def parse(text: str) -> str:
    """The expression in a form on which every cron agrees."""
    from croniter import croniter

    fields = _ALIASES.get(text.lower(), text[:_MAX_LENGTH]).split()
    if len(fields) != len(_FIELD_SIZES) or re.search(_RANDOM_OR_HASHED, text):
        raise ValueError(f"'{text[:80]}' is not a cron expression. {_FORM}")
    for field, size in zip(fields, _FIELD_SIZES, strict=True):
        if any(int(step) > size for step in re.findall(r"/(\d{1,9})", field)):
            raise ValueError(
                f"the step in '{field}' is longer than its field, and would not repeat as it reads. {_FORM}"
            )
    # croniter takes a range with equal ends to go all the way round.
    expression = re.sub(r"\b(\w+)-\1\b(/\d+)?", r"\1", " ".join(fields))
    if not croniter.is_valid(expression, strict=True):
        raise ValueError(f"'{text[:80]}' is not a cron expression, or names no real date. {_FORM}")
    return expression


def matches_either_day(expression: str) -> bool:
    """Whether both day fields are set, so that a day which matches either one counts."""
    _minute, _hour, day, _month, weekday = expression.split()
    return not day.startswith(("*", "?")) and not weekday.startswith(("*", "?"))


def needs_both_days(expression: str) -> bool:
    """Whether both day fields leave days out, and a day must match both, since one starts with * as `*/2` does."""
    _minute, _hour, day, _month, weekday = expression.split()
    return {day, weekday}.isdisjoint(("*", "?", "*/1")) and not matches_either_day(expression)


def after(expression: str, zone: tzinfo, instant: float) -> Iterator[float]:
    """The slots later than `instant`, in order."""
    return (slot for slot in _walk(expression, zone, instant, forward=True) if slot > instant)


def latest(expression: str, zone: tzinfo, instant: float) -> float:
    """The last slot at or before `instant`."""
    # Walking backward through a change of the clocks may not find what walking forward does.
    last = next(_walk(expression, zone, instant - _LONGER_THAN_A_CLOCK_CHANGE, forward=False))
    for slot in after(expression, zone, last):
        if slot > instant:
            break
        last = slot
    return last


def _walk(expression: str, zone: tzinfo, instant: float, *, forward: bool) -> Iterator[float]:
    from croniter import croniter

    minute, hour, *_ = expression.split()
    at_fixed_time = not minute.startswith("*") and not hour.startswith("*")
    # The "bug" is classic cron's rule: where a day field starts with *, a day must match both.
    walker = croniter(expression, datetime.fromtimestamp(int(instant), zone), implement_cron_bug=True)
    while True:
        moment = walker.get_next(datetime) if forward else walker.get_prev(datetime)
        slot = moment.timestamp()
        # When the clocks go back, a job at a fixed time runs once; croniter would run it twice.
        in_repeated_hour = datetime.fromtimestamp(slot, zone).fold
        if not (at_fixed_time and in_repeated_hour):
            yield slot
