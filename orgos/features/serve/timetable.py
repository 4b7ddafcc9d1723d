"""The jobs with their next times, and the next instant at which time alone makes something due."""

from typing import Literal, TypedDict

from orgos.core.schedule import due, jobs, retries
from orgos.core.schedule.jobs import Job
from orgos.core.schedule.runs import JOBS, SLOTS
from orgos.core.signals import routing
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import wakes
from orgos.features.brakes.state import active_brakes, find_brake

JobState = Literal["on", "paused", "failing", "broken"]


class JobRow(TypedDict):
    job: str
    cron: str | None
    timezone: str | None
    runs: str | None  # what it runs, in words
    machine: str | None
    next: str | None
    owed: str | None  # its oldest slot that is due and that no tick has come for
    state: JobState


def rows(snap: Snapshot) -> list[JobRow]:
    """Every job, the soonest first, then those that are paused, then those that cannot be read."""
    snap.settings_file.need()
    snap.memo(jobs.read_file).need()
    usable = snap.memo(jobs.usable)
    upcoming = {name: next(jobs.slots(snap, job, snap.now)) for name, job in usable.items()}
    listed = [_row(snap, name, job, upcoming[name]) for name, job in usable.items()]
    listed.sort(key=lambda row: (row["state"] == "paused", upcoming[row["job"]]))
    return listed + [_broken_row(name) for name in jobs.written(snap) or () if name not in usable]


def next_instant(snap: Snapshot) -> float | None:
    instants = [
        routing.next_change(snap),
        *(standing.next for standing in snap.ledger.live(JOBS).values()),
        *(retries.due_at(snap, slot) for slot in snap.ledger.live(SLOTS).values()),
        *(brake.until for brake in active_brakes(snap).values()),
        *(wake.not_before for wake in wakes.pending_wakes(snap)),
    ]
    return min((at for at in instants if at and at > snap.now), default=None)


def _row(snap: Snapshot, name: str, job: Job, upcoming: float) -> JobRow:
    state = _state(snap, name, job)
    owed = due.owed_from(snap, name, job)
    is_owed = owed is not None and owed <= snap.now and state != "paused"
    actions = (job.do, ", ".join(jobs.roles(snap, job)), " ".join(job.command))
    return JobRow(
        job=name,
        cron=job.cron,
        timezone=jobs.zone(snap, job).key,
        runs=": ".join(action for action in actions if action),
        machine=jobs.owner(snap, name, job) or machines.primary(snap) or None,
        next=None if state == "paused" else snap.iso(upcoming),
        owed=snap.iso(owed) if is_owed else None,
        state=state,
    )


def _state(snap: Snapshot, name: str, job: Job) -> JobState:
    if jobs.is_paused(snap, name, job):
        return "paused"
    return "failing" if find_brake(snap, "failing", f"job:{name}") else "on"


def _broken_row(name: str) -> JobRow:
    return JobRow(
        job=name, cron=None, timezone=None, runs=None, machine=None, next=None, owed=None, state="broken"
    )
