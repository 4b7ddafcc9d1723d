"""The report of protected files that changed during a run, by whatever means."""

import json
import os
import re
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.schedule import jobs, runs
from orgos.core.schedule.runs import Run
from orgos.core.state import alerts
from orgos.core.state.snapshot import JOURNAL, command
from orgos.core.state.transaction import Transaction
from orgos.features.gate import protected, settings
from orgos.features.gate.events import FileChange, GateChanged
from orgos.files import text, write

_BASELINE_FILE = "protected.json"
_MAX_NAMED = 5
_UNREADABLE = -1  # as a fingerprint
# orgos itself writes this block into a role's file, so a change in it is not reported.
_LESSONS = rb"(?s)<!-- orgos:lessons\b.*?<!-- /orgos:lessons -->"


class _Baseline(NamedTuple):
    """How the protected files were when a run started. It is kept in the run's folder, as a JSON list."""

    areas: list[str]
    fingerprints: dict[str, int]
    journal: dict[str, list[int]]  # the length and checksum of each of its files


def alert_name(run_id: str) -> str:
    return f"protected-{run_id}"


def take_baseline(tx: Transaction, run: Run) -> None:
    job = tx.memo(jobs.usable).get(run.job)
    is_rehearsal = tx.journal_name() is None
    is_built_in_job = job and job.do and not run.role
    if is_rehearsal or is_built_in_job:
        return  # no agent or command will run
    areas = [*protected.FOUNDERS_AREAS, *settings.read_gates(tx).protect, *_hook_settings(tx, run)]
    baseline = _Baseline(
        areas=areas,
        fingerprints=_fingerprints(tx.root, areas),
        journal={path: _length_and_checksum(tx.root / path) for path in _files(tx.root, [JOURNAL])},
    )
    write.replace(_baseline_file(tx, run), json.dumps(baseline))


def report_changes(tx: Transaction, run: Run) -> None:
    file = _baseline_file(tx, run)
    baseline = _read_baseline(file)
    if baseline is None:
        return
    if changes := _changes_since(baseline, tx.root):
        tx.record(GateChanged(run=run.id, role=run.role or None, files=changes))
        alerts.raise_alert(tx, alert_name(run.id), _describe(changes, run))
    file.unlink()


def accept_pulled(company: Company, paths: Collection[str]) -> None:
    """Put the files that a sync pulled into each live run's baseline, so that no run is blamed for them."""
    pulled = set(paths)
    for file in company.own.glob(f"runs/*/{_BASELINE_FILE}"):
        if baseline := _read_baseline(file):
            current = _fingerprints(company.root, baseline.areas)
            kept = {path: mark for path, mark in baseline.fingerprints.items() if path not in pulled}
            arrived = {path: mark for path, mark in current.items() if path in pulled}
            write.replace(file, json.dumps(baseline._replace(fingerprints=kept | arrived)))


def _hook_settings(tx: Transaction, run: Run) -> list[str]:
    """Those in the root, and in the folder where the run's role works."""
    folders = {""}
    if role := tx.team.roles.get(run.role):
        folders.add(role.header.workdir)
    return [str(Path(folder, name)) for folder in folders for name in protected.HOOK_SETTINGS]


def _baseline_file(tx: Transaction, run: Run) -> Path:
    return runs.folder(tx.clone.own, run.id) / _BASELINE_FILE


def _read_baseline(file: Path) -> _Baseline | None:
    try:
        areas, fingerprints, journal = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None  # the run has none, or `.orgos/` has been cleared
    return _Baseline(areas=areas, fingerprints=fingerprints, journal=journal)


def _changes_since(baseline: _Baseline, root: Path) -> dict[str, FileChange]:
    before = baseline.fingerprints
    after = _fingerprints(root, baseline.areas)
    changes: dict[str, FileChange] = {}
    for path in sorted(before | after):
        if path not in before:
            changes[path] = "added"
        elif path not in after:
            changes[path] = "removed"
        elif before[path] != after[path]:
            changes[path] = "changed"
    # The journal grows during every run, so only what it held at the start must be as it was.
    for path, (length, checksum) in baseline.journal.items():
        if _length_and_checksum(root / path, limit=length) != [length, checksum]:
            changes[path] = "rewritten"
    return changes


def _describe(changes: dict[str, FileChange], run: Run) -> str:
    named = ", ".join(f"{path} ({how})" for path, how in list(changes.items())[:_MAX_NAMED])
    if len(changes) > _MAX_NAMED:
        named += f" and {len(changes) - _MAX_NAMED} more"
    # The brief cuts a long alert, and the command must survive that.
    who = run.role or run.job
    report = text.one_line(f"Protected files changed while {who} ran: {named}.", limit=220)
    return f"{report} To take the run back: `{command('runs undo', run.id)}`."


def _files(root: Path, areas: list[str]) -> list[str]:
    """Relative to the root, and without the temporary files of a write that is under way."""
    paths = (path for area in areas for path in protected.files_in(str(root), area))
    return [os.path.relpath(path, root) for path in paths if not Path(path).name.startswith(".orgos-")]


def _fingerprints(root: Path, areas: list[str]) -> dict[str, int]:
    return {path: _fingerprint(root / path) for path in _files(root, areas)}


def _fingerprint(file: Path) -> int:
    try:
        status = file.stat()
        # Reading a pipe could hang, and reading a large file is slow.
        if not file.is_file() or status.st_size > text.MIB:
            return status.st_mtime_ns
        # The end is stripped, since a first lessons block brings blank lines with it.
        return zlib.crc32(re.sub(_LESSONS, b"", file.read_bytes()).rstrip())
    except OSError:
        return _UNREADABLE


def _length_and_checksum(file: Path, limit: int | None = None) -> list[int]:
    """Of the whole file, or of its first `limit` bytes. A file that cannot be read counts as empty."""
    data = b""
    with suppress(OSError), file.open("rb") as opened:
        data = opened.read(limit)
    return [len(data), zlib.crc32(data)]
