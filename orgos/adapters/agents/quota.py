"""Tell a provider's quota error from other failures, and find when the quota returns."""

import re
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from orgos.files import times

_SPENT = re.compile(
    r"usage limit|hit your [\w' -]{0,40}limit|(?<!disk )quota|credit balance|out of credits|billing error",
    re.IGNORECASE,
)
_THROTTLED = re.compile(r"rate.?limit|too many requests|(?<!line )\b429\b", re.IGNORECASE)
_TESTS = re.compile(r"\bFAIL(?:ED)?\b|::test|\btest_|\b[Aa]ssert|\b[Ee]xpected\b")
_REFUSAL = re.compile(
    r"(?:(?:api )?error:? )?(?:you(?:'ve|’ve| have)? (?:hit|exceeded) your [\w' -]{0,40}(?:limit|quota)"
    r"|claude (?:ai )?usage limit reached|(?:your )?credit balance is too low"
    r"|(?:anthropic|openai|litellm)[\w.]*\.RateLimitError\b|429 .*(?:rate_limit_error|insufficient_quota))",
    re.IGNORECASE,
)
_CLOCK = r"\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)"
_AT = re.compile(
    r"(?:try again at|regain access on|resets(?: at| on)?) "
    rf"(?:(?P<date>\d{{4}}-\d\d-\d\d|[a-z]{{3,9}} \d\d?(?:st|nd|rd|th)?(?:, \d{{4}})?)(?:,| at)? )?"
    rf"(?P<clock>{_CLOCK})(?: \(?(?P<zone>UTC|\w+(?:/[\w+-]+)+)\)?)?",
    re.IGNORECASE,
)
_STAMP = re.compile(r"\|(\d{10})\b|(?:at|on|until|resets) (\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)?)")
_IN = re.compile(
    r"(?:try again|retry|resets) (?:in|after) ~?((?:\d[\d.]* ?[a-z]+,? ?(?:and )?)+)", re.IGNORECASE
)


def refusal(printed: str) -> str:
    """The last line that a program printed, if it opens as a model provider's refusal does.

    The rest may be anything that the agent worked on, such as a test of some other service's rate limit.
    """
    last = printed.strip().rpartition("\n")[2].strip()[:1000]
    return last if _REFUSAL.match(last) else ""


def until(error: str, now: float, local: tzinfo) -> float | None:
    """When to try again, if `error` is about a quota. `local` is the zone in which the CLI prints times.

    Give it the CLI's own error, never the agent's words. With no time in it, the answer is an hour
    from now, or ten minutes for a rate limit.
    """
    spent = _SPENT.search(error)
    if not (spent or _THROTTLED.search(error)) or _TESTS.search(error):
        return None
    try:
        stated = _stated(error, now, local)
    except ValueError:
        stated = None
    if stated and stated > now:
        return stated
    return now + (times.HOUR if spent else 10 * times.MINUTE)


def _stated(error: str, now: float, local: tzinfo) -> float | None:
    if stamp := _STAMP.search(error):
        return float(stamp[1]) if stamp[1] else times.parse_time(stamp[2]).start(local)
    if wait := _IN.search(error):
        return now + times.parse_duration(wait[1].strip(", "))
    if not (at := _AT.search(error)):
        return None
    zone = ZoneInfo(times.parse_zone(at["zone"])) if at["zone"] else local
    today = datetime.fromtimestamp(now, zone)
    if not at["date"]:
        dates = [times.show(now + days * times.DAY, zone, "%Y-%m-%d") for days in (0, 1)]
    elif re.search(r"\d{4}", at["date"]):
        dates = [at["date"]]
    else:
        dates = [f"{at['date']}, {year}" for year in (today.year, today.year + 1)]
    # The time is printed without its seconds, so the quota is only surely back when that minute has passed.
    moments = (times.parse_time(f"{date} {at['clock']}").start(zone) + times.MINUTE for date in dates)
    return next((moment for moment in moments if moment > now), None)
