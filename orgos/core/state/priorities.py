"""The four priorities, and their other names."""

from orgos.files.errors import unknown
from orgos.files.times import DAY, HOUR

PRIORITIES = ("critical", "high", "normal", "low")
RANK = {priority: rank for rank, priority in enumerate(PRIORITIES)}
SLA = dict(zip(PRIORITIES, (4 * HOUR, DAY, 3 * DAY, 7 * DAY), strict=True))
_OTHER_NAMES = {"urgent": "critical", "medium": "normal"} | {f"p{n}": name for name, n in RANK.items()}


def parse_priority(text: str) -> str:
    word = _OTHER_NAMES.get(text.casefold(), text.casefold())
    if word not in RANK:
        raise ValueError(unknown("priority", text, PRIORITIES))
    return word


def parse_wake(text: str) -> str:
    """The lowest priority that starts a role, or `never`."""
    try:
        return "never" if text.casefold() in ("never", "no", "false", "off") else parse_priority(text)
    except ValueError:
        raise ValueError(unknown("value", text, (*PRIORITIES, "never"))) from None
