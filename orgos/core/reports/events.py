"""The events of the board and the briefs."""

from typing import Literal

from orgos.files.events import Event

PageKind = Literal["morning", "evening", "period"]


class BriefSaved(Event, name="brief.saved"):
    kind: PageKind
    path: str


class BoardSet(Event, name="board.set"):
    stage: str | None = None
    priorities: tuple[str, ...] = ()
