"""The events of deliverables and of checklists."""

from orgos.core.signals.events import Consuming, Sending
from orgos.files.events import ActorId, Event


class DeliverableFiled(Sending, Consuming, name="deliverable.filed"):
    """The whole handoff: it consumes the signal that it answers, and tells the next owners."""

    deliverable: str
    title: str
    path: str
    to: tuple[str, ...]
    needs_founder: bool
    run: str | None = None


class DeliverableAnswered(Sending, Consuming, name="deliverable.answered"):
    """A deliverable that was filed already is given as the answer to a further signal."""

    deliverable: str


class ChecklistResult(Consuming):
    """What became of one text under a role's checklist."""

    role: ActorId
    checklist: str = ""
    digest: str = ""  # of the text
    text: str | None = None  # unless it is too long to keep
    work: str | None = None  # its path, where it is a file of its own
    file_digest: str | None = None  # of that file, header and all
    score: float | None = None
    clears: tuple[str, ...] | None = None  # the gate's rules that a pass lifts


class ChecklistPassed(ChecklistResult, name="checklist.passed"):
    """A text passed its checklist."""


class ChecklistFailed(ChecklistResult, Sending, name="checklist.failed"):
    """A text failed its checklist, and goes back to its author."""

    attempt: str = ""  # an id, which its signals have as their cause
    failures: tuple[str, ...] = ()


class ChecklistWaived(ChecklistResult, Sending, name="checklist.waived"):
    """The founder accepts a text that failed."""


class ChecklistCleared(Event, name="checklist.cleared"):
    """The gate has let a text that passed be published. It does so once."""

    role: ActorId
    digest: str
    rule: str
