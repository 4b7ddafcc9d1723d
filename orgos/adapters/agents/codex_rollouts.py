"""Codex's own records of its conversations, which alone have the context's size and what subagents spent."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypedDict

from orgos.adapters.agents import harness
from orgos.adapters.agents.harness import TokenCounts
from orgos.files import text

_TAIL = 4 * text.MIB  # the counts are running totals, so the end of a long file will do


class TokenInfo(TypedDict, total=False):
    total_token_usage: TokenCounts
    last_token_usage: TokenCounts
    model_context_window: int


class _Payload(TypedDict, total=False):
    type: str
    model: str
    info: TokenInfo | None
    session_id: str  # in a subagent's first line, that of the conversation at the top


class _Line(TypedDict, total=False):
    type: str
    payload: _Payload


class Rollout(NamedTuple):
    model: str | None = None
    counts: TokenInfo = TokenInfo()  # the latest
    subagents: tuple[TokenCounts, ...] = ()  # the total of each


def home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def read(session: str) -> Rollout:
    own = Rollout()
    subagents = []
    for path in home().glob("sessions/*/*/*/rollout-*.jsonl"):
        thread = path.stem[-len(session) :]  # a file's name ends in the id of its conversation
        if thread == session:
            own = _read_file(path)
        # An id starts with its time, so the files of older conversations need not be opened.
        elif thread > session and _top_session(path) == session:
            subagents.append(_read_file(path).counts.get("total_token_usage", {}))
    return own._replace(subagents=tuple(subagents))


def _top_session(path: Path) -> str | None:
    with path.open(errors="replace") as file:
        first: _Line = next(harness.json_lines(file.readline()), _Line())
    return first.get("payload", _Payload()).get("session_id")


def _read_file(path: Path) -> Rollout:
    rollout = Rollout()
    for line in _last_lines(path):
        payload = line.get("payload") or _Payload()
        if line.get("type") == "turn_context":
            rollout = rollout._replace(model=payload.get("model"))
        elif payload.get("type") == "token_count":
            rollout = rollout._replace(counts=payload.get("info") or rollout.counts)
    return rollout


def _last_lines(path: Path) -> Iterator[_Line]:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL, 0))
        yield from harness.json_lines(file.read().decode(errors="replace"))
