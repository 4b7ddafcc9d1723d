"""A checklist's `score`: running the founder's own judge, and reading its number."""

import json
import math
import os
import re
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from orgos.core.runner import process
from orgos.features.deliverables.checklist import Score
from orgos.files import text, times
from orgos.files.errors import OrgosError


def score(root: Path, judge: Score, work: str) -> tuple[float, str]:
    """The judge's number, and what else it said. It may take minutes, so hold no lock."""
    program = process.Program(argv=judge.command, cwd=root, env=os.environ, timeout=judge.timeout, stdin=work)
    # It is supervised as a run is, but nobody else looks at its folder or its lock.
    with tempfile.TemporaryDirectory() as folder, Path(folder, "lock").open("wb") as lock:
        ended = process.run(program, folder=Path(folder), lock=lock, stop=threading.Event())
    if ended.stopped:
        raise OrgosError(f"its score command was stopped after {times.span(judge.timeout)}")
    if ended.code:
        last_line = ended.stderr.strip().rpartition("\n")[2]
        raise OrgosError(f"its score command exited {ended.code}: {text.one_line(last_line, limit=200)}")
    return _read_score(ended.stdout)


def _read_score(output: str) -> tuple[float, str]:
    """The output ends in a line with the number, or is a JSON object with `score` and `reason`."""
    remarks, _, written = output.strip().rpartition("\n")
    with suppress(ValueError, KeyError):
        if output.lstrip().startswith("{"):
            answer = json.loads(output)
            remarks = str(answer.get("reason", ""))
            written = str(answer["score"])
        number = float(re.sub(r"(?i)^\s*score\s*[:=]", "", written))
        if math.isfinite(number):
            return number, text.one_line(remarks, limit=500)
    raise OrgosError(
        f"its score command must end its output with a number, not '{text.one_line(written, limit=60)}'"
    )
