"""A run that wants to start, and the reason why it may not."""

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
