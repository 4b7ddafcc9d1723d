"""Slots and runs, folded from the journal."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypedDict, TypeVar
from zoneinfo import ZoneInfo

from orgos.core.schedule import cron
from orgos.core.schedule.events import (
    JobMet,
    MissedSlots,
    Outcome,
    RunEnded,
    RunEvent,
    RunStarted,
    RunStopped,
    SlotClaimed,
    SlotEnded,
)
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.errors import OrgosError
from orgos.files.ledger import SKEW, Topic
from orgos.files.lookups import Fields, Lookup, Past, last_of_each
from orgos.files.queries import PRESENT, Not, Where
from orgos.files.stored import JsonObject, MalformedError, Stored

_Data = TypeVar("_Data", bound=Stored)


class Run(NamedTuple):
    """One turn of a role, a command or a built-in job."""

    id: str
    job: str = ""  # "" where no slot started it
    role: str = ""  # "" for a command or a built-in job
    slot: float | None = None
    attempt: int = 1
    why: str = "schedule"  # or manual, delegated, or a word of the feature that requested it
    machine: str = ""
    started: float = 0
    ended: float | None = None
    outcome: Outcome | None = None  # None while it runs
    reason: str = ""
    output: str = ""  # only its last characters; the whole is in the run's folder
    tokens: int | None = None
    cost_usd: float | None = None
    context_fill: float | None = None
    data: JsonObject = {}  # features' and runners' own fields, from both events
    stopped_by: str = ""  # who has ordered it to stop

    @property
    def listed_at(self) -> float:
        """The time by which it is listed: its slot's, if it has one."""
        return self.slot or self.started


class Slot(NamedTuple):
    """One due time of a job, in which its roles run in turn."""

    job: str
    at: float
    roles: tuple[str, ...]  # ("",) for a command or a built-in job
    machine: str
    runs: tuple[Run, ...] = ()
    outcome: Outcome | None = None

    @property
    def id(self) -> str:
        return slot_id(self.job, self.at)


class Removal(NamedTuple):
    """When a job left the file, and how it stood then, in case it comes back."""

    at: float
    terms: str
    owed_from: float | None


class JobState(NamedTuple):
    """What a job owes: its slots from `next` on, for as long as its `terms` stay the same."""

    terms: str = ""
    next: float | None = None  # None while it is paused or gone
    last: float = 0  # its newest slot that was claimed
    removal: Removal | None = None  # while it is gone


class RunJson(TypedDict):
    id: str
    job: str | None
    role: str | None
    slot: str | None
    attempt: int
    why: str
    machine: str | None
    started: str | None
    ended: str | None
    outcome: Outcome | None
    reason: str | None
    tokens: int | None
    cost_usd: float | None
    context_fill: float | None


def slot_id(job: str, at: float) -> str:
    return f"{job}@{times.iso(at)}"


def folder(own: Path, run: str) -> Path:
    """Where a run's log and lock are, on the machine that ran it. `own` is that clone's `.orgos/`."""
    return own / "runs" / run


def lock_file(own: Path, run: str) -> Path:
    return folder(own, run) / "lock"


def stop_file(own: Path, run: str) -> Path:
    return folder(own, run) / "stop"


def _fold_run(run: Run | None, event: RunEvent, key: str) -> Run:
    if run is None:
        run = Run(
            id=key,
            job=event.job or "",
            role=event.role or "",
            slot=event.slot,
            attempt=event.attempt,
            why=event.why,
            machine=event.machine,
            started=event.at,
        )
    if event.data:
        run = run._replace(data={**run.data, **event.data})
    if isinstance(event, RunStopped):
        return run._replace(stopped_by=run.stopped_by or event.actor)
    # A run that was given up for dead may yet report; no other ending is ever revised.
    if isinstance(event, RunEnded) and run.outcome in (None, "interrupted"):
        return _with_ending(run, event)
    return run


def _with_ending(run: Run, event: RunEnded) -> Run:
    """The run as this event ends it. Usage that an earlier ending gave is kept where this one has none."""
    return run._replace(
        ended=event.at,
        outcome=event.outcome,
        reason=event.reason or "",
        output=event.output or "",
        tokens=run.tokens if event.tokens is None else event.tokens,
        cost_usd=run.cost_usd if event.cost_usd is None else event.cost_usd,
        context_fill=run.context_fill if event.context_fill is None else event.context_fill,
    )


RUNS: Topic[Run, RunEvent] = Topic(
    name="runs",
    events=(RunStarted, RunStopped, RunEnded),
    keys=lambda event: [event.run],
    fold=_fold_run,
    live=lambda run: not run.outcome,
    usual_life=(RunStarted, RunEnded),
)

_SlotEvent = SlotClaimed | SlotEnded | RunEvent


def _slot_keys(event: _SlotEvent) -> list[str]:
    if event.job is None or event.slot is None:
        return []
    return [slot_id(event.job, event.slot)]


def _fold_slot(slot: Slot | None, event: _SlotEvent, key: str) -> Slot | None:
    # Two clones may both claim a slot, or both end it. The first in the journal's order stands.
    if isinstance(event, SlotClaimed):
        return slot or Slot(job=event.job, at=event.slot, roles=event.roles, machine=event.machine)
    if slot is None:
        return None
    if isinstance(event, SlotEnded):
        return slot._replace(outcome=slot.outcome or event.outcome)
    if isinstance(event, RunStarted) and event.why != "schedule":
        # Someone retries a run by hand. The slot ends anew, so that the brief and `emits` follow this attempt.
        slot = slot._replace(outcome=None, machine=event.machine)
    by_id = {run.id: run for run in slot.runs}
    by_id[event.run] = _fold_run(by_id.get(event.run), event, event.run)
    return slot._replace(runs=tuple(by_id.values()))


def _last_lines(past: Past, kind: type[SlotClaimed | SlotEnded], job: str) -> dict[float, int]:
    """For each slot of the job, the `n` of its last line of this kind."""
    last = {}
    for time, n in last_of_each(past.outline(kind, {kind.job: job})).items():
        with suppress(ValueError):  # a malformed line
            last[times.from_iso(time)] = n
    return last


def _unfinished_slots(past: Past) -> Iterator[str]:
    """Those that have not ended since they were claimed, or since a run was retried by hand."""
    for job in past.labels(SlotClaimed.job):
        ended = _last_lines(past, SlotEnded, job)
        opened = list(_last_lines(past, SlotClaimed, job).items())
        retries = past.select(RunStarted, {RunStarted.job: job, RunStarted.why: Not("schedule")})
        opened += [(retry.slot, retry.n) for retry in retries if retry.slot is not None]
        yield from (slot_id(job, at) for at, n in opened if ended.get(at, -1) <= n)


def _slot_events(past: Past, key: str) -> list[_SlotEvent]:
    job, _, time = key.rpartition("@")
    try:
        fields: Fields = {SlotClaimed.job: job, SlotClaimed.slot: times.from_iso(time)}
    except ValueError:
        return []  # no slot has such a key
    claims = past.select(SlotClaimed, fields)
    if not claims:
        return []
    return past.select(SLOTS.events, fields, from_n=claims[0].n)  # nothing before the first claim counts


SLOTS: Topic[Slot, _SlotEvent] = Topic(
    name="slots",
    events=(SlotClaimed, SlotEnded, RunStarted, RunStopped, RunEnded),
    keys=_slot_keys,
    fold=_fold_slot,
    live=lambda slot: not slot.outcome,
    lookup=Lookup(maybe_live=_unfinished_slots, events=_slot_events),
)


def _all_jobs(past: Past) -> list[str]:
    return past.labels(SlotClaimed.job)


def _furthest_claims(past: Past, job: str) -> list[SlotClaimed]:
    """The job's claims from that of its furthest slot on."""
    for at, n in sorted(_last_lines(past, SlotClaimed, job).items(), reverse=True):
        claims = past.select(SlotClaimed, {SlotClaimed.job: job}, from_n=n)
        if any(claim.slot == at and claim.n == n for claim in claims):  # or else its line is malformed
            return claims
    return []


# The latest slot that each job has ever claimed, whatever the clock said then.
FURTHEST_CLAIMS: Topic[float, SlotClaimed] = Topic(
    name="furthest claims",
    events=(SlotClaimed,),
    keys=lambda claim: [claim.job],
    fold=lambda furthest, claim, _: max(furthest or 0, claim.slot),
    lookup=Lookup(maybe_live=_all_jobs, events=_furthest_claims),
)


def _fold_job(old: JobState | None, event: JobMet | SlotClaimed, key: str) -> JobState:
    state = old or JobState()
    if isinstance(event, JobMet):
        if event.terms and event.terms == state.terms:
            return state  # it was met again only because a clock that was behind hid the first meeting
        removal = None
        if not event.terms:
            removal = Removal(at=event.at, terms=state.terms, owed_from=state.next)
        return state._replace(terms=event.terms, next=event.next, removal=removal)
    if event.is_premature:
        return state
    if event.slot <= state.last:
        return state  # another clone's claim of an older slot must not make newer ones owed again
    return state._replace(next=event.next, last=event.slot)


def _job_events(past: Past, job: str) -> list[JobMet | SlotClaimed]:
    """Every meeting, and the claims that no later one has overtaken."""
    meetings = past.select(JobMet, {JobMet.job: job})
    of_job: Fields = {SlotClaimed.job: job}
    latest = past.latest(SlotClaimed, of_job)
    was_removed = any(not meeting.terms for meeting in meetings)  # which keeps how the job stood at that time
    if not latest or latest.is_premature or was_removed:
        return [*meetings, *past.select(SlotClaimed, of_job)]
    # Any claim that was made earlier than this is of an older slot, or is premature.
    rivals = [entry.n for entry in past.outline(SlotClaimed, of_job) if entry.at >= latest.slot - SKEW]
    return [*meetings, *past.select(SlotClaimed, of_job, from_n=min(rivals))]


# `timely`: a claim dated in the future by a wrong clock must not silence its job. `SLOTS` keeps it from running twice.
JOBS: Topic[JobState, JobMet | SlotClaimed] = Topic(
    name="jobs",
    events=(JobMet, SlotClaimed),
    keys=lambda event: [event.job],
    fold=_fold_job,
    timely=True,
    lookup=Lookup(maybe_live=_all_jobs, events=_job_events),
)


# It has no keys. Folding it reads each line once, which finds the malformed among those that a lookup passes over.
_EVERY_LINE: Topic[None, _SlotEvent] = Topic(
    name="slots and runs", events=SLOTS.events, keys=lambda event: [], fold=lambda *_: None
)


def note_malformed_lines(snap: Snapshot) -> None:
    """However old they are. In a new clone that takes as long as indexing the journal did."""
    snap.ledger.live(_EVERY_LINE)


def missed_runs(claim: SlotClaimed) -> Iterator[Run]:
    """A row for each older slot that a claim passed over. The journal keeps only where they begin."""
    if not claim.missed or claim.is_premature:
        return
    for slot in _slots_from(claim.missed):
        if slot >= claim.slot:
            return
        key = slot_id(claim.job, slot)
        yield Run(id=key, job=claim.job, slot=slot, started=slot, ended=claim.at, outcome="missed")


def _slots_from(missed: MissedSlots) -> Iterator[float]:
    try:
        yield from cron.after(missed.cron, ZoneInfo(missed.zone), missed.first - 1)
    except (ValueError, KeyError, OSError):
        # The line was edited, or this machine lacks the zone. The claim stands, and its first slot is known.
        yield missed.first


def history(
    snap: Snapshot, since: float = 0, *, job: str | None = None, role: str | None = None
) -> list[Run]:
    """A row for each run and each missed slot, oldest first: all, or those of one job or role."""
    of_job: Fields = {RunEvent.job: job} if job else {}
    of_role: Fields = {RunEvent.role: role} if role else {}
    made = list(snap.ledger.history(RUNS, since, {**of_job, **of_role}).values())
    late = Where({**of_job, SlotClaimed.missed: PRESENT}, since=since or None, until=snap.now + SKEW)
    claims = [] if role else snap.journal.select(SlotClaimed, late)  # a missed slot is no role's
    # After the clock was set back, a slot that was passed over may be passed over again, or may run after all.
    missed = {run.id: run for claim in claims for run in missed_runs(claim)}
    if missed:
        for run in made:
            missed.pop(slot_id(run.job, run.slot or 0), None)
    return sorted([*missed.values(), *made], key=lambda run: run.listed_at)


def read_data(snap: Snapshot, run: Run, kind: type[_Data]) -> _Data:
    """A feature's own fields of a run. Where they are damaged it gets its defaults, and the line is reported."""
    try:
        return kind.load(run.data)
    except MalformedError:
        for event in snap.ledger.events(RUNS, run.id):
            try:
                kind.load(event.data or {})
            except MalformedError:
                snap.ledger.malformed.add(event.id)
        return kind.load({})


def find(snap: Snapshot, name: str) -> Run:
    """The run with this id, or the only one whose id starts so."""
    if run := snap.ledger.get(RUNS, name):
        return run
    matches = snap.ledger.keys(RUNS, name)
    if len(matches) == 1 and (run := snap.ledger.get(RUNS, matches[0])):
        return run
    if matches:
        raise OrgosError(f"'{name}' starts several runs: {', '.join(matches)}. See: orgos runs")
    raise OrgosError(f"no run {name!r}. See: orgos runs")


def as_json(snap: Snapshot, run: Run) -> RunJson:
    return RunJson(
        id=run.id,
        job=run.job or None,
        role=run.role or None,
        slot=snap.iso(run.slot),
        attempt=run.attempt,
        why=run.why,
        machine=run.machine or None,
        started=None if run.outcome == "missed" else snap.iso(run.started),
        ended=snap.iso(run.ended),
        outcome=run.outcome,
        reason=run.reason or None,
        tokens=run.tokens,
        cost_usd=run.cost_usd,
        context_fill=run.context_fill,
    )
