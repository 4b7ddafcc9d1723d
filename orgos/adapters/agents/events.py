"""The events of agents' conversations, and the fields that a runner keeps with a run."""

from collections.abc import Mapping
from typing import Literal

from orgos.files.events import ActorId, Event
from orgos.files.stored import Instant, Stored

GateState = Literal["loaded", "missing"]
ConversationState = Literal["kept", "reset"]


class ConversationReset(Event, name="conversation.reset"):
    """A role's conversation is ended, so that its next run starts fresh."""

    role: ActorId | None = None  # None for an agent of OpenClaw's that is no role
    key: str | None = None  # of one of OpenClaw's own conversations


class ConversationRead(Event, name="conversation.read"):
    """The `openclaw-context` job saw how full a role's own conversation in OpenClaw is."""

    role: ActorId
    context_fill: float


class RunnerReport(Stored):
    """In the data of an agent's run, once it has ended."""

    runner: str | None = None
    model: str | None = None
    usage: Mapping[str, int] | None = None  # tokens, by the fields of `Tokens`
    conversation: ConversationState | None = None
    gate: GateState | None = None  # None where the agent never started, or its runner has no gate
    ungated: tuple[str, ...] | None = None  # the tools that an ACP agent ran without asking
    quota_until: Instant | None = None
    logged_out: bool | None = None
    refused: tuple[str, ...] | None = None  # the runners that had this run before `runner` took it over
    warnings: tuple[str, ...] | None = None


class WorkLeft(Stored):
    """In the data of a run that had a worktree: what was not removed, since it holds work."""

    worktree: str | None = None
    branch: str | None = None
