"""The events of the board and the briefs."""

from typing import Literal

from orgos.files.events import Event


class BriefSaved(Event, name="brief.saved"):
    kind: Literal["morning", "evening"]
    path: str


class BoardSet(Event, name="board.set"):
    stage: str | None = None
    priorities: tuple[str, ...] = ()
