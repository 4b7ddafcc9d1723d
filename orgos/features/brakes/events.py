"""The events of brakes and wakes, and the fields that the brakes keep with a run."""

from typing import Annotated, Literal

from orgos.core.signals.events import Consuming, Sending
from orgos.files.events import ActorId, Event, Renamable
from orgos.files.stored import Instant, Stored

BrakeKind = Literal["pause", "budget", "wake", "loop", "storm", "failing", "quota", "login", "file"]
_Targets = Annotated[str, Renamable(pattern="(?<=role:)[^+]+")]  # as in `loop:role:cmo+role:cto`


class BrakeApplied(Sending, name="brake.applied"):
    """A brake comes on. The founder gets a notice, unless it is a pause or only takes a new end."""

    brake: _Targets
    kind: BrakeKind
    targets: tuple[_Targets, ...]
    text: str
    remedy: str | None = None
    until: Instant | None = None


class BrakeLifted(Consuming, name="brake.lifted"):
    """A brake is off. That consumes its notice, if it is still open."""

    brake: _Targets
    kind: BrakeKind | None = None
    targets: tuple[_Targets, ...] = ()
    resumed: bool | None = None  # by the founder, and not by itself


class WakeUnanswered(Event, name="wake.unanswered"):
    """A run had signals that wake its role, and consumed nothing."""

    role: ActorId
    run: str = ""
    signals: tuple[str, ...]
    woken: bool | None = None  # the run was started for them


class Reservation(Stored):
    """In the data of a role's run: the day that it counts on, and its caps. None is unlimited."""

    day: str | None = None
    utc_offset: float | None = None  # seconds by which the company's zone was ahead of UTC
    max_seconds: float | None = None
    max_tokens: float | None = None
    max_usd: float | None = None


class WakingSignals(Stored):
    """In a run's data: the signals that called for its role when it started."""

    signals: tuple[str, ...] = ()


class Lineage(Stored):
    """In a run's data: the roles whose runs led to it, one signal after another."""

    chain: tuple[str, ...] = ()


class QuotaReport(Stored):
    """In a run's data, where its runner puts it: until when the provider refuses."""

    runner: str | None = None
    quota_until: Instant | None = None
    logged_out: bool | None = None  # it refuses for a lapsed login, and `quota_until` is the next try
