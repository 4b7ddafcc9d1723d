"""Cron expressions and their instants. Owns croniter."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo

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


def parse(text: str) -> str:
    """The expression in a form on which every cron agrees."""
    from croniter import croniter

    fields = _ALIASES.get(text.lower(), text[:500]).split()
    if len(fields) != 5 or re.search(r"(?i)\b[rh]\b", text):
        raise ValueError(f"'{text[:80]}' is not a cron expression. {_FORM}")
    for field, size in zip(fields, (60, 24, 31, 12, 7), strict=True):
        if any(int(step) > size for step in re.findall(r"/(\d{1,9})", field)):
            raise ValueError(
                f"the step in '{field}' is longer than its field, and would not repeat as it reads. {_FORM}"
            )
    # croniter takes a range with equal ends to go all the way round.
    expression = re.sub(r"\b(\w+)-\1\b(/\d+)?", r"\1", " ".join(fields))
    if not croniter.is_valid(expression, strict=True):
        raise ValueError(f"'{text[:80]}' is not a cron expression, or names no real date. {_FORM}")
    return expression


def either_day(expression: str) -> bool:
    """Whether both day fields are set, so that a day which matches either one counts."""
    fields = expression.split()
    return not fields[2].startswith(("*", "?")) and not fields[4].startswith(("*", "?"))


def after(expression: str, zone: tzinfo, instant: float) -> Iterator[float]:
    """The slots later than `instant`, in order."""
    return _walk(expression, zone, instant, forward=True)


def latest(expression: str, zone: tzinfo, instant: float) -> float:
    """The last slot at or before `instant`."""
    near = next(_walk(expression, zone, instant - 4 * 3600, forward=False))
    # Walking backward through a change of the clocks may not find what walking forward does.
    for slot in after(expression, zone, near):
        if slot > instant:
            break
        near = slot
    return near


def _walk(expression: str, zone: tzinfo, instant: float, *, forward: bool) -> Iterator[float]:
    from croniter import croniter

    fixed = not any(field.startswith("*") for field in expression.split()[:2])
    walker = croniter(expression, datetime.fromtimestamp(int(instant), zone), implement_cron_bug=True)
    while True:
        moment = walker.get_next(datetime) if forward else walker.get_prev(datetime)
        repeated = datetime.fromtimestamp(moment.timestamp(), zone).fold
        # When the clocks go back, a job at a fixed time runs once; croniter would run it twice.
        if not (fixed and repeated) and (moment.timestamp() > instant or not forward):
            yield moment.timestamp()
