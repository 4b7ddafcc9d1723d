"""OpenClaw's own long-lived conversations and settings, through its command line."""

import json
import subprocess
from collections.abc import Sequence
from typing import Any, NamedTuple

from orgos.adapters.agents import harness, openclaw
from orgos.files.errors import OrgosError
from orgos.files.text import one_line

_PATIENCE = 120
_TURN_SECONDS = 600


class Session(NamedTuple):
    key: str
    agent: str
    id: str
    fill: float | None


def sessions(program: Sequence[str]) -> list[Session]:
    """Every conversation, the latest first. This needs no running gateway."""
    rows = _ask(program, "sessions", "--all-agents", "--limit", "all").get("sessions", ())
    return [
        Session(
            row["key"],
            row.get("agentId") or row["key"].split(":")[1],
            row.get("sessionId", ""),
            harness.fill(row.get("totalTokens"), row.get("contextTokens"))
            if row.get("totalTokensFresh")
            else None,
        )
        for row in sorted(rows, key=lambda row: -(row.get("updatedAt") or 0))
    ]


def say(program: Sequence[str], session: Session, message: str) -> None:
    """Run one turn in the conversation. Its answer goes to no chat."""
    turn = ("--session-key", session.key, "--message", message, "--timeout", str(_TURN_SECONDS))
    answer = _ask(program, "agent", *turn, patience=_TURN_SECONDS + _PATIENCE)
    if error := openclaw.error({"status": answer.get("status", "ok"), **answer.get("result", answer)}):
        raise OrgosError(f"OpenClaw could not run a turn in {session.key}: {one_line(error, 300)}")


def reset(program: Sequence[str], session: Session) -> None:
    target = json.dumps({"key": session.key, "expectedSessionId": session.id})
    _ask(program, "gateway", "call", "sessions.reset", "--params", target)


def configure(program: Sequence[str], patch: dict[str, Any]) -> None:
    """Merge into OpenClaw's settings, which it validates first. A list is replaced, and None deletes."""
    done = _run(program, ("config", "patch", "--stdin"), _PATIENCE, json.dumps(patch))
    if done.returncode:
        raise OrgosError(f"OpenClaw refused the settings: {one_line(done.stderr or done.stdout, 300)}")


def plugin_paths(program: Sequence[str]) -> list[str]:
    done = _run(program, ("config", "get", "plugins.load.paths", "--json"), _PATIENCE)
    return [] if done.returncode else list(json.loads(done.stdout))


def _ask(program: Sequence[str], *arguments: str, patience: float = _PATIENCE) -> dict[str, Any]:
    done = _run(program, (*arguments, "--json"), patience)
    answer = openclaw.envelope(done.stdout)
    if done.returncode or not answer or answer.get("ok") is False:
        reason = (openclaw.error(answer) if answer else done.stderr) or f"exit {done.returncode}"
        raise OrgosError(f"`openclaw {arguments[0]}` failed: {one_line(reason, 300)}")
    return answer


def _run(
    program: Sequence[str], arguments: Sequence[str], patience: float, given: str = ""
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [*program, *arguments],
            input=given,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=patience,
        )
    except subprocess.TimeoutExpired:
        raise OrgosError(f"`openclaw {arguments[0]}` gave no answer in {patience:g} s.") from None
    except OSError as error:
        raise OrgosError(
            f"cannot start {program[0]}: {error.strerror}. Install OpenClaw, or give the runner its `command`."
        ) from None
