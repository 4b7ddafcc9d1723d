"""A run that wants to start, and the reason why it may not."""

from typing import Any, NamedTuple


class Request(NamedTuple):
    """A run that wants to start."""

    role: str
    why: str = "schedule"
    prompt: str = ""
    job: str = ""
    slot: float | None = None
    attempt: int = 1
    data: dict[str, Any] = {}  # goes into the run's own


class Veto(NamedTuple):
    """Why a run does not start. With the outcome `wait` it is asked for again; any other is journalled."""

    outcome: str  # wait, blocked or skipped
    reason: str
