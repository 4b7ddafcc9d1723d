"""`orgos gate hook`, without click: it runs before every tool call, and has to be quick."""

import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

BLOCK = 2
JUDGING_SECONDS = 10
ALL_SECONDS = 100


def main(argv: list[str]) -> int:
    """Ends in 0 or 2, whatever happens: an agent CLI takes any other status as leave to go ahead.

    The work is done in a child, so that even a crash or a hang in the parser's C code is a block.
    """
    if "-h" in argv:
        from orgos.cli.main import run

        return run(["gate", "hook", "-h"])
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it came ignored, the child's status would be lost
        if not (child := os.fork()):
            _as_child(argv)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except OSError as error:
        return _block(f"Blocked: the gate could not start ({error.strerror}).")
    if status in (0, BLOCK):
        return status
    return _block(f"Blocked: the gate {'ran out of time' if status == -signal.SIGALRM else 'crashed'}.")


def _as_child(argv: list[str]) -> None:
    status = 1
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(JUDGING_SECONDS)
        answer = respond(argv, lambda: signal.alarm(ALL_SECONDS))
        sys.stdout.flush()
        status = answer
    finally:
        os._exit(status)


def respond(argv: list[str], judged: Callable[[], object] = lambda: None) -> int:
    """Answer the call on standard input. `judged` is called before any slow step."""
    from orgos.files.errors import OrgosError

    try:
        flags = _flags(argv)
        if mark := flags.get("--mark"):
            os.makedirs(os.path.dirname(os.path.abspath(mark)), exist_ok=True)
            os.close(os.open(mark, os.O_CREAT | os.O_WRONLY, 0o666))
        payload = json.loads(sys.stdin.buffer.read())
        if not isinstance(payload, dict):
            raise ValueError("it is not a JSON object")
        if payload.get("hook_event_name") not in (None, "PreToolUse"):
            return 0
        if "--ask" in flags and os.environ.get("ORGOS_GATED"):
            return 0  # the run has a hook of its own, and an approval must not be spent twice
        return _answer(payload, flags, judged)
    except OrgosError as error:
        return _block(f"Blocked, because the gate cannot work: {error}")
    except ValueError as error:
        return _block(f"Blocked: the gate cannot read this tool call ({error}).")
    except Exception as error:
        return _block(f"Blocked: the gate failed ({type(error).__name__}: {error}).")


def _answer(payload: dict[str, Any], flags: dict[str, str], judged: Callable[[], object]) -> int:
    from orgos.features.gate.calls import read_call
    from orgos.features.gate.judge import judge_in

    root, call = _root(flags.get("--root")), read_call(payload)
    place, verdict = judge_in(root, call, os.environ.get("ORGOS_ROLE") or flags.get("--as"))
    if verdict.action == "pass" and not verdict.checks:
        return 0
    judged()
    from orgos import app
    from orgos.features.gate import holding

    # Nobody is there to ask during a run, and Codex (whose calls have a turn_id) takes "ask" for "go ahead".
    if "--ask" in flags and "turn_id" not in payload and not os.environ.get("ORGOS_RUN"):
        if question := holding.question(call, place, verdict):
            answer = {"permissionDecision": "ask", "permissionDecisionReason": question}
            print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}))
        return 0
    objection = holding.objection(app.open_company(root), call, place, verdict)
    return _block(objection) if objection else 0


def _root(given: str | None) -> str:
    """A folder in which orgos has worked is a root, and needs no search with its imports."""
    folder = os.path.realpath(given or os.environ.get("ORGOS_ROOT") or ".")
    if os.path.isdir(f"{folder}/.orgos") and os.path.isfile(f"{folder}/company/COMPANY-STATE.md"):
        return folder
    from orgos.core.state.clone import find_root

    return str(find_root(given))


def _flags(argv: list[str]) -> dict[str, str]:
    from orgos.features.gate.shell.command import options
    from orgos.files.errors import OrgosError, unknown

    found, known = options(argv, "--root --as --mark"), ("--root", "--as", "--mark", "--ask")
    for word in (*found.flags, *found.operands):
        if word not in known:
            raise OrgosError(unknown("option", word, known))
    return {name: "".join(values[-1:]) for name, values in found.flags.items()}


def _block(reason: str) -> int:
    with suppress(OSError):
        print(reason, file=sys.stderr, flush=True)
    return BLOCK
