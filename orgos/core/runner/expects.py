"""A job's `expects`: the evidence, a fresh file or a passing command, without which a run has failed."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from orgos.core.schedule import due, jobs, runs
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.files.records import Also, Argv, Spelled, unwrap


class Evidence(NamedTuple):
    files: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    since: int | None = None  # for a slot's later runs: when its first began, by the file system's clock


def _evidence(value: Any) -> Evidence:
    given = {key.casefold(): it for key, it in value.items()} if isinstance(value, dict) else {"file": value}
    if odd := given.keys() - {"file", "files", "command"}:
        raise ValueError(unknown("key", odd.pop(), ("file", "command")))
    files = given.get("file") or given.get("files") or []
    files = [files] if isinstance(files, str) else files
    if not isinstance(files, list) or not all(isinstance(it, str) and it[:1] not in "-" for it in files):
        raise ValueError("does not name files. Write {file: reports/*.md} or {command: [make, test]}.")
    command = unwrap(Argv)[1][0].convert(given["command"]) if given.get("command") else ()
    return Evidence(tuple(files), command)


class _Job(NamedTuple):
    expects: Annotated[Evidence | None, Spelled(_evidence, shaped=True), Also("expect")] = None


class _Jobs(NamedTuple):
    jobs: dict[str, _Job | None] = {}


def of(snap: Snapshot, run: Run) -> Evidence | None:
    """What this run must show. Of a job's several roles, that falls to the last one with anything to do."""
    job = snap.memo(jobs.usable).get(run.job)
    if not job or run.slot is None:
        return None
    keys = snap.docs.file(jobs.PATH, _Jobs).need().jobs.get(run.job, _Job())
    if keys is None:
        raise OrgosError(f"{run.job}: its 'expects' cannot be read. See: orgos check", jobs.PATH)
    slot = snap.ledger.get(runs.SLOTS, runs.slot_id(run.job, run.slot))
    if not keys.expects or not slot or run.role not in slot.roles:
        return keys.expects
    later = slot.roles[slot.roles.index(run.role) + 1 :]
    if any(due.needs_turn(snap, job, role) for role in later):
        return None
    locks = [runs.folder(snap.clone.own, it.id) / "lock" for it in slot.runs if it.role != run.role]
    return keys.expects._replace(
        since=min((it.stat().st_mtime_ns for it in locks if it.exists()), default=None)
    )


def stamps(pattern: str, folders: Iterable[Path]) -> set[tuple[int, int, int]]:
    """The time of last change, size and inode of each file that matches in any of the folders."""
    found = set()
    for folder in folders:
        literal = os.path.expanduser(pattern)
        for name in {literal, *glob.iglob(literal, root_dir=folder, recursive=True)}:
            with suppress(OSError):
                status = (folder / name).stat()
                found.add((status.st_mtime_ns, status.st_size, status.st_ino))
    return found


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.docs.file(jobs.PATH, _Jobs).problems
