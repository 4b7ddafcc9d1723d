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

from orgos.features.gate.calls import Call
from orgos.features.gate.judge import Check
from orgos.features.gate.place import Place
from orgos.features.gate.policy import CHECK_SECONDS
from orgos.files import text


def first_failure(checks: Sequence[Check], call: Call, place: Place) -> str | None:
    """Why the call must not go ahead, or None if every check passes."""
    deadline = time.monotonic() + CHECK_SECONDS
    for check in checks:
        rule = check.rule
        if failure := _run(check, call, place, min(rule.timeout, deadline - time.monotonic())):
            why = f" ({rule.why})" if rule.why else ""
            return (
                f"the rule {rule.name}{why} demands that `{shlex.join(rule.require)}` passes first. {failure}"
            )
    return None


def _run(check: Check, call: Call, place: Place, seconds: float) -> str | None:
    given = json.dumps({"tool_name": call.tool, "tool_input": call.input or {"command": call.shell}})
    # A file, because a pipe would stay open for as long as anything that the check left running.
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                check.rule.require,
                cwd=place.root,
                env=os.environ | _variables(check, place),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            return f"It could not start: {error.strerror}."
        try:
            process.communicate(given.encode(), max(seconds, 0))
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return f"It did not finish within {max(seconds, 0):.3g} s."
        output.seek(max(0, output.seek(0, os.SEEK_END) - 2000))
        said = text.quoted(output.read().decode(errors="replace"))
    return f"It exited with {process.returncode}.\n{said}".strip() if process.returncode else None


def _variables(check: Check, place: Place) -> dict[str, str]:
    step = check.step
    kinds = ("delete",) if check.rule.deletes else ("write", "move", "delete")
    return {
        "ORGOS_ROOT": place.root,
        "ORGOS_ROLE": place.role or "",
        "ORGOS_COMMAND": shlex.join(step.command.words),
        "ORGOS_CWD": step.command.cwd,
        "ORGOS_PATHS": "\n".join(step.paths(*kinds)),
    }
