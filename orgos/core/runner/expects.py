"""A job's `expects`: the evidence, a fresh file or a passing command, without which a run has failed."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.core.runner import process
from orgos.core.runner.assignment import Launch
from orgos.core.runner.evidence import Evidence, JobKeys, ScheduleKeys, matching
from orgos.core.schedule import due, jobs, runs
from orgos.core.schedule.dispatch import Result
from orgos.core.schedule.runs import Run, Slot
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.errors import OrgosError

_COMMAND_TIMEOUT = 10 * times.MINUTE


class _Stamp(NamedTuple):
    """What tells one version of a file from another."""

    changed_ns: int
    size: int
    inode: int


def enforce(launch: Launch, workdir: Path, env: Mapping[str, str], work: Callable[[], Result]) -> Result:
    """Do the work, and fail it unless there is what its job `expects`."""
    with launch.company.read() as snap:
        evidence = _evidence_due(snap, launch.run)
    if not evidence:
        return work()
    folders = {workdir, launch.company.root}
    # Versions are compared, and not times: a file's time comes from another clock than the run's.
    before = {pattern: _stamps(pattern, folders) for pattern in evidence.files}
    result = work()
    if result.outcome != "ok":
        return result
    for pattern in evidence.files:
        after = _stamps(pattern, folders)
        if not _was_written(before[pattern], after, evidence.since):
            state = "was not written in this run" if after else "does not exist"
            return result._replace(outcome="failed", reason=f"expects the file {pattern}, which {state}")
    if evidence.command:
        program = process.Program(argv=evidence.command, cwd=workdir, env=env, timeout=_COMMAND_TIMEOUT)
        return _require_passing(launch, program, result)
    return result


def _evidence_due(snap: Snapshot, run: Run) -> Evidence | None:
    """What this run must show. Of a job's several roles, that falls to the last one with anything to do."""
    job = snap.memo(jobs.usable).get(run.job)
    if not job or run.slot is None:
        return None
    keys = snap.docs.file(jobs.PATH, ScheduleKeys).need().jobs.get(run.job, JobKeys())
    if keys is None:
        raise OrgosError(f"{run.job}: its 'expects' cannot be read. See: orgos check", jobs.PATH)
    slot = snap.ledger.get(runs.SLOTS, runs.slot_id(run.job, run.slot))
    if not keys.expects or not slot or run.role not in slot.roles:
        return keys.expects
    later_roles = slot.roles[slot.roles.index(run.role) + 1 :]
    if any(due.needs_turn(snap, job, role) for role in later_roles):
        return None
    return keys.expects._replace(since=_colleagues_began(snap, slot, run.role))


def _colleagues_began(snap: Snapshot, slot: Slot, role: str) -> int | None:
    """When the slot's first run of another role began, in nanoseconds. Its files count as evidence too."""
    # The lock file's time is used, since it comes from the same clock as the evidence's.
    locks = [runs.lock_file(snap.clone.own, run.id) for run in slot.runs if run.role != role]
    return min((lock.stat().st_mtime_ns for lock in locks if lock.exists()), default=None)


def _stamps(pattern: str, folders: Iterable[Path]) -> set[_Stamp]:
    """A stamp for each file that matches in any of the folders."""
    stamps = set()
    for folder in folders:
        for name in matching(pattern, folder):
            with suppress(OSError):
                status = (folder / name).stat()
                stamps.add(_Stamp(changed_ns=status.st_mtime_ns, size=status.st_size, inode=status.st_ino))
    return stamps


def _was_written(before: set[_Stamp], after: set[_Stamp], since: int | None) -> bool:
    if after - before:
        return True
    return since is not None and any(stamp.changed_ns >= since for stamp in after)


def _require_passing(launch: Launch, program: process.Program, result: Result) -> Result:
    check = process.result_of(launch.spawn(program), program.timeout)
    if check.outcome == "ok":
        return result
    reason = f"expects `{' '.join(program.argv)}` to pass: {check.reason}"
    # It is the check that took too long, and not the run.
    outcome = "failed" if check.outcome == "timeout" else check.outcome
    return result._replace(outcome=outcome, reason=reason)
