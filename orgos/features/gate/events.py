"""What the gate journals. Holding an action is no event of its own: it asks for a decision."""

from collections.abc import Mapping
from typing import Literal

from orgos.files.events import ActorId, Event

FileChange = Literal["added", "changed", "removed", "rewritten"]


class GatePassed(Event, name="gate.passed"):
    """An approved action was let through. That spends the approval, unless it is a standing rule."""

    decision: str
    standing: bool | None = None


class GateRevoked(Event, name="gate.revoked"):
    """The founder ended a standing rule."""

    decision: str


class GateChanged(Event, name="gate.changed"):
    """Protected files changed while a run was going."""

    run: str
    role: ActorId | None = None
    files: Mapping[str, FileChange] = {}
