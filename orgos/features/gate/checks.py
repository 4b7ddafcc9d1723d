"""Runs the commands that rules demand before an action."""

import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from orgos.features.gate.call_site import CallSite
from orgos.features.gate.calls import ToolCall
from orgos.features.gate.judge import Check
from orgos.features.gate.policy import CHECK_SECONDS
from orgos.files import text

_OUTPUT_SHOWN = 2000  # bytes, from the end


def first_failure(checks: Sequence[Check], call: ToolCall, site: CallSite) -> str | None:
    """Why the call must not go ahead, or None if every check passes."""
    # The checks share one deadline, so that they end before the hook itself runs out of time.
    deadline = time.monotonic() + CHECK_SECONDS
    for check in checks:
        rule = check.rule
        seconds_left = max(deadline - time.monotonic(), 0)
        if failure := _run(check, call, site, timeout=min(rule.timeout, seconds_left)):
            demand = f"demands that `{shlex.join(rule.require)}` passes first"
            return f"the rule {rule.name}{rule.why_in_brackets} {demand}. {failure}"
    return None


def _run(check: Check, call: ToolCall, site: CallSite, timeout: float) -> str | None:
    """How the check failed, or None if it passed."""
    tool_input = call.input or {"command": call.shell}
    payload = json.dumps({"tool_name": call.tool, "tool_input": tool_input})
    # A file, because a pipe would stay open for as long as anything that the check left running.
    with tempfile.TemporaryFile() as output:
        try:
            process = _start(check, site, output)
        except OSError as error:
            return f"It could not start: {error.strerror}."
        try:
            process.communicate(payload.encode(), timeout)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return f"It did not finish within {timeout:.3g} s."
        if process.returncode == 0:
            return None
        return f"It exited with {process.returncode}.\n{text.quoted(_tail(output))}".strip()


def _start(check: Check, site: CallSite, output: IO[bytes]) -> subprocess.Popen[bytes]:
    step = check.step
    paths = step.paths("delete") if check.rule.deletes else step.paths()
    variables = {
        "ORGOS_ROOT": site.root,
        "ORGOS_ROLE": site.role or "",
        "ORGOS_COMMAND": shlex.join(step.command.words),
        "ORGOS_CWD": step.command.cwd,
        "ORGOS_PATHS": "\n".join(paths),
    }
    return subprocess.Popen(
        check.rule.require,
        cwd=site.root,
        env=os.environ | variables,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        start_new_session=True,  # so that a timeout can end all that it started
    )


def _tail(output: IO[bytes]) -> str:
    size = output.seek(0, os.SEEK_END)
    output.seek(max(0, size - _OUTPUT_SHOWN))
    return output.read().decode(errors="replace")
