"""The files that a sync pulled while a run was going, so that its receipt does not blame the run for them."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from orgos.core.schedule import runs
from orgos.core.state.snapshot import Snapshot
from orgos.files import write

_FILE = "pulled.json"


def note(snap: Snapshot, paths: Collection[str]) -> None:
    """Add these to the list of each run that is going here. Call it under the company's lock."""
    for run_id in snap.ledger.live(runs.RUNS):
        folder = runs.folder(snap.clone.own, run_id)
        if folder.is_dir():
            write.replace(folder / _FILE, json.dumps(sorted({*during(folder), *paths})))


def during(run_folder: Path) -> set[str]:
    with suppress(OSError, ValueError):
        return set(json.loads((run_folder / _FILE).read_bytes()))
    return set()
