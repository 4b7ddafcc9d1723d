"""The hooks through which an agent CLI asks orgos about each tool call."""

import json
import shlex
import sys
from typing import NotRequired, TypedDict

from orgos.adapters.agents.limits import Limits

# -P: a folder named like one of our modules in the agent's workdir must not be imported in its place.
PYTHON = (sys.executable, "-P", "-m")
ORGOS = (*PYTHON, "orgos")
HOOK_SECONDS = 120  # a CLI may let the call run when a hook times out, so the gate gives up sooner

Argv = tuple[str, ...]


class Hook(TypedDict):
    """Claude Code and Codex share this shape, and that of a group."""

    type: str
    command: str
    timeout: int
    onFailure: NotRequired[str]


class HookGroup(TypedDict):
    hooks: list[Hook]


def hook(command: str) -> Hook:
    return Hook(type="command", command=command, timeout=HOOK_SECONDS)


def blocking_hook(command: str) -> Hook:
    """One that stops the tool call if it fails or times out."""
    return {**hook(command), "onFailure": "block"}


def failing_closed(argv: Argv) -> str:
    """A shell line that ends in 0 or 2. The CLIs take any other status as leave to go ahead."""
    return f"{shlex.join(argv)} || {{ echo 'Blocked by orgos.' >&2; exit 2; }}"


def guards(gate: Argv, limits: Limits) -> list[Argv]:
    """The commands that judge each tool call. OpenClaw's plugin counts on the gate being the last."""
    if limits == Limits():
        return [gate]
    return [(*PYTHON, "orgos.adapters.agents.limits", json.dumps(limits)), gate]


def for_run(gate: Argv, limits: Limits) -> dict[str, list[HookGroup]]:
    """A run's hooks, by the CLI's event. At the session's start the gate only leaves its mark."""
    before_tool = [blocking_hook(failing_closed(argv)) for argv in guards(gate, limits)]
    return {
        "SessionStart": [HookGroup(hooks=[hook(shlex.join(gate))])],
        "PreToolUse": [HookGroup(hooks=before_tool)],
    }
