"""The report of protected files that changed during a run, by whatever means."""

import json
import os
import re
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from orgos.core.company import Company
from orgos.core.schedule import jobs, runs
from orgos.core.schedule.runs import Run
from orgos.core.state import alerts
from orgos.core.state.snapshot import JOURNAL
from orgos.core.state.transaction import Transaction
from orgos.features.gate import protected, settings
from orgos.features.gate.policy import PATH
from orgos.files import text, write

_LESSONS = rb"(?s)<!-- orgos:lessons\b.*?<!-- /orgos:lessons -->"


def started(tx: Transaction, run: Run) -> None:
    job = tx.memo(jobs.usable).get(run.job)
    if tx.journal_name() is None or (job and job.do and not run.role):
        return  # a rehearsal, or orgos's own work
    gates = tx.docs.file(PATH, settings.Gates, settings.parse).record or settings.Gates()
    role = tx.team.roles.get(run.role)
    folders = {"", role.header.workdir if role else ""}
    hook = [os.path.join(folder, name) for folder in folders for name in protected.SETTINGS]
    areas = [*protected.COMPANY, *gates.protect, *hook]
    journal = {path: _start_of(tx.root / path) for path in _files(tx.root, [JOURNAL])}
    write.replace(_record(tx, run), json.dumps([areas, _fingerprints(tx.root, areas), journal]))


def ended(tx: Transaction, run: Run) -> None:
    try:
        areas, before, journal = json.loads(_record(tx, run).read_bytes())
    except (OSError, ValueError):
        return
    after = _fingerprints(tx.root, areas)
    changed = {
        path: "added" if path not in before else "changed" if path in after else "removed"
        for path in sorted(before | after)
        if before.get(path) != after.get(path)
    }
    changed |= {
        path: "rewritten" for path, old in journal.items() if _start_of(tx.root / path, old[0]) != old
    }
    if changed:
        tx.untyped_record("gate.changed", run=run.id, role=run.role or None, files=changed)
        named = ", ".join(f"{path} ({how})" for path, how in list(changed.items())[:5])
        more = f" and {len(changed) - 5} more" if len(changed) > 5 else ""
        message = f"Protected files changed while {run.role or run.job} ran: {named}{more}."
        alerts.raise_alert(tx, f"protected-{run.id}", message)
    _record(tx, run).unlink()


def accept_pulled(company: Company, paths: Collection[str]) -> None:
    """What a sync brought from another machine is not the doing of a run that is going here."""
    for record in company.own.glob("runs/*/protected.json"):
        with suppress(OSError, ValueError):
            areas, before, journal = json.loads(record.read_bytes())
            now, arrived = _fingerprints(company.root, areas), set(paths)
            kept = {path: mark for path, mark in before.items() if path not in arrived}
            write.replace(
                record, json.dumps([areas, kept | {p: now[p] for p in arrived & now.keys()}, journal])
            )


def _record(tx: Transaction, run: Run) -> Path:
    return runs.folder(tx.clone.own, run.id) / "protected.json"


def _files(root: Path, areas: list[str]) -> list[str]:
    found = (path for area in areas for path in protected.files(str(root), area))
    return [os.path.relpath(path, root) for path in found if not os.path.basename(path).startswith(".orgos-")]


def _fingerprints(root: Path, areas: list[str]) -> dict[str, int]:
    found = {}
    for path in _files(root, areas):
        found[path], file = -1, root / path  # stays for a file that cannot be read
        with suppress(OSError):
            if not file.is_file() or file.stat().st_size > text.MIB:
                found[path] = file.stat().st_mtime_ns
            else:
                found[path] = zlib.crc32(re.sub(_LESSONS, b"", file.read_bytes()).rstrip())
    return found


def _start_of(file: Path, size: int = -1) -> list[int]:
    """The length and checksum of a file's first bytes, which appending leaves as they are."""
    with suppress(OSError), file.open("rb") as opened:
        data = opened.read(size)
        return [len(data), zlib.crc32(data)]
    return [0, 0]
