"""What is due: pure decisions over a snapshot, which `tick` and a rehearsal both act on."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

from orgos.core.schedule import cron, jobs
from orgos.core.schedule.feature import ScheduleFeature
from orgos.core.schedule.jobs import Job
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import JOBS, RUNS, SLOTS, Slot, Standing
from orgos.core.signals import inbox
from orgos.core.signals.drafts import Draft
from orgos.core.state import alerts, machines
from orgos.core.state.features import Fault
from orgos.core.state.snapshot import Snapshot
from orgos.files import times

RETURN = times.HOUR  # a job that is back in the file this soon was only half saved, and owes what it owed
COUNTED = 10_000  # missed slots are counted up to here


def meetings(snap: Snapshot) -> Iterator[dict[str, Any]]:
    """Events for jobs that are new, changed, paused, resumed or gone. A job owes slots from this minute."""
    standings, written = snap.ledger.live(JOBS), jobs.written(snap)
    for name, job in snap.memo(jobs.usable).items():
        standing, paused = standings.get(name, Standing()), jobs.is_paused(snap, name, job)
        machine = jobs.owner(snap, name, job)
        terms = f"{job.cron} {jobs.zone(snap, job).key} {machine or machines.primary(snap)}".strip()
        terms += " paused" if paused else ""
        if machines.is_here(snap, machine) and terms != standing.terms:
            since = max(snap.now // times.MINUTE * times.MINUTE - 1, standing.last)
            left, old_terms, owed = standing.gone or (0, "", None)
            if owed and old_terms == terms and snap.now - left <= RETURN:
                since = owed - 1
            upcoming = None if paused else times.iso(next(jobs.slots(snap, job, since)))
            yield {"event": "job.met", "job": name, "terms": terms, "next": upcoming}
    for name, standing in standings.items():
        if written is not None and name not in written and standing.terms and machines.is_here(snap):
            yield {"event": "job.met", "job": name, "terms": ""}


def claims(snap: Snapshot, until: float) -> Iterator[dict[str, Any]]:
    """Events that claim each job's newest owed slot up to `until`, with the older ones as missed.

    Built-in jobs are owed up to now, so that no long run keeps the brief waiting.
    """
    busy = {slot.job for slot in snap.ledger.live(SLOTS).values()}
    ripe = {name for name, standing in snap.ledger.live(JOBS).items() if (standing.next or 0) <= snap.now}
    for name, job in snap.memo(jobs.usable).items():
        first = owed_from(snap, name, job) if name in ripe else None
        limit = snap.now if job.built_in else min(until, snap.now)
        if (
            first is None
            or first > limit
            or name in busy
            or not machines.is_here(snap, jobs.owner(snap, name, job))
        ):
            continue
        newest, upcoming = first, next(jobs.slots(snap, job, first))
        gap = None
        if upcoming <= limit:
            newest = cron.latest(job.cron, jobs.zone(snap, job), limit)
            upcoming = next(jobs.slots(snap, job, newest))
            older = islice(takewhile(newest.__gt__, jobs.slots(snap, job, first - 1)), COUNTED)
            gap = {"from": times.iso(first), "count": len(list(older)), "cron": job.cron}
        yield {
            "event": "slot.claimed",
            "job": name,
            "slot": times.iso(newest),
            "roles": jobs.roles(snap, job) or [""],
            "machine": snap.clone.machine,
            "next": times.iso(upcoming),
            "missed": gap and gap | {"zone": jobs.zone(snap, job).key},
        }


def owed_from(snap: Snapshot, name: str, job: Job) -> float | None:
    """A job's oldest slot that has no outcome, which may lie ahead. None if it is paused or no tick has met it."""
    first, rewound = snap.ledger.live(JOBS).get(name, Standing()).next, snap.memo(_rewound_at)
    return next(jobs.slots(snap, job, rewound)) if first is not None and first <= rewound else first


def _rewound_at(snap: Snapshot) -> float:
    event = snap.untyped_latest("journal.rewound", machine=snap.clone.machine)
    return event.at if event else 0


def next_turn(snap: Snapshot, slot: Slot) -> Request | None:
    """The run that a slot wants next, or None if every role has had its turn."""
    job, done = snap.memo(jobs.usable).get(slot.job), {run.role for run in slot.runs}
    role = next((role for role in slot.roles if role not in done), None)
    return None if role is None else Request(role, "schedule", job.prompt if job else "", slot.job, slot.at)


def veto(snap: Snapshot, request: Request) -> Veto | None:
    job = snap.memo(jobs.usable).get(request.job)
    if request.job and not job:
        written = jobs.written(snap)
        gone = written is not None and request.job not in written
        return Veto("skipped", "the job was removed") if gone else Veto("wait", "its job cannot be read")
    if request.role:
        running = [run for run in snap.ledger.live(RUNS).values() if run.role]
        if any(run.role == request.role for run in running):
            return Veto("wait", f"{request.role} is running already")
        if job and not (job.prompt or job.do or has_work(snap, request.role)):
            return Veto("skipped", "no work")
        # A run that a role has handed down works in the place of the one that waits for it.
        counted = sum(run.why != "delegated" for run in running)
        if counted >= max(snap.settings.concurrency, 1) and request.why != "delegated":
            return Veto("wait", f"{counted} agents are running, which is the company's 'concurrency'")
    return veto_of_features(snap, request)


def veto_of_features(snap: Snapshot, request: Request) -> Veto | None:
    for feature in snap.features.of(ScheduleFeature):
        try:
            if found := feature.veto(snap, request):
                return found
        except Exception as error:
            # It might have said no, as a budget does. The run is asked for again, so nothing is lost.
            snap.features.faults.append(Fault(feature.name, error))
            return Veto("wait", f"the {feature.name} feature failed to say whether it may run")
    return None


def has_work(snap: Snapshot, role: str) -> bool:
    return bool(inbox.of(snap, role)) or has_other_work(snap, role)


def has_other_work(snap: Snapshot, role: str) -> bool:
    """Whether a feature has work for the role, besides its signals."""
    return any(snap.features.each(ScheduleFeature, lambda feature: feature.has_work(snap, role)))


def ending(snap: Snapshot, slot: Slot) -> dict[str, Any]:
    """The event that ends a slot whose roles have all had their turn, with what its job emits."""
    last = list({run.role: run for run in slot.runs}.values())
    bad, good = ([run for run in last if run.outcome in kinds] for kinds in (alerts.FAILURES, ("ok",)))
    event = {"event": "slot.ended", "job": slot.job, "slot": times.iso(slot.at)}
    if bad:
        reason = f"{bad[0].role}: {bad[0].reason}" if bad[0].role and len(last) > 1 else bad[0].reason
        return event | {"outcome": bad[0].outcome, "reason": reason, "run": bad[0].id}
    job = snap.memo(jobs.usable).get(slot.job)
    if not good or not job or not job.emits:
        return event | {"outcome": "ok" if good else "skipped"}
    outputs = (f"{run.role}: {run.output}" if len(good) > 1 else run.output for run in good if run.output)
    body = "\n\n".join([f"The job {slot.job} of {snap.when(slot.at)} has finished.", *outputs])
    draft = Draft(
        "", (), f"{slot.job} finished", body, sender=good[-1].role or "orgos", cause=slot.id, hops=1
    )
    return event | {
        "outcome": "ok",
        "sends": [draft._replace(type=kind, rule="emits").stored() for kind in job.emits],
    }
