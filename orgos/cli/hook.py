"""`orgos gate hook`, without click: it runs before every tool call, and has to be quick.

The gate is imported only inside the child process, so that a failure to import it is a block too.
"""

import json
import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress

PASS = 0
BLOCK = 2
_CRASHED = 1
JUDGING_SECONDS = 10
ACTING_SECONDS = 100  # for the checks of gates.yaml, and the wait for the company's lock
_FLAGS = ("--root", "--as", "--mark", "--ask")


def main(argv: list[str]) -> int:
    """Ends in PASS or BLOCK, whatever happens: an agent CLI takes any other status as leave to go ahead.

    The work is done in a child, so that even a crash or a hang in the parser's C code is a block.
    """
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it came ignored, the child's status would be lost
        child = os.fork()
        if child == 0:
            _respond_and_exit(argv)
        _, wait_status = os.waitpid(child, 0)
    except OSError as error:
        return _block(f"Blocked: the gate could not start ({error.strerror}).")
    # The status is negative if a signal ended the child.
    status = os.waitstatus_to_exitcode(wait_status)
    if status in (PASS, BLOCK):
        return status
    if status == -signal.SIGALRM:
        return _block("Blocked: the gate ran out of time.")
    return _block("Blocked: the gate crashed.")


def _respond_and_exit(argv: list[str]) -> None:
    status = _CRASHED
    try:
        # The default action of the alarm ends the process even inside C code.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(JUDGING_SECONDS)
        answer = respond(argv, before_acting=lambda: signal.alarm(ACTING_SECONDS))
        sys.stdout.flush()
        status = answer  # only once the output is surely out
    finally:
        os._exit(status)  # the child must never return into its parent's code


def respond(argv: list[str], before_acting: Callable[[], object] = lambda: None) -> int:
    """Answer the call on standard input. `before_acting` is called after the verdict, ahead of any slow step."""
    from orgos.files.errors import OrgosError

    try:
        flags = _parse_flags(argv)
        if mark := flags.get("--mark"):
            _create_mark(mark)
        payload = json.loads(sys.stdin.buffer.read())
        if not isinstance(payload, dict):
            raise ValueError("it is not a JSON object")
        if payload.get("hook_event_name") not in (None, "PreToolUse"):
            return PASS
        if "--ask" in flags and os.environ.get("ORGOS_GATED"):
            return PASS  # the run has a hook of its own, and an approval must not be spent twice
        return _answer(payload, flags, before_acting)
    except OrgosError as error:
        return _block(f"Blocked, because the gate cannot work: {error}")
    except ValueError as error:
        return _block(f"Blocked: the gate cannot read this tool call ({error}).")
    except Exception as error:
        return _block(f"Blocked: the gate failed ({type(error).__name__}: {error}).")


def _answer(payload: Mapping[str, object], flags: dict[str, str], before_acting: Callable[[], object]) -> int:
    from orgos.features.gate import targets
    from orgos.features.gate.calls import read_call
    from orgos.features.gate.judge import judge_in_company

    root = _company_root(flags.get("--root"))
    call = read_call(payload)
    role = os.environ.get("ORGOS_ROLE") or flags.get("--as")
    site, verdict = judge_in_company(root, call, role)

    def let_through() -> int:
        if mark := flags.get("--mark"):
            targets.note(mark, verdict.steps)
        return PASS

    if verdict.outcome == "pass" and not verdict.checks:
        return let_through()  # nearly every call ends here, and has not loaded the core or another feature
    before_acting()
    from orgos import opening
    from orgos.features.gate import holding

    # Nobody is there to ask during a run, and Codex (whose calls have a turn_id) takes "ask" for "go ahead".
    can_ask = "turn_id" not in payload and not os.environ.get("ORGOS_RUN")
    if "--ask" in flags and can_ask:
        if prompt := holding.prompt_for_person(call, site, verdict):
            _have_claude_ask(prompt)
        return PASS  # Claude Code reads the printed answer only after exit 0
    objection = holding.objection_for_agent(opening.open_company(root), call, site, verdict)
    return _block(objection) if objection else let_through()


def _company_root(option: str | None) -> str:
    """The company's root. `find_root` is slow to import, so a folder that is plainly a root is taken as it is."""
    folder = os.path.realpath(option or os.environ.get("ORGOS_ROOT") or ".")
    if os.path.isdir(f"{folder}/.orgos") and os.path.isfile(f"{folder}/company/COMPANY-STATE.md"):
        return folder
    from orgos.core.state.clone import find_root

    return str(find_root(option))


def _parse_flags(argv: list[str]) -> dict[str, str]:
    """Each flag that is present, with its last value or ""."""
    from orgos.features.gate.shell.command import parse_options
    from orgos.files.errors import OrgosError, unknown

    options = parse_options(argv, valued="--root --as --mark")
    for word in (*options.flags, *options.operands):
        if word not in _FLAGS:
            raise OrgosError(unknown("option", word, _FLAGS))
    return {name: values[-1] if values else "" for name, values in options.flags.items()}


def _create_mark(path: str) -> None:
    """The file shows the runner that the agent CLI did load the hook."""
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, mode=0o666))


def _have_claude_ask(prompt: str) -> None:
    answer = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": prompt}
    print(json.dumps({"hookSpecificOutput": answer}))


def _block(reason: str) -> int:
    with suppress(OSError):  # the call is blocked even if nobody reads why
        print(reason, file=sys.stderr, flush=True)
    return BLOCK
