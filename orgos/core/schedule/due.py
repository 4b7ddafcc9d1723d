"""What is due: pure decisions over a snapshot, which a real tick and a dry run both act on."""

from collections.abc import Iterator
from itertools import islice, takewhile

from orgos.core.schedule import cron, jobs, retries
from orgos.core.schedule.events import JobMet, MissedSlots, SlotClaimed, SlotEnded
from orgos.core.schedule.failures import FAILURES
from orgos.core.schedule.feature import ScheduleFeature
from orgos.core.schedule.jobs import Job
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import FURTHEST_CLAIMS, JOBS, RUNS, SLOTS, JobState, Run, Slot, slot_id
from orgos.core.signals import inbox
from orgos.core.signals.drafts import Draft
from orgos.core.state import machines
from orgos.core.state.events import JournalRewound
from orgos.core.state.features import Fault
from orgos.core.state.snapshot import Snapshot
from orgos.files import times

MAX_MISSED = 10_000  # missed slots are counted up to here
# A job that is back in the file this soon was only half saved, and owes what it owed.
_RETURN_WITHIN = times.HOUR


def job_changes(snap: Snapshot) -> Iterator[JobMet]:
    """Events for jobs that are new, changed, paused, resumed or gone."""
    states = snap.ledger.live(JOBS)
    for name, job in snap.memo(jobs.usable).items():
        state = states.get(name, JobState())
        paused = jobs.is_paused(snap, name, job)
        owner = jobs.owner(snap, name, job)
        terms = _terms(snap, job, owner, paused=paused)
        if machines.is_here(snap, owner) and terms != state.terms:
            first_slot = None if paused else _first_slot(snap, job, state, terms)
            yield JobMet(job=name, terms=terms, next=first_slot)
    written = jobs.written(snap)
    if written is None:
        return  # while the file cannot be read, no job is known to be gone
    for name, state in states.items():
        if name not in written and state.terms and machines.is_here(snap):
            yield JobMet(job=name, terms="")


def _terms(snap: Snapshot, job: Job, owner: str, *, paused: bool) -> str:
    """All that decides when and where a job runs. It is stored, so its form must not change."""
    machine = owner or machines.primary(snap)
    terms = f"{job.cron} {jobs.zone(snap, job).key} {machine}".strip()
    return f"{terms} paused" if paused else terms


def _first_slot(snap: Snapshot, job: Job, state: JobState, terms: str) -> float:
    """A job with new terms owes slots from this minute, and never one that was claimed before."""
    this_minute = snap.now // times.MINUTE * times.MINUTE
    # `jobs.slots` leaves out the instant that it is given, so it gets the second before.
    after = max(this_minute - 1, state.last)
    removal = state.removal
    if removal and removal.owed_from and removal.terms == terms and snap.now - removal.at <= _RETURN_WITHIN:
        after = removal.owed_from - 1
    return next(jobs.slots(snap, job, after))


def slot_claims(snap: Snapshot, until: float) -> Iterator[SlotClaimed]:
    """Events that claim each job's newest owed slot up to `until`, with the older ones as missed.

    Built-in jobs are owed up to now, so that no long run keeps the brief waiting.
    """
    busy = {slot.job for slot in snap.ledger.live(SLOTS).values()}
    states = snap.ledger.live(JOBS)
    for name, job in snap.memo(jobs.usable).items():
        if name in busy:
            continue  # a job has one slot at a time, and those that pass meanwhile stay owed
        if name not in states or (states[name].next or 0) > snap.now:
            continue
        oldest = owed_from(snap, name, job)
        limit = snap.now if job.built_in else min(until, snap.now)
        if oldest is not None and oldest <= limit and machines.is_here(snap, jobs.owner(snap, name, job)):
            claim = _claim(snap, name, job, oldest=oldest, limit=limit)
            if not _was_claimed(snap, name, claim.slot):
                yield claim


def _claim(snap: Snapshot, name: str, job: Job, *, oldest: float, limit: float) -> SlotClaimed:
    newest = oldest
    upcoming = next(jobs.slots(snap, job, oldest))
    missed = None
    if upcoming <= limit:
        zone = jobs.zone(snap, job)
        # More than one slot is owed. The newest is found directly, since the count below is capped.
        newest = cron.latest(job.cron, zone, limit)
        upcoming = next(jobs.slots(snap, job, newest))
        older = takewhile(lambda slot: slot < newest, jobs.slots(snap, job, oldest - 1))
        count = len(list(islice(older, MAX_MISSED)))
        missed = MissedSlots(first=oldest, count=count, cron=job.cron, zone=zone.key)
    roles = tuple(jobs.roles(snap, job)) or ("",)  # a job without roles still has one turn
    return SlotClaimed(
        job=name, slot=newest, roles=roles, machine=snap.clone.machine, next=upcoming, missed=missed
    )


def owed_from(snap: Snapshot, name: str, job: Job) -> float | None:
    """A job's oldest slot that has no outcome, which may lie ahead. None if it is paused or no tick has met it."""
    state = snap.ledger.live(JOBS).get(name, JobState())
    oldest = state.next
    if oldest is None:
        return None
    # The events that a rewind lost may have run slots until then, and none may run twice.
    settled_until = max(state.last, snap.memo(_rewound_at))
    if oldest <= settled_until:
        oldest = next(jobs.slots(snap, job, settled_until))
    has_clock_gone_back = oldest <= snap.ledger.live(FURTHEST_CLAIMS).get(name, 0)
    if has_clock_gone_back and oldest <= snap.now:
        return _first_unclaimed(snap, name, job, oldest)
    return oldest


def _first_unclaimed(snap: Snapshot, name: str, job: Job, oldest: float) -> float:
    """Where a clock that was ahead has been through these slots before."""
    newest = cron.latest(job.cron, jobs.zone(snap, job), snap.now)
    start = newest if _was_claimed(snap, name, newest) else oldest  # a claim stands for the older slots too
    return next(slot for slot in jobs.slots(snap, job, start - 1) if not _was_claimed(snap, name, slot))


def _was_claimed(snap: Snapshot, job: str, slot: float) -> bool:
    if slot > snap.ledger.live(FURTHEST_CLAIMS).get(job, 0):
        return False
    return snap.ledger.get(SLOTS, slot_id(job, slot)) is not None


def _rewound_at(snap: Snapshot) -> float:
    rewound = snap.latest(JournalRewound, {JournalRewound.machine: snap.clone.machine})
    return rewound.at if rewound else 0


def next_turn(snap: Snapshot, slot: Slot) -> Request | None:
    """The run that a slot wants next, or None if every role has had its turn."""
    job = snap.memo(jobs.usable).get(slot.job)
    request = Request(role="", prompt=job.prompt if job else "", job=slot.job, slot=slot.at)
    if failed := retries.awaiting(snap, slot):
        return request._replace(role=failed.role, attempt=failed.attempt + 1)
    had_turn = {run.role for run in slot.runs}
    role = next((role for role in slot.roles if role not in had_turn), None)
    return None if role is None else request._replace(role=role)


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """Why the run must not start now: the core's reasons first, then the features'."""
    job = snap.memo(jobs.usable).get(request.job)
    if request.job and not job:
        written = jobs.written(snap)
        if written is not None and request.job not in written:
            return Veto("skipped", "the job was removed")
        # It may be in the middle of an edit, so its slot is kept.
        return Veto("wait", "its job cannot be read")
    if refusal := _veto_early_retry(snap, request):
        return refusal
    if request.role and (refusal := _veto_role(snap, request, job)):
        return refusal
    return veto_of_features(snap, request)


def _veto_early_retry(snap: Snapshot, request: Request) -> Veto | None:
    """One that a person asks for need not wait."""
    if request.attempt == 1 or request.why != "schedule" or request.slot is None:
        return None
    slot = snap.ledger.get(SLOTS, slot_id(request.job, request.slot))
    due_at = retries.due_at(snap, slot) if slot else None
    if due_at and due_at > snap.now:
        return Veto("wait", f"it failed, and attempt {request.attempt} starts {snap.when(due_at)}")
    return None


def _veto_role(snap: Snapshot, request: Request, job: Job | None) -> Veto | None:
    running = [run for run in snap.ledger.live(RUNS).values() if run.role]
    if any(run.role == request.role for run in running):
        return Veto("wait", f"{request.role} is running already")
    if job and not needs_turn(snap, job, request.role):
        return Veto("skipped", "no work")
    # A run that a role has handed down works in the place of the one that waits for it.
    counted = sum(run.why != "delegated" for run in running)
    if counted >= max(snap.settings.concurrency, 1) and request.why != "delegated":
        return Veto("wait", f"{counted} agents are running, which is the company's 'concurrency'")
    return None


def veto_of_features(snap: Snapshot, request: Request) -> Veto | None:
    """The veto of the first feature that has one."""
    for feature in snap.features.applicable(ScheduleFeature):
        try:
            if refusal := feature.veto(snap, request):
                return refusal
        except Exception as error:
            # It might have said no, as a budget does. The run is asked for again, so nothing is lost.
            snap.features.faults.append(Fault(feature.name, error))
            return Veto("wait", f"the {feature.name} feature failed to say whether it may run")
    return None


def needs_turn(snap: Snapshot, job: Job, role: str) -> bool:
    """Whether the role has anything to do in a run of this job."""
    if job.prompt or job.do:
        return True
    return bool(inbox.open_for(snap, role)) or has_other_work(snap, role)


def has_other_work(snap: Snapshot, role: str) -> bool:
    """Whether a feature has work for the role, besides its signals."""
    return any(snap.features.each(ScheduleFeature, lambda feature: feature.has_work(snap, role)))


def slot_ending(snap: Snapshot, slot: Slot) -> SlotEnded:
    """The event that ends a slot whose roles have all had their turn. Its job emits only if none failed."""
    last_attempts = retries.last_attempts(slot)
    for run in last_attempts:
        if run.outcome and run.outcome in FAILURES:
            names_role = run.role and len(last_attempts) > 1
            reason = f"{run.role}: {run.reason}" if names_role else run.reason
            return SlotEnded(job=slot.job, slot=slot.at, outcome=run.outcome, reason=reason, run=run.id)
    succeeded = [run for run in last_attempts if run.outcome == "ok"]
    if not succeeded:
        return SlotEnded(job=slot.job, slot=slot.at, outcome="skipped")
    return SlotEnded(job=slot.job, slot=slot.at, outcome="ok", sends=_emitted(snap, slot, succeeded))


def _emitted(snap: Snapshot, slot: Slot, succeeded: list[Run]) -> tuple[Draft, ...]:
    job = snap.memo(jobs.usable).get(slot.job)
    if not job or not job.emits:
        return ()
    paragraphs = [f"The job {slot.job} of {snap.when(slot.at)} has finished."]
    for run in succeeded:
        if run.output:
            paragraphs.append(f"{run.role}: {run.output}" if len(succeeded) > 1 else run.output)
    draft = Draft(
        title=f"{slot.job} finished",
        body="\n\n".join(paragraphs),
        sender=succeeded[-1].role or "orgos",
        cause=slot.id,  # the signal's id derives from it, so that a slot emits only once
        rule="emits",
        hops=1,
    )
    return tuple(draft._replace(type=signal_type) for signal_type in job.emits)
