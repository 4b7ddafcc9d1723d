"""The events of the board and the briefs."""

from orgos.files.events import Event


class BriefSaved(Event, name="brief.saved"):
    kind: str  # morning or evening
    path: str


class BoardSet(Event, name="board.set"):
    stage: str | None = None
    priorities: tuple[str, ...] = ()
