"""A garden job's own keys in schedules.yaml, and what `orgos check` says of them."""

from collections.abc import Iterator
from typing import NamedTuple

from orgos.core.boot import reads
from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import Problem


class JobKeys(NamedTuple):
    reads: tuple[str, ...] = ()
    lines: dict[str, int] = {}  # no key of the file: the reader puts each key's line number here


class Schedules(NamedTuple):
    jobs: dict[str, JobKeys | None] = {}


def job_keys(snap: Snapshot, job: str) -> JobKeys:
    schedules = snap.docs.file(jobs.PATH, Schedules).record or Schedules()
    return schedules.jobs.get(job) or JobKeys()


def problems(snap: Snapshot) -> Iterator[Problem]:
    for name, job in snap.memo(jobs.usable).items():
        if job.do != "garden":
            continue
        yield from snap.docs.file(jobs.PATH, Schedules).problems
        keys = job_keys(snap, name)
        yield from reads.expand(snap, keys.reads, jobs.PATH, keys.lines.get("reads")).problems
        if not job.role:
            message = f"{name}: a garden needs reviewers. Add 'roles: [a, b]'."
            yield Problem(jobs.PATH, job.lines.get("do"), "error", message)
