"""Whether a file that changed during a run may be the founder's own edit. A capture cannot show who wrote.

Where a gate watched the run, its notes show which files the agent's calls named, and when. Where none did, the only
sign is that the founder was using orgos.
"""

import math
import os
from collections.abc import Iterable
from typing import NamedTuple

from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.gate import targets
from orgos.features.gate.targets import Call
from orgos.files.events import Line

WRITE_SECONDS = 5  # that a tool may take to write a file, once the gate has let it
CLOCK_GRAIN = 1  # second. Some file systems round a time down by as much.
# Starting, stopping and pausing agents is how any undo begins, and is no sign of other work.
_SUPERVISION = ("run.", "slot.", "brake.")
_POSSIBLY = "possibly the founder's own edit, since"


class _Span(NamedTuple):
    """A call, and the time by which it had done its writing."""

    call: Call
    end: float

    def includes(self, instant: float) -> bool:
        return self.call.at - CLOCK_GRAIN <= instant <= self.end


class FounderEdits:
    def __init__(self, snap: Snapshot, run: Run, meanwhile: Iterable[Line]) -> None:
        calls = targets.read(str(runs.folder(snap.clone.own, run.id) / targets.GATE_MARK))
        self.had_gate = calls is not None
        self._root = snap.root.resolve()
        self._spans = _spans_of(calls or [])
        self._was_founder_active = any(map(_is_founders_work, meanwhile))

    def doubt(self, path: str) -> str:
        """Why the change to this file may be the founder's, or nothing where there is no sign of that."""
        if self.had_gate and not self._naming(path):
            return f"{_POSSIBLY} none of the agent's calls names it"
        if not self.had_gate and self._was_founder_active:
            return f"{_POSSIBLY} they were using orgos at the time"
        return ""

    def doubt_by_time(self, path: str, *, run_began: float, last_changed: float) -> str:
        """The same for a file that the agent did write: whether it was also written at some other time."""
        naming = self._naming(path)
        if not naming:
            return ""

        def is_explained(change: float, spans: list[_Span]) -> bool:
            return change <= run_began or any(span.includes(change) for span in spans)

        # A file keeps only the time of its last change. The earlier ones are known as each call found them.
        file = self._file(path)
        explained = [
            is_explained(target.changed_at, naming[:place])
            for place, span in enumerate(naming)
            for target in span.call.targets
            if target.path == file
        ]
        if all(explained) and is_explained(last_changed, naming):
            return ""
        return f"{_POSSIBLY} it also changed while no call of the agent's was writing it"

    def _naming(self, path: str) -> list[_Span]:
        file = self._file(path)
        return [span for span in self._spans if any(target.covers(file) for target in span.call.targets)]

    def _file(self, path: str) -> str:
        return os.path.normpath(self._root / path)


def _spans_of(calls: list[Call]) -> list[_Span]:
    """The gate hears of no call's end. A file tool is quick, and a command may last until the next call."""
    next_starts = [*(call.at for call in calls[1:]), math.inf]
    spans = []
    for call, next_start in zip(calls, next_starts, strict=False):
        last_write = next_start if call.is_shell else call.at
        spans.append(_Span(call=call, end=last_write + WRITE_SECONDS))
    return spans


def _is_founders_work(line: Line) -> bool:
    # A job's command may act as the founder, and its events name its run.
    return line.actor == FOUNDER and "in_run" not in line.data and not line.name.startswith(_SUPERVISION)
