"""OpenClaw's own long-lived conversations and settings, through its command line."""

import json
import subprocess
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from orgos.adapters.agents import harness, openclaw
from orgos.files.errors import OrgosError
from orgos.files.stored import JsonObject
from orgos.files.text import one_line

_COMMAND_SECONDS = 120
_TURN_SECONDS = 600
_ERROR_LENGTH = 300


class Session(NamedTuple):
    """OpenClaw's word for a conversation."""

    key: str  # such as agent:main:main, which outlasts a reset
    agent: str
    id: str
    fill: float | None


class _SessionRow(TypedDict, total=False):
    key: str
    agentId: str
    sessionId: str
    updatedAt: float
    totalTokens: int
    totalTokensFresh: bool
    contextTokens: int


class _Reply(openclaw.Answer, total=False):
    ok: bool
    sessions: list[_SessionRow]
    result: openclaw.Answer  # of a turn that the gateway ran


def list_sessions(program: Sequence[str]) -> list[Session]:
    """Every conversation, the latest first. This needs no running gateway."""
    rows = _ask(program, "sessions", "--all-agents", "--limit", "all").get("sessions", [])
    rows.sort(key=lambda row: row.get("updatedAt") or 0, reverse=True)
    return [_read_session(row) for row in rows]


def take_turn(program: Sequence[str], session: Session, message: str) -> None:
    """Run one turn in the conversation. Its answer goes to no chat."""
    options = ("--session-key", session.key, "--message", message, "--timeout", str(_TURN_SECONDS))
    reply = _ask(program, "agent", *options, timeout=_TURN_SECONDS + _COMMAND_SECONDS)
    answer = reply.get("result", reply)
    answer.setdefault("status", reply.get("status", "ok"))
    if error := openclaw.find_error(answer):
        raise OrgosError(f"OpenClaw could not run a turn in {session.key}: {one_line(error, _ERROR_LENGTH)}")


def reset(program: Sequence[str], session: Session) -> None:
    # With the id, so that a conversation which has begun anew since it was listed is left alone.
    target = json.dumps({"key": session.key, "expectedSessionId": session.id})
    _ask(program, "gateway", "call", "sessions.reset", "--params", target)


def configure(program: Sequence[str], patch: JsonObject) -> None:
    """Merge into OpenClaw's settings, which it validates first. A list is replaced, and None deletes."""
    ended = _run(program, ("config", "patch", "--stdin"), stdin=json.dumps(patch))
    if ended.returncode:
        reason = one_line(ended.stderr or ended.stdout, _ERROR_LENGTH)
        raise OrgosError(f"OpenClaw refused the settings: {reason}")


def plugin_paths(program: Sequence[str]) -> list[str]:
    ended = _run(program, ("config", "get", "plugins.load.paths", "--json"))
    if ended.returncode:
        return []  # the key is not set
    return list(json.loads(ended.stdout))


def _read_session(row: _SessionRow) -> Session:
    fill = None
    if row.get("totalTokensFresh"):
        fill = harness.context_fill(row.get("totalTokens"), row.get("contextTokens"))
    agent = row.get("agentId") or row["key"].split(":")[1]
    return Session(key=row["key"], agent=agent, id=row.get("sessionId", ""), fill=fill)


def _ask(program: Sequence[str], *arguments: str, timeout: float = _COMMAND_SECONDS) -> _Reply:
    ended = _run(program, (*arguments, "--json"), timeout=timeout)
    reply: _Reply = openclaw.find_json(ended.stdout)
    if ended.returncode or not reply or reply.get("ok") is False:
        error = openclaw.find_error(reply) if reply else ended.stderr
        reason = one_line(error or f"exit {ended.returncode}", _ERROR_LENGTH)
        raise OrgosError(f"`openclaw {arguments[0]}` failed: {reason}")
    return reply


def _run(
    program: Sequence[str], arguments: Sequence[str], *, timeout: float = _COMMAND_SECONDS, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [*program, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise OrgosError(f"`openclaw {arguments[0]}` gave no answer in {timeout:g} s.") from None
    except OSError as error:
        raise OrgosError(
            f"cannot start {program[0]}: {error.strerror}. Install OpenClaw, or give the runner its `command`."
        ) from None
