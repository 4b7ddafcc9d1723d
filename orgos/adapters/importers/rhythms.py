"""Other schedulers' timings as cron expressions. Each function raises ValueError for what has no exact one."""

import math
import re
from datetime import UTC, datetime
from typing import Any

from orgos.adapters.importers.bundle import map_of, names_of, text_of
from orgos.core.schedule import cron
from orgos.files import times


def expression(written: str, zone: str) -> dict[str, str]:
    """A job's `cron` and `timezone`. A sixth field, in front, is seconds."""
    fields = written.split()
    if len(fields) == 6 and not fields[0].isdigit():
        raise ValueError("runs more than once a minute.")
    five = " ".join(fields[1:] if len(fields) == 6 else fields)
    return {"cron": cron.parse(five), "timezone": times.parse_zone(zone) if zone else ""}


def interval(seconds: float, anchor: float = 0) -> dict[str, str]:
    at, minutes = datetime.fromtimestamp(anchor, UTC), seconds / 60
    if minutes in (1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30):
        written = f"{_steps(at.minute, int(minutes), 60)} * * * *"
    elif minutes / 60 in (1, 2, 3, 4, 6, 8, 12):
        written = f"{at.minute} {_steps(at.hour, int(minutes / 60), 24)} * * *"
    elif seconds in (times.DAY, 7 * times.DAY):
        written = f"{at.minute} {at.hour} * * {'*' if seconds == times.DAY else at.isoweekday() % 7}"
    else:
        raise ValueError(f"runs every {seconds:g} s, which no cron expression does. Write the job by hand.")
    return expression(written, "UTC")


def within(timing: dict[str, str], hours: Any) -> dict[str, str]:
    """Narrowed to the whole hours inside `{start, end, timezone}`."""
    if not hours:
        return timing
    fields = timing["cron"].split()
    start, end = (
        re.fullmatch(r"(\d\d?):(\d\d)", text_of(map_of(hours).get(key))) for key in ("start", "end")
    )
    if not (start and end):
        raise ValueError("has active hours that cannot be read.")
    if fields[1] != "*" and "/" not in fields[1]:
        raise ValueError("has both fixed and active hours. Write the job by hand.")
    opens, closes = (int(clock[1]) * 60 + int(clock[2]) for clock in (start, end))
    if closes <= opens:
        closes += 24 * 60
    span = range(math.ceil(opens / 60), closes // 60, int(fields[1].partition("/")[2] or 1))
    if not span:
        raise ValueError("is active for no whole hour. Write the job by hand.")
    fields[1] = ",".join(map(str, sorted(hour % 24 for hour in span)))
    zone = text_of(hours.get("timezone"))
    return expression(" ".join(fields), "" if zone in ("user", "local") else zone)


def recurrence(schedule: dict[str, Any]) -> dict[str, str]:
    """The older form of an Agent Companies task."""
    rule = map_of(schedule, "recurrence")
    start = re.match(r"\d+-\d+-(\d+)(?:[T ](\d+):(\d+))?", text_of(schedule.get("startsAt")))
    day, hour, minute = start.groups("0") if start else ("", "0", "0")
    hour, minute = (
        map_of(rule, "time").get(key, given) for key, given in (("hour", hour), ("minute", minute))
    )
    weekdays = ",".join(name[:3].casefold() for name in names_of(rule.get("weekdays")))
    days = ",".join(names_of(rule.get("monthDays"))) or day
    forms = {"hourly": "* * * *", "daily": f"{hour} * * {weekdays or '*'}"}
    forms |= {"weekly": f"{hour} * * {weekdays}"} if weekdays else {}
    forms |= {"monthly": f"{hour} {days} * *"} if days and not weekdays else {}
    form = forms.get(text_of(rule.get("frequency")).casefold())
    if (
        not form
        or text_of(rule.get("interval")) not in ("", "1")
        or {"until", "count", "months"} & rule.keys()
    ):
        raise ValueError("recurs in a way that no cron expression does. Write the job by hand.")
    return expression(f"{minute} {form}", text_of(schedule.get("timezone")))


def _steps(start: int, step: int, size: int) -> str:
    return "*" if step == 1 else f"{start % step}-{size - 1}/{step}" if start % step else f"*/{step}"
