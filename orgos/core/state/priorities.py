"""The four priorities, and their other names."""

from orgos.files.errors import unknown
from orgos.files.times import DAY, HOUR

PRIORITIES = ("critical", "high", "normal", "low")
RANK = {priority: rank for rank, priority in enumerate(PRIORITIES)}  # the lower, the more urgent
SLA = {"critical": 4 * HOUR, "high": DAY, "normal": 3 * DAY, "low": 7 * DAY}
_OTHER_NAMES = {
    "urgent": "critical",
    "medium": "normal",
    "p0": "critical",
    "p1": "high",
    "p2": "normal",
    "p3": "low",
}


def parse_priority(text: str) -> str:
    word = _OTHER_NAMES.get(text.casefold(), text.casefold())
    if word not in RANK:
        raise ValueError(unknown("priority", text, PRIORITIES))
    return word


def parse_wake(text: str) -> str:
    """The lowest priority that starts a role, or `never`."""
    if text.casefold() in ("never", "no", "false", "off"):
        return "never"
    try:
        return parse_priority(text)
    except ValueError:
        raise ValueError(unknown("value", text, (*PRIORITIES, "never"))) from None
