"""The events of jobs, slots and runs."""

from collections.abc import Mapping
from typing import Annotated, Literal

from orgos.core.signals.events import Sending
from orgos.files.events import ActorId, Event
from orgos.files.ledger import SKEW
from orgos.files.stored import Instant, Key, Stored

Outcome = Literal["ok", "failed", "timeout", "interrupted", "blocked", "skipped", "missed"]


class JobMet(Event, name="job.met"):
    """A job is new, changed, paused, resumed or gone."""

    job: str
    terms: str  # "" once it is gone
    next: Instant | None = None  # its first slot that is owed


class MissedSlots(Stored):
    first: Annotated[Instant, Key("from")]
    count: int
    cron: str
    zone: str


class SlotClaimed(Event, name="slot.claimed"):
    """A tick has taken a slot, before anything starts."""

    job: str
    slot: Instant
    roles: tuple[ActorId, ...]  # one empty id for a command or a built-in job
    machine: str
    next: Instant | None = None
    missed: MissedSlots | None = None  # older slots, which this one stands for

    @property
    def is_premature(self) -> bool:
        """Whether a wrong clock made it, and it has been dated anew. It then stands for its own slot alone."""
        return self.slot > self.at + SKEW


class SlotEnded(Sending, name="slot.ended"):
    """A slot's last run has ended. It sends what the job emits."""

    job: str
    slot: Instant
    outcome: Outcome
    reason: str | None = None
    run: str | None = None  # the first that failed


class RunEvent(Event):
    """Each event says which run it is, since one that was refused has no start."""

    run: str
    job: str | None = None
    slot: Instant | None = None
    role: ActorId | None = None
    attempt: int = 1
    why: str = "schedule"
    machine: str = ""
    data: Mapping[str, object] | None = None  # features' and runners' own fields


class RunStarted(RunEvent, name="run.started"):
    """A run is about to be launched."""


class RunStopped(RunEvent, name="run.stopped"):
    """Its actor has ordered the run to stop. The machine that has the run then ends it."""


class KeptPrompt(Stored):
    """In the data of a run that someone asked for, so that it can be retried."""

    prompt: str | None = None


class RunEnded(RunEvent, name="run.ended"):
    """A run has ended, or was refused."""

    outcome: Outcome
    reason: str | None = None
    output: str | None = None
    tokens: int | None = None
    cost_usd: float | None = None
    context_fill: float | None = None
