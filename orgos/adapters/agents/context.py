"""How full each role's context is."""

from typing import Literal, NamedTuple

from orgos.adapters.agents.events import ConversationRead, ConversationReset, RunnerReport
from orgos.core.schedule.events import RunEnded
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.ledger import Topic

ORANGE_FROM = 0.6
RED_ABOVE = 0.8
_STATUS_LENGTH = 90

Colour = Literal["green", "orange", "red"]
_GaugeEvent = RunEnded | ConversationRead | ConversationReset


class Gauge(NamedTuple):
    """How full one role's context was when that was last seen."""

    fill: float | None  # from 0 to 1; None where it is unknown, and after a reset
    at: float
    resumed: bool = False  # the next run goes on with this conversation

    @property
    def colour(self) -> Colour | None:
        return colour(self.fill)


def colour(fill: float | None) -> Colour | None:
    if fill is None:
        return None
    if fill < ORANGE_FROM:
        return "green"
    return "orange" if fill <= RED_ABOVE else "red"


def gauges(snap: Snapshot) -> dict[str, Gauge]:
    """By role, from its last run or from the last look at its OpenClaw conversation."""
    return {role: gauge for role, gauge in snap.ledger.live(_GAUGES).items() if role in snap.team.roles}


def status_lines(snap: Snapshot) -> list[str]:
    """A line for `orgos status` where conversations that go on are filling up."""
    fullest_first = sorted(gauges(snap).items(), key=lambda entry: entry[1].fill or 0, reverse=True)
    filling = [
        f"{role} {gauge.fill:.0%} ({gauge.colour})"
        for role, gauge in fullest_first
        if gauge.resumed and gauge.colour != "green"
    ]
    if not filling:
        return []
    return [f"Context: {text.one_line(', '.join(filling), _STATUS_LENGTH)}. See: orgos context"]


def _fold(old: Gauge | None, event: _GaugeEvent, key: str) -> Gauge | None:
    if isinstance(event, ConversationReset):
        return Gauge(fill=None, at=event.at)
    if isinstance(event, ConversationRead):
        return Gauge(fill=float(event.context_fill), at=event.at, resumed=True)
    conversation = RunnerReport.load(event.data or {}).conversation
    if conversation == "reset":
        return Gauge(fill=None, at=event.at)
    if event.context_fill is None:
        return old
    return Gauge(fill=float(event.context_fill), at=event.at, resumed=conversation == "kept")


_GAUGES: Topic[Gauge, _GaugeEvent] = Topic(
    name="context",
    events=(RunEnded, ConversationRead, ConversationReset),
    keys=lambda event: [event.role] if event.role else [],
    fold=_fold,
)
