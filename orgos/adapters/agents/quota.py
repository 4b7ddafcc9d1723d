"""Tell a spent quota or a lapsed login from other failures, and find when the quota returns."""

import re
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from orgos.files import times

_WAIT_IF_SPENT = times.HOUR
_WAIT_IF_THROTTLED = 10 * times.MINUTE
WAIT_IF_LOGGED_OUT = times.HOUR
_LONGEST_WAIT = 62 * times.DAY
_LONGEST_REFUSAL = 1000  # characters

# A plan's limit is named for its period or its model. One on the context, or on turns, is no quota.
_PLAN_LIMIT = (
    r"(?:(?:\d+[- ]hour|hourly|daily|weekly|monthly|session|opus|sonnet|spend(?:ing)?) ){1,2}"
    r"(?:limit|cap) reached"
    r"|(?:you(?:'re|’re| are) )?out of (?:extra )?(?:usage|credits)|limit reached\W+resets"
)
# A quota that is used up, in a CLI's own error.
_SPENT = re.compile(
    rf"{_PLAN_LIMIT}|usage limit|hit your [\w' -]{{0,40}}limit|(?<!disk )quota|credit balance|billing error"
    r"|reached your (?:\w+ )?(?:hourly|daily|weekly|monthly) limit",
    re.IGNORECASE,
)
# Words that `_SPENT` would match, about a limit that no waiting lifts.
_OTHER_LIMIT = re.compile(
    r"(?:hit your )?\b(?:context(?: window| length)?|output|turns?) limit(?: reached)?", re.IGNORECASE
)
_LOGGED_OUT = re.compile(
    r"not logged in|please run /login|failed to authenticate|authentication (?:required|failed)"
    r"|(?:invalid|incorrect) (?:api[ -]|x-api-)key|no api key found"
    r"|(?:oauth|access|refresh|authentication) token (?:has |is |was )?"
    r"(?:expired|(?:been )?revoked|could not be refreshed)"
    r"|401 unauthorized|authentication_?error",
    re.IGNORECASE,
)
_THROTTLED = re.compile(r"rate.?limit|too many requests|(?<!line )\b429\b", re.IGNORECASE)
# A failing test may quote any of the above.
_TEST_OUTPUT = re.compile(r"\bFAIL(?:ED)?\b|::test|\btest_|\b[Aa]ssert|\b[Ee]xpected\b")
# Stricter than the above, since it is tried on what a program printed, and at the start of the line.
_REFUSAL = re.compile(
    r"(?:(?:api )?error:? )?(?:you(?:'ve|’ve| have)? (?:hit|exceeded) your [\w' -]{0,40}(?:limit|quota)"
    rf"|{_PLAN_LIMIT}|not logged in\W+please run /login|(?:anthropic|openai|litellm)[\w.]*\.AuthenticationError\b"
    r"|claude (?:ai )?usage limit reached|(?:your )?credit balance is too low"
    r"|(?:anthropic|openai|litellm)[\w.]*\.RateLimitError\b|429 .*(?:rate_limit_error|insufficient_quota))",
    re.IGNORECASE,
)

# Providers say when to come back in three ways: `_CLOCK_TIME`, `_TIMESTAMP` and `_WAIT`.
_CLOCK = r"\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# "resets Apr 9, 3pm (Asia/Shanghai)"
_CLOCK_TIME = re.compile(
    r"(?:try again|regain access|resets?)(?: at| on)? "
    rf"(?:(?P<day>today|tomorrow|{'|'.join(_WEEKDAYS)})[a-z]*(?:,| at)? ?)?"
    rf"(?:(?P<date>\d{{4}}-\d\d-\d\d|(?:{_MONTH} {_DAY}|{_DAY} {_MONTH})(?:,? \d{{4}})?)(?:,| at)? ?)?"
    rf"(?P<clock>{_CLOCK})?(?: ?\(?(?P<zone>UTC|\w+(?:/[\w+-]+)+)\)?)?",
    re.IGNORECASE,
)
# "limit reached|1775473200", or "until 2026-04-07T00:00:00Z"
_TIMESTAMP = re.compile(r"\|(\d{10})\b|(?:at|on|until|resets) (\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)?)")
# "try again in 2 days 3 hours"
_WAIT = re.compile(
    r"(?:try again|retry|resets?) (?:in|after) ~?((?:\d[\d.]* ?[a-z]+,? ?(?:and )?)+)", re.IGNORECASE
)


def find_refusal(printed: str) -> str:
    """The last line that a program printed, if it opens as a model provider's refusal does.

    The rest may be anything that the agent worked on, such as a test of some other service's rate limit.
    """
    last = printed.strip().rpartition("\n")[2].strip()[:_LONGEST_REFUSAL]
    return last if _REFUSAL.match(last) else ""


def is_logged_out(error: str) -> bool:
    """Give it the CLI's own error, never the agent's words."""
    return bool(_LOGGED_OUT.search(error)) and not _TEST_OUTPUT.search(error)


def returns_at(error: str, now: float, local: tzinfo) -> float | None:
    """When to try again, if `error` is about a quota. `local` is the zone in which the CLI prints times.

    Give it the CLI's own error, never the agent's words. With no time in it, the answer is an hour
    from now, or ten minutes for a rate limit.
    """
    spent = _SPENT.search(_OTHER_LIMIT.sub("", error))
    if not (spent or _THROTTLED.search(error)) or _TEST_OUTPUT.search(error):
        return None
    try:
        stated = _stated_time(error, now, local)
    except ValueError:
        stated = None
    if stated and stated > now:
        return stated
    return now + (_WAIT_IF_SPENT if spent else _WAIT_IF_THROTTLED)


def _stated_time(error: str, now: float, local: tzinfo) -> float | None:
    if stamp := _TIMESTAMP.search(error):
        seconds, iso = stamp.groups()
        return float(seconds) if seconds else times.parse_time(iso).start(local)
    if wait := _WAIT.search(error):
        return now + times.parse_duration(wait[1].strip(", "))
    for stated in _CLOCK_TIME.finditer(error):
        if stated["day"] or stated["date"] or stated["clock"]:
            return _next_occurrence(stated, now, local)
    return None


def _next_occurrence(stated: re.Match[str], now: float, local: tzinfo) -> float | None:
    """A time such as `3pm` or `Apr 9, 3:15pm (UTC)`, which may leave out its day or its year."""
    zone = ZoneInfo(times.parse_zone(stated["zone"])) if stated["zone"] else local
    # Where only a day is given, it is tried from that day's start, and then each hour.
    clock = stated["clock"] or "0:00"
    starts = (times.parse_time(f"{date} {clock}").start(zone) for date in _possible_dates(stated, now, zone))
    # The time is printed without its seconds, so the quota is only surely back when that minute has passed.
    moment = next((start + times.MINUTE for start in starts if start + times.MINUTE > now), None)
    # A date that has just passed is not next year's: no quota takes that long.
    return moment if moment and moment < now + _LONGEST_WAIT else None


def _possible_dates(stated: re.Match[str], now: float, zone: tzinfo) -> list[str]:
    """Nearest first."""
    today = datetime.fromtimestamp(now, zone).date()
    if stated["date"]:
        if re.search(r"\d{4}", stated["date"]):
            return [stated["date"]]
        return [f"{stated['date']}, {year}" for year in (today.year, today.year + 1)]
    day = (stated["day"] or "").casefold()
    if day in _WEEKDAYS:
        days_ahead = (_WEEKDAYS.index(day) - today.weekday()) % len(_WEEKDAYS)
        # With no hour, today's name means later today, and not next week.
        offsets = [days_ahead, days_ahead + len(_WEEKDAYS)] if stated["clock"] else [days_ahead]
    else:
        offsets = {"today": [0], "tomorrow": [1], "": [0, 1]}[day]
    return [str(today + timedelta(days=offset)) for offset in offsets]
