"""The events of the board and the briefs."""

from typing import Literal

from orgos.files.events import Event

PageKind = Literal["morning", "evening", "period"]


class BriefSaved(Event, name="brief.saved"):
    """A page is saved in `company/briefs/`."""

    kind: PageKind
    path: str


class BoardSet(Event, name="board.set"):
    """The board has a new stage or new priorities."""

    stage: str | None = None
    priorities: tuple[str, ...] = ()
