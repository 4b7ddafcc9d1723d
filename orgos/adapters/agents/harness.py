"""What every agent CLI is given, and what is read back from it."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from orgos.adapters.agents.limits import Limits

NO_RESULT = "ended without a result"  # ends the error of a CLI that did not say how its turn went

TokenCounts = Mapping[str, int | None]  # a CLI's `usage`, under its own names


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

    program: tuple[str, ...]  # the runner's `command`
    arguments: tuple[str, ...]  # its `args`
    folder: Path  # the run's own files
    workdir: Path
    writable: tuple[Path, ...]  # folders that the agent may write to, besides its workdir
    model: str | None
    timeout: float
    max_usd: float | None
    gate: tuple[str, ...]  # the command that judges a tool call
    limits: Limits
    servers: dict[str, Server | None]  # None: the CLI's own settings define it
    conversation_folder: Path | None  # where OpenClaw keeps its state, for a role that resumes
    session: str | None  # the conversation to go on with
    env: dict[str, str]  # what the agent's own commands must find in their environment


class Invocation(NamedTuple):
    """One turn, in its CLI's terms."""

    argv: tuple[str, ...]
    env: dict[str, str]
    files: dict[Path, str]  # to write before it starts
    has_finished: Callable[[str], bool] | None = None  # whether its output so far ends in its result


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
    cumulative_cost: bool = False  # only the cost does
    context_fill: float | None = None
    quota_until: float | None = None
    logged_out: bool = False
    warnings: tuple[str, ...] = ()
    ungated: tuple[str, ...] = ()  # the tool of each call that ran without asking the gate


class AgentCli(Protocol):
    """One kind of runner. Each is a module with these two functions."""

    def invocation(self, setup: Setup) -> Invocation:
        """How to start it for one turn. Its prompt comes on standard input."""

    def read(self, output: str, setup: Setup) -> Reading:
        """What it said of that turn, in what it printed and in the files that it left."""


def has_mcp_extra() -> bool:
    """Without that optional extra, a run gets none of orgos's own MCP servers."""
    return find_spec("mcp") is not None


def setup_for_reading(folder: Path, model: str | None) -> Setup:
    """As much as `AgentCli.read` needs, of a run whose own setup died with its scheduler."""
    return Setup(
        program=(),
        arguments=(),
        folder=folder,
        workdir=folder,
        writable=(),
        model=model,
        timeout=0,
        max_usd=None,
        gate=(),
        limits=Limits(),
        servers={},
        conversation_folder=None,
        session=None,
        env={},
    )


def json_lines(text: str) -> Iterator[Any]:
    """The JSON objects among the lines of `text`, whose shape the caller declares. A cut log has broken lines too."""
    for line in text.split("\n"):
        try:
            parsed = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(parsed, dict):
            yield parsed


def last_type(output: str, among: Sequence[str]) -> str | None:
    """The `type` of the last event in a stream of JSON lines that has one of these."""
    types = [event["type"] for event in json_lines(output) if event.get("type") in among]
    return types[-1] if types else None


def read_tokens(usage: TokenCounts, keys: Sequence[str]) -> Tokens:
    """`keys` are the CLI's names for the fields of `Tokens`, in their order."""
    return Tokens(*(int(usage.get(key) or 0) for key in keys))


def add_tokens(counts: Sequence[Tokens]) -> Tokens | None:
    """Field by field. None for no counts at all."""
    return Tokens(*map(sum, zip(*counts, strict=True))) if counts else None


def context_fill(used: float | None, window: float | None) -> float | None:
    if used is None or not window:
        return None
    return round(used / window, ndigits=4)
