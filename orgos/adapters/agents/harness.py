"""What every agent CLI is given, and what is read back from it."""

import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from orgos.adapters.agents.limits import Limits

# -P: a folder named like one of our modules in the agent's workdir must not be imported in its place.
PYTHON = (sys.executable, "-P", "-m")
ORGOS = (*PYTHON, "orgos")
HOOK_SECONDS = 120  # a CLI may let the call run when a hook times out, so the gate gives up sooner
NO_RESULT = "ended without a result"


class Server(NamedTuple):
    """An MCP server. `env` and `token_env` name variables, so that no secret is written down."""

    command: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    url: str | None = None
    token_env: str | None = None

    @property
    def headers(self) -> dict[str, str]:
        """For a CLI that fills in `${NAME}` from its environment."""
        return {"Authorization": f"Bearer ${{{self.token_env}}}"} if self.token_env else {}


class Setup(NamedTuple):
    """One run, in no CLI's terms."""

    program: tuple[str, ...]
    arguments: tuple[str, ...]
    folder: Path  # the run's own files
    prompt: Path
    workdir: Path
    writable: tuple[Path, ...]
    model: str | None
    timeout: float
    max_usd: float | None
    gate: tuple[str, ...]
    limits: Limits
    servers: dict[str, Server | None]  # None: the CLI's own settings define it
    memory: Path | None  # where a role that resumes may keep its conversation
    session: str | None  # the conversation to go on with
    env: dict[str, str]


class Invocation(NamedTuple):
    argv: tuple[str, ...]
    env: dict[str, str]
    files: dict[Path, str]


class Tokens(NamedTuple):
    """Counts that do not overlap: `input` is what was not cached."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0


class Reading(NamedTuple):
    """What a CLI said of a run. None means that it did not say."""

    output: str = ""
    error: str | None = None
    model: str | None = None
    session: str | None = None
    tokens: Tokens | None = None
    itemised: bool = True  # or else `tokens` is only a total, which cannot be priced
    cost_usd: float | None = None
    cumulative: bool = False  # tokens and cost include the conversation's earlier runs
    context_fill: float | None = None
    quota_until: float | None = None
    warnings: tuple[str, ...] = ()


def events(text: str) -> Iterator[dict[str, Any]]:
    """The JSON objects among the lines of `text`. A log that was cut has broken lines too."""
    for line in text.split("\n"):
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(event, dict):
            yield event


def tokens(usage: dict[str, Any], *keys: str) -> Tokens:
    return Tokens(*(int(usage.get(key) or 0) for key in keys))


def total(counts: list[Tokens]) -> Tokens | None:
    return Tokens(*map(sum, zip(*counts, strict=True))) if counts else None


def fill(used: float | None, window: float | None) -> float | None:
    return round(used / window, 4) if used is not None and window else None


def failing_closed(argv: tuple[str, ...]) -> str:
    """A shell line that ends in 0 or 2. The CLIs take any other status as leave to go ahead."""
    return f"{shlex.join(argv)} || {{ echo 'Blocked by orgos.' >&2; exit 2; }}"


def guards(gate: tuple[str, ...], limits: Limits) -> list[tuple[str, ...]]:
    """The commands that judge each tool call."""
    if limits == Limits():
        return [gate]
    return [(*PYTHON, "orgos.adapters.agents.limits", json.dumps(limits)), gate]


def hook(command: str) -> dict[str, Any]:
    return {"type": "command", "command": command, "timeout": HOOK_SECONDS}


def hooks(gate: tuple[str, ...], limits: Limits) -> dict[str, Any]:
    """Hook settings, whose shape Claude Code and Codex share. At the start the gate only leaves its mark."""
    before = [hook(failing_closed(argv)) | {"onFailure": "block"} for argv in guards(gate, limits)]
    return {"SessionStart": [{"hooks": [hook(shlex.join(gate))]}], "PreToolUse": [{"hooks": before}]}
