"""What features tell the schedule: a run that wants to start, why it may not, and what one has spent."""

from typing import Literal, NamedTuple

from orgos.files.stored import JsonObject


class Request(NamedTuple):
    """A run that wants to start. Its fields become those of the `Run`."""

    role: str
    why: str = "schedule"
    prompt: str = ""
    job: str = ""
    slot: float | None = None
    attempt: int = 1
    data: JsonObject = {}


class Veto(NamedTuple):
    """Why a run does not start. With the outcome `wait` it is asked for again; any other is journalled."""

    outcome: Literal["wait", "blocked", "skipped"]
    reason: str


class Spent(NamedTuple):
    """What is unknown is None, never zero."""

    tokens: int | None = None
    cost_usd: float | None = None
