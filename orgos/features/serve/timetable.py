"""The jobs with their next times, and the next instant at which time alone makes something due."""

from typing import Any

from orgos.core.schedule import due, jobs
from orgos.core.schedule.jobs import Job
from orgos.core.schedule.runs import JOBS
from orgos.core.signals import routing
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import brakes, wakes


def rows(snap: Snapshot) -> list[dict[str, Any]]:
    """Every job, the soonest first. `owed` is its oldest slot that is due and that no tick has come for."""
    snap.settings_file.need()
    snap.memo(jobs.read_file).need()
    usable, written = snap.memo(jobs.usable), jobs.written(snap) or {}
    found = [_row(snap, name, job) for name, job in usable.items()]
    blank = dict.fromkeys(("cron", "timezone", "runs", "machine", "next", "owed"))
    broken = [{"job": name, **blank, "state": "broken"} for name in written if name not in usable]
    return [row for _, row in sorted(found, key=lambda pair: pair[0])] + broken


def next_instant(snap: Snapshot) -> float | None:
    instants = [
        routing.next_change(snap),
        *(standing.next for standing in snap.ledger.live(JOBS).values()),
        *(brake.until for brake in snap.memo(brakes.on).values()),
        *(call.ready for call in snap.memo(wakes.calls)),
    ]
    return min((at for at in instants if at and at > snap.now), default=None)


def _row(snap: Snapshot, name: str, job: Job) -> tuple[tuple[bool, float], dict[str, Any]]:
    paused, owed = jobs.is_paused(snap, name, job), due.owed_from(snap, name, job)
    upcoming = next(jobs.slots(snap, job, snap.now))
    failing = brakes.holding(snap, "failing", f"job:{name}")
    return (paused, upcoming), {
        "job": name,
        "cron": job.cron,
        "timezone": jobs.zone(snap, job).key,
        "runs": ": ".join(filter(None, (job.do, ", ".join(jobs.roles(snap, job)), " ".join(job.command)))),
        "machine": jobs.owner(snap, name, job) or machines.primary(snap) or None,
        "next": None if paused else snap.iso(upcoming),
        "owed": snap.iso(owed) if owed and owed <= snap.now and not paused else None,
        "state": "paused" if paused else "failing" if failing else "on",
    }
