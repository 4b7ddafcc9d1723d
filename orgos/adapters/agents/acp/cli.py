"""The client as an agent CLI: how a run starts it, and reads its events."""

import json
from importlib.util import find_spec
from pathlib import Path

from orgos.adapters.agents import claude, harness, hooks
from orgos.adapters.agents.acp import messages, opencode
from orgos.adapters.agents.acp.messages import Event, Instructions
from orgos.adapters.agents.harness import Invocation, Reading, Setup, Tokens
from orgos.files.errors import OrgosError

NO_EXTRA = "a runner of 'kind: acp' needs the `acp` extra of orgos. Install it."


def is_installed() -> bool:
    return find_spec("acp") is not None


def client_command(instructions: Instructions) -> tuple[str, ...]:
    return (*hooks.PYTHON, "orgos.adapters.agents.acp.client", messages.dump(instructions))


def invocation(setup: Setup) -> Invocation:
    if not is_installed():
        raise OrgosError(NO_EXTRA)
    instructions = Instructions(
        agent=(*setup.program, *setup.arguments),
        model=setup.model,
        session=setup.session,
        gate=setup.gate,
        limits=setup.limits.rounded_down(),
        servers={name: server for name, server in setup.servers.items() if server},
    )
    if _starts(setup, "opencode"):
        instructions = instructions._replace(
            limits=opencode.without_subagents(instructions.limits),
            opencode_mark=str(setup.folder / "plugin-loaded"),
        )
    elif _starts(setup, "copilot"):
        instructions = _for_copilot(instructions)
    return Invocation(argv=client_command(instructions), env={}, files={}, has_finished=_has_finished)


def _starts(setup: Setup, name: str) -> bool:
    """Whether the command is this agent's, also as `npx opencode-ai@latest`."""
    return any(Path(word).name.startswith(name) for word in setup.program)


def _for_copilot(instructions: Instructions) -> Instructions:
    """Copilot drops the local servers that a session is opened with, and takes any model only as an option."""
    local = {name: server for name, server in instructions.servers.items() if server.command}
    entries = {name: {**claude.server_entry(server), "tools": ["*"]} for name, server in local.items()}
    options = ["--additional-mcp-config", json.dumps({"mcpServers": entries})]
    if instructions.model:
        options += ["--model", instructions.model]
    return instructions._replace(agent=(*instructions.agent, *options), model=None)


def _has_finished(output: str) -> bool:
    return harness.last_type(output, among=("result",)) is not None


def read(output: str, setup: Setup) -> Reading:
    events: list[Event] = [event for event in harness.json_lines(output) if "type" in event]
    last_by_type = {event["type"]: event for event in events}
    session = last_by_type.get("session", Event(type="session"))
    usage = last_by_type.get("usage", Event(type="usage"))
    result = last_by_type.get("result", Event(type="result", error=f"the agent {harness.NO_RESULT}"))
    counts = usage.get("tokens")
    reading = Reading(
        output=result.get("text", ""),
        error=result.get("error"),
        model=session.get("model") or setup.model,
        session=session.get("session"),
        tokens=Tokens(*counts) if counts else None,
        itemised=usage.get("itemised", True),
        # An agent says 0 for a model whose price it does not know, and then the company's `price` counts.
        cost_usd=usage.get("cost_usd") or None,
        cumulative_cost=True,
        context_fill=usage.get("context_fill"),
        warnings=tuple(event.get("text", "") for event in events if event["type"] == "warning"),
        ungated=tuple(event.get("tool", "") for event in events if event["type"] == "ungated"),
    )
    return opencode.with_whole_usage(reading)
