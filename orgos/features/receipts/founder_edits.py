"""Whether a file that changed during a run may be the founder's own edit. A capture cannot show who wrote."""

import os
from collections.abc import Iterable

from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.gate import targets
from orgos.files.events import Line

# Starting, stopping and pausing agents is how any undo begins, and is no sign of other work.
_SUPERVISION = ("run.", "slot.", "brake.")


class FounderEdits:
    def __init__(self, snap: Snapshot, run: Run, meanwhile: Iterable[Line]) -> None:
        self._root = snap.root.resolve()
        self._targets = targets.read(str(runs.folder(snap.clone.own, run.id) / targets.GATE_MARK))
        self._was_founder_active = any(map(_is_founders_work, meanwhile))

    def doubt(self, path: str) -> str:
        """Why the change to this file may be the founder's, or nothing where there is no sign of that."""
        if self._targets is not None:
            file = os.path.normpath(self._root / path)
            if not any(target.covers(file) for target in self._targets):
                return "possibly the founder's own edit, since none of the agent's calls names it"
        elif self._was_founder_active:
            return "possibly the founder's own edit, since they were using orgos at the time"
        return ""


def _is_founders_work(line: Line) -> bool:
    # A job's command may act as the founder, and its events name its run.
    return line.actor == FOUNDER and "in_run" not in line.data and not line.name.startswith(_SUPERVISION)
