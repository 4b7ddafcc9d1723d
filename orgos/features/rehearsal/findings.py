"""What a rehearsal finds amiss in the way that signals are routed."""

from collections.abc import Iterator
from datetime import UTC, datetime
from graphlib import CycleError, TopologicalSorter
from itertools import islice, pairwise, takewhile
from typing import Literal, NamedTuple

from orgos.core.schedule import jobs
from orgos.core.signals import inbox, signal_files
from orgos.core.signals.events import SignalExpired
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.signal_files import Type, type_name
from orgos.core.state import priorities
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import wakes
from orgos.files import times
from orgos.files.errors import OrgosError
from orgos.files.queries import Where

_SPAN = 15 * times.DAY  # shows every gap of a weekly timetable
_MOST_SLOTS = 1500  # of one job; a denser one is judged over the time that these cover

FindingKind = Literal["sla", "never-runs", "loop", "budget", "file"]


class Finding(NamedTuple):
    kind: FindingKind
    message: str


class LateSignal(NamedTuple):
    signal: Signal
    recipient: str
    consumed: float | None  # None if the play ended first


class _Expected(NamedTuple):
    """A signal that is open, or one that stands for all of a kind that may come."""

    description: str
    signal: Signal
    sla: float = 0  # in seconds, of a kind that may come at any time


class _Gap(NamedTuple):
    seconds: float
    start: float


def in_files(snap: Snapshot) -> list[Finding]:
    """From the declared types, whose signals may come at any time, and from the signals that are open."""
    types = {type_name(name): rules for name, rules in signal_files.declared_types(snap).items() if rules}
    findings = list(_circles_of_types(types))
    not_woken: dict[str, list[_Expected]] = {}
    for expected in _expected_signals(snap, types):
        for recipient in _recipients_not_woken(snap, expected.signal):
            not_woken.setdefault(recipient, []).append(expected)
    for recipient, signals in not_woken.items():
        findings += _judge_timetable(snap, recipient, signals)
    return findings


def missed_slas(snap: Snapshot, consumed_late: list[LateSignal], start: float) -> Iterator[Finding]:
    """One for each type and recipient, of the signals that turned late in the play."""
    cases = [late for late in (*consumed_late, *_never_consumed(snap, start)) if late.signal.due >= start]
    first_cases = {(late.signal.type, late.recipient): late for late in reversed(cases)}
    for signal, recipient, consumed in first_cases.values():
        # A recipient that no job runs has a finding of its own.
        if recipient != FOUNDER and _jobs_that_run(snap, recipient):
            due = f"The {signal.type} '{signal.title}' is due {snap.when(signal.due)}"
            outcome = "does not get to it" if consumed is None else f"gets to it {snap.when(consumed)}"
            yield Finding("sla", f"{due}, and {recipient} {outcome}. Run it sooner, or lengthen the SLA.")


def _never_consumed(snap: Snapshot, start: float) -> Iterator[LateSignal]:
    expiries = snap.journal.select(SignalExpired, Where(since=start))
    expired = [inbox.get(snap, expiry.signal) for expiry in reversed(expiries)]
    for signal in (*inbox.pending(snap), *expired):
        if signal and signal.due < snap.now:
            for recipient in inbox.waiting_on(snap, signal):
                yield LateSignal(signal=signal, recipient=recipient, consumed=None)


def _expected_signals(snap: Snapshot, types: dict[str, Type]) -> Iterator[_Expected]:
    emitted = {name for job in snap.memo(jobs.usable).values() for name in job.emits}
    for name, rules in types.items():
        for expected in _expected_of_type(name, rules):
            # When a job's own signal arrives is known, as with an open one, so the play itself judges its SLA.
            yield expected._replace(sla=0) if name in emitted else expected
    if snap.settings.triage:
        yield _Expected("the signals that name nobody", Signal("", to=(snap.settings.triage,)))
    for signal in inbox.pending(snap):
        waiting = tuple(inbox.waiting_on(snap, signal))
        yield _Expected(f"signals such as {signal.id}", signal._replace(to=waiting))


def _expected_of_type(name: str, rules: Type) -> Iterator[_Expected]:
    sla_varies = len(rules.sla) < len(priorities.PRIORITIES) or len(set(rules.sla.values())) > 1
    judged = [rules.priority or "normal"]
    if sla_varies:
        judged += rules.sla
    for priority in dict.fromkeys(judged):
        sla = rules.sla.get(priority, times.When("duration", priorities.SLA[priority]))
        yield _Expected(
            description=f"{name} signals of {priority} priority" if sla_varies else f"{name} signals",
            signal=Signal("", type=name, priority=priority, to=rules.to, wake=rules.wake),
            sla=sla.seconds if sla.kind == "duration" else 0,
        )
    yield _Expected(f"escalations of {name}", Signal("", to=rules.escalate_to, wake=True))


def _recipients_not_woken(snap: Snapshot, signal: Signal) -> list[str]:
    """Those who see the signal only when a job runs them."""
    try:
        recipients = snap.team.recipients(signal.to)
        return [
            name for name in recipients if name != FOUNDER and not wakes.wakeable_roles(snap, signal, name)
        ]
    except OrgosError:
        return []  # `check` names an unknown recipient


def _judge_timetable(snap: Snapshot, recipient: str, signals: list[_Expected]) -> Iterator[Finding]:
    """Whether jobs run the recipient at all, and often enough for these signals."""
    gap = _longest_gap(snap, recipient)
    if gap is None:
        remedy = f"Add one to {jobs.PATH}, or set its 'wake'."
        yield Finding(
            "never-runs", f"{recipient} gets {signals[0].description}, and no job runs it. {remedy}"
        )
        return
    for expected in signals:
        if 0 < expected.sla < gap.seconds:
            promise = f"{expected.description} have an SLA of {times.span(expected.sla)}"
            absence = f"{recipient} has no run for {times.span(gap.seconds)} after {snap.when(gap.start)}"
            remedy = "Run it more often, lengthen the SLA, or set its 'wake'."
            yield Finding("sla", f"{promise}, but {absence}. {remedy}")


def _circles_of_types(types: dict[str, Type]) -> Iterator[Finding]:
    follow_ups = {name: rules.then for name, rules in types.items()}
    while True:
        try:
            TopologicalSorter(follow_ups).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            remedy = f"Remove one 'then' from {signal_files.TYPES}."
            yield Finding("loop", f"Signals follow each other in a circle: {' -> '.join(circle)}. {remedy}")
            del follow_ups[circle[0]]  # the sorter names one circle at a time
        else:
            return


def _jobs_that_run(snap: Snapshot, recipient: str) -> list[jobs.Job]:
    members = set(snap.team.members(recipient))
    usable = snap.memo(jobs.usable).values()
    return [job for job in usable if not job.paused and members.intersection(jobs.roles(snap, job))]


def _longest_gap(snap: Snapshot, recipient: str) -> _Gap | None:
    """Between a recipient's turns. None if it has none."""
    its_jobs = _jobs_that_run(snap, recipient)
    if not its_jobs:
        return None
    turns = [snap.now]
    horizon = snap.now + _SPAN
    for job in its_jobs:
        slots = _slots_until(snap, job, horizon)
        if len(slots) == _MOST_SLOTS:
            horizon = slots[-1]
        # One more, which ends the gap that is open at the horizon.
        last = slots[-1] if slots else snap.now
        turns += [*slots, next(jobs.slots(snap, job, last))]
    gaps = [
        _Gap(seconds=_wall_clock(snap, end) - _wall_clock(snap, start), start=start)
        for start, end in pairwise(sorted(turns))
        if start <= horizon
    ]
    return max(gaps, key=lambda gap: gap.seconds)


def _slots_until(snap: Snapshot, job: jobs.Job, horizon: float) -> list[float]:
    slots = takewhile(lambda at: at <= horizon, jobs.slots(snap, job, snap.now))
    return list(islice(slots, _MOST_SLOTS))


def _wall_clock(snap: Snapshot, at: float) -> float:
    """Seconds by the clock on the wall, so that a daily job meets 24h on the day that the clocks go back too."""
    return datetime.fromtimestamp(at, snap.zone).replace(tzinfo=UTC).timestamp()
