"""The events of the queue's numbers and of the attention report."""

from collections.abc import Mapping
from typing import Literal

from orgos.core.signals.events import Sending
from orgos.files.events import Event
from orgos.files.stored import Instant


class QueueEvent(Event):
    number: int


class QueueNumbered(QueueEvent, name="queue.numbered"):
    """An item of the founder's queue gets its number."""

    item: str  # kind:id
    title: str = ""


class QueueSnoozed(QueueEvent, name="queue.snoozed"):
    """The founder hides an item for a time."""

    until: Instant


class QueueLeft(QueueEvent, name="queue.left"):
    """The item waits no more, and its number is retired."""


class AttentionReported(Sending, name="attention.reported"):
    """The week's attention report is saved, and sent to the founder."""

    path: str = ""
    unread: Mapping[str, int] | None = None  # the jobs whose signals nobody consumed, and how many each sent


class AttentionRuled(Event, name="attention.ruled"):
    """The founder answered the proposal to pause a job."""

    job: str
    rule: Literal["paused", "declined"]
