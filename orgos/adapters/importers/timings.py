"""Other schedulers' timings as cron expressions. Each function raises ValueError for what has no exact one."""

import math
import re
from datetime import UTC, datetime
from typing import NamedTuple

from orgos.adapters.importers.foreign import Object, as_names, as_object, as_text
from orgos.core.schedule import cron
from orgos.files import times

_MINUTES_AN_HOUR = 60
_HOURS_A_DAY = 24
_DAYS_A_WEEK = 7
_FIELDS_WITH_SECONDS = 6
# A cron step starts afresh every hour or day, so only one that divides it keeps an even interval.
_EVEN_MINUTE_STEPS = (1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30)
_EVEN_HOUR_STEPS = (1, 2, 3, 4, 6, 8, 12)


class Timing(NamedTuple):
    cron: str
    timezone: str = ""  # by default the company's


def from_cron(expression: str, zone: str) -> Timing:
    """A sixth field, in front, is seconds."""
    fields = expression.split()
    if len(fields) == _FIELDS_WITH_SECONDS:
        seconds, *fields = fields
        if not seconds.isdigit():
            raise ValueError("runs more than once a minute.")
    return Timing(cron=cron.parse(" ".join(fields)), timezone=times.parse_zone(zone) if zone else "")


def from_interval(seconds: float, anchor: float = 0) -> Timing:
    """`anchor` is any instant at which it runs."""
    at = datetime.fromtimestamp(anchor, UTC)
    minutes = seconds / times.MINUTE
    hours = minutes / _MINUTES_AN_HOUR
    if minutes in _EVEN_MINUTE_STEPS:
        expression = f"{_step_field(at.minute, int(minutes), size=_MINUTES_AN_HOUR)} * * * *"
    elif hours in _EVEN_HOUR_STEPS:
        expression = f"{at.minute} {_step_field(at.hour, int(hours), size=_HOURS_A_DAY)} * * *"
    elif seconds == times.DAY:
        expression = f"{at.minute} {at.hour} * * *"
    elif seconds == _DAYS_A_WEEK * times.DAY:
        expression = f"{at.minute} {at.hour} * * {at.isoweekday() % _DAYS_A_WEEK}"
    else:
        raise ValueError(f"runs every {seconds:g} s, which no cron expression does. Write the job by hand.")
    return from_cron(expression, "UTC")


def _step_field(start: int, step: int, size: int) -> str:
    """The cron field for every `step` of `size` values, one of which is `start`."""
    if step == 1:
        return "*"
    first = start % step
    return f"{first}-{size - 1}/{step}" if first else f"*/{step}"


def within_active_hours(timing: Timing, active_hours: object) -> Timing:
    """Narrow a timing to the whole hours inside `{start, end, timezone}`."""
    if not active_hours:
        return timing
    window = as_object(active_hours)
    opens = _minute_of_day(window.get("start"))
    closes = _minute_of_day(window.get("end"))
    fields = timing.cron.split()
    hour_field = fields[1]
    if hour_field != "*" and "/" not in hour_field:
        raise ValueError("has both fixed and active hours. Write the job by hand.")
    if closes <= opens:  # the window spans midnight
        closes += _HOURS_A_DAY * _MINUTES_AN_HOUR
    step = int(hour_field.partition("/")[2] or 1)
    hours = range(math.ceil(opens / _MINUTES_AN_HOUR), closes // _MINUTES_AN_HOUR, step)
    if not hours:
        raise ValueError("is active for no whole hour. Write the job by hand.")
    fields[1] = ",".join(map(str, sorted(hour % _HOURS_A_DAY for hour in hours)))
    zone = as_text(window.get("timezone"))
    return from_cron(" ".join(fields), "" if zone in ("user", "local") else zone)


def _minute_of_day(clock: object) -> int:
    match = re.fullmatch(r"(\d\d?):(\d\d)", as_text(clock))
    if not match:
        raise ValueError("has active hours that cannot be read.")
    return int(match[1]) * _MINUTES_AN_HOUR + int(match[2])


def from_recurrence(schedule: Object) -> Timing:
    """The older form of an Agent Companies task."""
    rule = as_object(schedule, "recurrence")
    expression = _recurrence_cron(rule, starts_at=as_text(schedule.get("startsAt")))
    skips_periods = as_text(rule.get("interval")) not in ("", "1")
    is_bounded = any(key in rule for key in ("until", "count", "months"))
    if not expression or skips_periods or is_bounded:
        raise ValueError("recurs in a way that no cron expression does. Write the job by hand.")
    return from_cron(expression, as_text(schedule.get("timezone")))


def _recurrence_cron(rule: Object, starts_at: str) -> str | None:
    """What the rule leaves unsaid is as at its start."""
    start = re.match(r"\d+-\d+-(\d+)(?:[T ](\d+):(\d+))?", starts_at)
    start_day, start_hour, start_minute = start.groups("0") if start else ("", "0", "0")
    hour = as_object(rule, "time").get("hour", start_hour)
    minute = as_object(rule, "time").get("minute", start_minute)
    weekdays = ",".join(name[:3].casefold() for name in as_names(rule.get("weekdays")))
    days = ",".join(as_names(rule.get("monthDays"))) or start_day
    frequency = as_text(rule.get("frequency")).casefold()
    if frequency == "hourly":
        return f"{minute} * * * *"
    if frequency in ("daily", "weekly") and weekdays:
        return f"{minute} {hour} * * {weekdays}"
    if frequency == "daily":
        return f"{minute} {hour} * * *"
    if frequency == "monthly" and days and not weekdays:
        return f"{minute} {hour} {days} * *"
    return None
