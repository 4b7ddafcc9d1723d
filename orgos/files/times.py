"""The one clock, and times and durations as people write them. Owns dateutil and tzlocal.

An instant is a float of seconds since the epoch, so all arithmetic is elapsed time.
"""

import os
import re
import time
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from orgos.files.errors import OrgosError

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_UNITS = {
    word: seconds
    for seconds, words in (
        (1, "s sec secs second seconds 秒"),
        (MINUTE, "m min mins minute minutes 分 分钟"),
        (HOUR, "h hr hrs hour hours 小时 个小时"),
        (DAY, "d day days 天"),
        (7 * DAY, "w wk wks week weeks 周"),
    )
    for word in words.split()
}
_LONGEST_DURATION = 100 * 365 * DAY
_FIRST_YEAR = 1971
_LAST_YEAR = 2200
_STORED_YEARS = range(1900, 9000)
_WIDEST_OFFSET = timedelta(hours=14)
_TIME_LENGTH = 200  # characters that are looked at
_DURATION_PART = r"(\d{1,9}(?:\.\d{1,9})?)\s*([^\W\d]+)(?:\s*(?:,|and\b))*\s*"  # a count and its unit
_ISO_DURATION = r"(?i)P([\d.]+[WD])*(T([\d.]+[HMS])+)?"
# At the end of a time: `Z`, `UTC`, `+08:00` or `(GMT-5)`.
_OFFSET = r"(?i)(?<=[\dm]) ?\(?(z|utc|gmt)? ?(?:([+-])(\d\d?):?([0-5]\d)?)?\)?$"
_EXAMPLE = "Write it like 2026-04-05 or 2026-04-05 09:00."


class When(NamedTuple):
    """A time as written. `wall` and `date` hold the clock reading as if in UTC, and await a zone."""

    kind: Literal["instant", "wall", "date", "duration", "never"]
    seconds: float = 0

    def start(self, zone: tzinfo, anchor: float = 0) -> float:
        """The instant meant, taking a bare date as its 00:00 and a duration from `anchor`."""
        if self.kind in ("wall", "date"):
            return datetime.fromtimestamp(self.seconds, UTC).replace(tzinfo=zone).timestamp()
        return anchor + self.seconds if self.kind == "duration" else self.seconds

    def end(self, zone: tzinfo, anchor: float = 0) -> float:
        """As `start`, for a deadline, where a bare date means the end of that day."""
        if self.kind == "date":
            return When("wall", self.seconds + DAY).start(zone)
        return self.start(zone, anchor)

    def back(self, zone: tzinfo, now: float) -> float:
        """As `start`, for a `--since`, where a duration counts back from now."""
        return now - self.seconds if self.kind == "duration" else self.start(zone)


def now(zone: tzinfo = UTC) -> float:
    """The present, or `ORGOS_NOW` where that is set."""
    fixed = os.environ.get("ORGOS_NOW")
    try:
        return parse_time(fixed).start(zone) if fixed else to_millisecond(time.time())
    except ValueError as error:
        raise OrgosError(f"ORGOS_NOW: {error}") from None


def to_millisecond(at: float) -> float:
    """As exact as the journal keeps a time."""
    return round(at, ndigits=3)


def local_zone_name() -> str:
    """This machine's zone, or UTC where it has no name. `local_zone_doubt` says whether that is wrong."""
    with suppress(ValueError):
        return parse_zone(os.environ.get("TZ", "").lstrip(":"))
    import logging

    import tzlocal

    # Otherwise each command would warn of a stale /etc/timezone.
    logging.getLogger("tzlocal").setLevel(logging.ERROR)
    with suppress(ValueError, KeyError, OSError):
        return parse_zone(tzlocal.get_localzone_name() or "")
    return "UTC"


def local_zone_doubt() -> str:
    """A sentence if this machine's clock disagrees with the zone that was found for it, or else ""."""
    name = local_zone_name()
    by_clock = datetime.now(UTC).astimezone()
    if by_clock.utcoffset() == by_clock.astimezone(ZoneInfo(name)).utcoffset():
        return ""
    return f"This machine's clock is at UTC{by_clock:%z}, but its zone has no known name, so {name} is used."


def parse_zone(text: str) -> str:
    if "/" in text or text.upper() in ("UTC", "GMT"):
        name = text.replace(" ", "_")
        for spelling in (name, name.title(), name.upper()):
            try:
                return ZoneInfo(spelling).key
            except (KeyError, ValueError, OSError):
                continue
    raise ValueError(
        f"'{text}' is not a time zone's name. Write one like Asia/Shanghai, Europe/Berlin or UTC."
    )


def parse_duration(text: str) -> float:
    plain = unicodedata.normalize("NFKC", text).strip()
    if re.fullmatch(r"[\d.]+", plain):
        raise ValueError(
            f"'{text}' has no unit. Write {plain}m for minutes, {plain}h for hours or {plain}d for days."
        )
    if re.fullmatch(_ISO_DURATION, plain):
        # ISO 8601: P1DT12H reads as 1d12h.
        plain = plain.lower().replace("p", "").replace("t", "")
    if re.fullmatch(r"[\d.]+ ?M", plain):
        raise ValueError(f"'{text}' could be minutes or months. Write 30m for minutes, or 30d for a month.")
    is_well_formed = re.fullmatch(f"(?:{_DURATION_PART}){{1,5}}", plain)
    parts = re.findall(_DURATION_PART, plain.lower()) if is_well_formed else []
    if not parts or any(unit not in _UNITS for _, unit in parts):
        raise ValueError(f"'{text}' is not a duration. Write it like 90m, 24h, 1d 12h or 2 weeks.")
    seconds = sum(float(count) * _UNITS[unit] for count, unit in parts)
    if seconds > _LONGEST_DURATION:
        raise ValueError(f"'{text}' is longer than a hundred years. Write a shorter duration.")
    return seconds


def parse_time(text: str) -> When:
    normalised = " ".join(unicodedata.normalize("NFKC", text[:_TIME_LENGTH]).split())
    plain, zone = _split_zone(normalised, text)
    if re.match(r"\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b", plain):
        raise ValueError(f"'{text}' could have the day or the month first. {_EXAMPLE}")
    try:
        moment, has_time = _parse_naive(plain)
        if not _FIRST_YEAR <= moment.year <= _LAST_YEAR:
            raise ValueError("year out of range")
    except (ValueError, ArithmeticError):
        raise ValueError(f"'{text}' is not a date that exists, or not in a known form. {_EXAMPLE}") from None
    if zone:
        return When("instant", moment.replace(tzinfo=zone).timestamp())
    return When("wall" if has_time else "date", moment.replace(tzinfo=UTC).timestamp())


def parse_deadline(text: str) -> When:
    """A duration or a time."""
    has_date = re.search(r"\d{4}\D|\D\d{4}$|\d[-/.]\d+[-/.]\d", text)
    if has_date and not _counts_units(text):
        return parse_time(text)
    return When("duration", parse_duration(text))


def _counts_units(text: str) -> bool:
    """Whether it has the shape of a duration, in which four digits are no year: `1440m`, `1000h 30m`."""
    plain = unicodedata.normalize("NFKC", text).strip().lower()
    if re.fullmatch(_ISO_DURATION, plain):
        return True
    if not re.fullmatch(f"(?:{_DURATION_PART}){{1,5}}", plain):
        return False
    units = [unit for _, unit in re.findall(_DURATION_PART, plain)]
    return len(units) == 1 or units[0] in _UNITS  # `2026年4月5日` has that shape too


def parse_expiry(text: str) -> When:
    return When("never") if text.lower() == "never" else parse_deadline(text)


def _split_zone(plain: str, text: str) -> tuple[str, tzinfo | None]:
    """`plain` without its zone, and the zone. Errors quote `text`, which is what was typed."""
    # dateutil would read UTC+8 as -08:00, and CST as whatever this machine means by it.
    if named := re.search(r" \(?([A-Za-z_]+(?:/[\w+-]+)+)\)?$", plain):
        return plain[: named.start()], ZoneInfo(parse_zone(named[1]))
    if offset := re.search(_OFFSET, plain):
        utc, sign, hours, minutes = offset.groups()
        before = plain[: offset.start()]
        # Only after a time of day is `-05` an offset. After `2026-04` it is the day.
        if utc or (sign and re.search(r"(?i):|\d ?[ap]m", before)):
            delta = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
            if delta > _WIDEST_OFFSET:
                raise ValueError(f"'{text}' has an offset that no place uses. Write one like +08:00.")
            return before, timezone(-delta if sign == "-" else delta)
    # Such as CST or CEST, but no month or weekday that ends in a t.
    if short := re.search(r"(?i)[\dm] \(?((?!sept|oct|sat|august)[a-z]{1,3}t|msk)\)?$", plain):
        raise ValueError(
            f"'{short[1]}' in '{text}' is an abbreviation, and places share those. "
            "Write an offset (+08:00) or a zone (Asia/Shanghai), or nothing for the company's zone."
        )
    return plain, None


def _parse_naive(plain: str) -> tuple[datetime, bool]:
    """The naive time in `plain`, and whether it gave a time of day."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?", plain):
        return datetime.fromisoformat(plain), ":" in plain
    from dateutil import parser

    # Year first with any separators, and Chinese dates and hours, become forms that dateutil knows.
    plain = re.sub(r"^(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?: ?[日号]|T)?", r"\1-\2-\3 ", plain)
    plain = re.sub(r"(\d)[点时](?:(\d\d)分?)?", lambda hour: hour[1] + ":" + (hour[2] or "00"), plain)
    plain = re.sub(r"(上午|下午) ?(.+)", lambda half: half[2] + ("am" if half[1] == "上午" else "pm"), plain)
    has_month = re.match(r"\d{4}-\d\d?-\d\d? ", plain) or re.search("(?i)[a-z]{3}", plain)
    has_year = re.search(r"\b\d{4}\b", plain)
    has_dotted_time = re.search(r"\d\.\d\d(?!\d)", plain)  # dateutil would misread 9.30
    if not has_month or not has_year or has_dotted_time:
        raise ValueError(plain)
    # dateutil fills what is missing from its default, so two defaults show what was really given.
    defaults = (datetime.fromisoformat("2001-01-01T00:00"), datetime.fromisoformat("2002-03-03T01:00"))
    first, second = (parser.parse(plain, default=default, tzinfos=_no_zone) for default in defaults)
    if first.date() != second.date():
        raise ValueError(plain)
    return first, first.hour == second.hour


def _no_zone(name: str | None, offset: int | None) -> None:
    """Refuse any zone that dateutil finds, since `_split_zone` has taken off all that can be trusted."""
    if name or offset is not None:
        raise ValueError(name)


def iso(at: float, zone: tzinfo = UTC) -> str:
    moment = datetime.fromtimestamp(at, zone)
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")


def from_iso(text: str) -> float:
    """Read a time that orgos itself wrote."""
    moment = datetime.fromisoformat(text)
    if moment.year not in _STORED_YEARS:
        raise ValueError(text)  # at the ends of the calendar it could not be shown in every zone
    return moment.timestamp()


def show(at: float, zone: tzinfo, form: str = "%a %d %b %H:%M") -> str:
    return datetime.fromtimestamp(at, zone).strftime(form)


def span(seconds: float) -> str:
    """A length of time for a reader, in whole units: 45m, 30h, 3d."""
    seconds = max(seconds, 0)  # an age is negative where the clock has been set back
    if seconds < MINUTE:
        return f"{seconds:.0f}s"
    if seconds < HOUR:
        return f"{int(seconds // MINUTE)}m"
    if seconds < 2 * DAY:
        return f"{int(seconds // HOUR)}h"
    return f"{int(seconds // DAY)}d"
