"""What passes between a run and its client: the instructions that go in, and the events that come out."""

import json
from typing import Literal, NamedTuple, Required, TypedDict

from orgos.adapters.agents.harness import Server, Tokens
from orgos.adapters.agents.limits import Limits

CANNOT_START = "cannot start"  # opens the error of a client whose agent is not installed


class Instructions(NamedTuple):
    """The client's one argument. The prompt comes on its standard input; with none, it only opens a session."""

    agent: tuple[str, ...]  # the command that starts it
    model: str | None = None
    session: str | None = None  # the conversation to go on with
    gate: tuple[str, ...] = ()
    limits: Limits = Limits()
    servers: dict[str, Server] = {}
    opencode_mark: str | None = None  # where the agent is OpenCode: the file that our plugin in it writes


class Event(TypedDict, total=False):
    """One line of the client's output, and so of the run's log."""

    type: Required[Literal["session", "message", "tool", "refused", "ungated", "usage", "warning", "result"]]
    text: str  # the agent's words, a call's title, or a warning
    # A `session`
    session: str
    model: str | None
    # A `tool` that ended, one that was `refused`, or an `ungated` one, which ran without asking
    tool: str
    status: str
    output: str
    objection: str
    # The `usage` so far
    tokens: Tokens | None
    itemised: bool
    cost_usd: float | None  # of the whole conversation
    context_fill: float | None
    # The `result`
    error: str | None


def dump(instructions: Instructions) -> str:
    return json.dumps(instructions)


def load(argument: str) -> Instructions:
    """JSON has made a list of each record, with its fields in their order."""
    agent, model, session, gate, limits, servers, opencode_mark = json.loads(argument)
    return Instructions(
        agent=tuple(agent),
        model=model,
        session=session,
        gate=tuple(gate),
        limits=Limits(*limits),
        servers={name: Server(*fields) for name, fields in servers.items()},
        opencode_mark=opencode_mark,
    )


def emit(event: Event) -> None:
    print(json.dumps(event, ensure_ascii=False), flush=True)
