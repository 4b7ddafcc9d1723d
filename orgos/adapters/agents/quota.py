"""Tell a provider's quota error from other failures, and find when the quota returns."""

import re
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from orgos.files import times

_WAIT_IF_SPENT = times.HOUR
_WAIT_IF_THROTTLED = 10 * times.MINUTE
_LONGEST_REFUSAL = 1000  # characters

_SPENT = re.compile(
    r"usage limit|hit your [\w' -]{0,40}limit|(?<!disk )quota|credit balance|out of credits|billing error",
    re.IGNORECASE,
)
_THROTTLED = re.compile(r"rate.?limit|too many requests|(?<!line )\b429\b", re.IGNORECASE)
_TEST_OUTPUT = re.compile(r"\bFAIL(?:ED)?\b|::test|\btest_|\b[Aa]ssert|\b[Ee]xpected\b")
_REFUSAL = re.compile(
    r"(?:(?:api )?error:? )?(?:you(?:'ve|’ve| have)? (?:hit|exceeded) your [\w' -]{0,40}(?:limit|quota)"
    r"|claude (?:ai )?usage limit reached|(?:your )?credit balance is too low"
    r"|(?:anthropic|openai|litellm)[\w.]*\.RateLimitError\b|429 .*(?:rate_limit_error|insufficient_quota))",
    re.IGNORECASE,
)
# The three ways in which providers say when to come back.
_CLOCK = r"\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)"
_CLOCK_TIME = re.compile(
    r"(?:try again at|regain access on|resets(?: at| on)?) "
    rf"(?:(?P<date>\d{{4}}-\d\d-\d\d|[a-z]{{3,9}} \d\d?(?:st|nd|rd|th)?(?:, \d{{4}})?)(?:,| at)? )?"
    rf"(?P<clock>{_CLOCK})(?: \(?(?P<zone>UTC|\w+(?:/[\w+-]+)+)\)?)?",
    re.IGNORECASE,
)
_TIMESTAMP = re.compile(r"\|(\d{10})\b|(?:at|on|until|resets) (\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)?)")
_WAIT = re.compile(
    r"(?:try again|retry|resets) (?:in|after) ~?((?:\d[\d.]* ?[a-z]+,? ?(?:and )?)+)", re.IGNORECASE
)


def find_refusal(printed: str) -> str:
    """The last line that a program printed, if it opens as a model provider's refusal does.

    The rest may be anything that the agent worked on, such as a test of some other service's rate limit.
    """
    last = printed.strip().rpartition("\n")[2].strip()[:_LONGEST_REFUSAL]
    return last if _REFUSAL.match(last) else ""


def returns_at(error: str, now: float, local: tzinfo) -> float | None:
    """When to try again, if `error` is about a quota. `local` is the zone in which the CLI prints times.

    Give it the CLI's own error, never the agent's words. With no time in it, the answer is an hour
    from now, or ten minutes for a rate limit.
    """
    spent = _SPENT.search(error)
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
    if clock_time := _CLOCK_TIME.search(error):
        return _next_occurrence(clock_time, now, local)
    return None


def _next_occurrence(stated: re.Match[str], now: float, local: tzinfo) -> float | None:
    """A time such as `3pm` or `Apr 9, 3:15pm (UTC)`, which may leave out its day or its year."""
    zone = ZoneInfo(times.parse_zone(stated["zone"])) if stated["zone"] else local
    if not stated["date"]:
        dates = [times.show(now + days * times.DAY, zone, "%Y-%m-%d") for days in (0, 1)]
    elif re.search(r"\d{4}", stated["date"]):
        dates = [stated["date"]]
    else:
        this_year = datetime.fromtimestamp(now, zone).year
        dates = [f"{stated['date']}, {year}" for year in (this_year, this_year + 1)]
    # The time is printed without its seconds, so the quota is only surely back when that minute has passed.
    moments = (times.parse_time(f"{date} {stated['clock']}").start(zone) + times.MINUTE for date in dates)
    return next((moment for moment in moments if moment > now), None)
