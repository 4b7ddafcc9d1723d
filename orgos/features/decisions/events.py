"""The events of a decision's life, and of the standing rules that answer some questions."""

from collections.abc import Mapping
from typing import Literal

from orgos.core.signals.events import Sending
from orgos.files.events import ActorId, Event
from orgos.files.stored import Instant

RuleState = Literal["standing", "declined", "revoked"]


class DecisionEvent(Event):
    decision: str


class DecisionAsked(DecisionEvent, name="decision.asked"):
    """A role put a question, or the gate held an action. A field that is empty or false is not stored."""

    asker: ActorId = ""
    remarks: tuple[str, ...] = ()
    by_rule: bool = False  # a standing rule approved it at once
    title: str = ""
    why: str = ""
    door: str = "one-way"
    options: tuple[str, ...] = ()
    recommend: str = ""
    blocks: tuple[str, ...] = ()
    topic: str = ""
    body: str = ""
    key: str = ""
    kind: str = "question"
    data: Mapping[str, object] = {}
    on_approval: str = ""
    standing: bool = False
    needed_by: Instant | None = None

    def entry(self) -> dict[str, object]:
        return {key: value for key, value in super().entry().items() if value}


class DecisionJoined(DecisionEvent, name="decision.joined"):
    """A question that was waiting has been asked again, by another role or for another reason."""

    asker: ActorId | None = None
    remarks: tuple[str, ...] | None = None
    needed_by: Instant | None = None


class DecisionQueried(DecisionEvent, Sending, name="decision.queried"):
    """The founder put a question to its askers. Their answers are signals in the decision's thread."""

    text: str


class DecisionOverdue(DecisionEvent, Sending, name="decision.overdue"):
    """The time by which it was needed has passed, and its askers are told so."""

    needed_by: Instant


class DecisionWithdrawn(DecisionEvent, name="decision.withdrawn"):
    """The actor no longer asks it. It waits on while any other asker is left."""

    asker: ActorId
    title: str = ""
    note: str | None = None


class DecisionVerdict(DecisionEvent, Sending):
    """It sends the verdict to each asker."""

    title: str = ""
    key: str = ""
    askers: tuple[ActorId, ...] = ()
    option: int | None = None  # counted from 1
    note: str | None = None
    always: bool | None = None


class DecisionApproved(DecisionVerdict, name="decision.approved"):
    """The founder approved it, and its askers are told."""


class DecisionRejected(DecisionVerdict, name="decision.rejected"):
    """The founder rejected it, and its askers are told."""


class DecisionDisputed(DecisionEvent, Sending, name="decision.disputed"):
    """Clones gave it different verdicts. It tells the askers and the founder which one stands."""

    verdicts: int  # how many different ones there were by then


class DecisionRuled(Event, name="decision.ruled"):
    """The founder made, declined or ended a standing rule, for these askers of the question with this key."""

    key: str
    askers: tuple[ActorId, ...] = ()
    title: str = ""
    rule: RuleState
