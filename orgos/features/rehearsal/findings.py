"""What a rehearsal finds amiss in the way that signals are routed."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from graphlib import CycleError, TopologicalSorter
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from orgos.core.reports import open_alerts
from orgos.core.schedule import jobs
from orgos.core.signals import inbox, signal_files
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.signal_files import Type, type_name
from orgos.core.state import priorities
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import wakes
from orgos.files import times
from orgos.files.errors import OrgosError

_SPAN = 15 * times.DAY  # shows every gap of a weekly timetable
_SLOTS = 1500  # of one job; a denser one is judged over the time that these cover


class Finding(NamedTuple):
    kind: str  # sla, never-runs, loop, budget or file
    message: str


def in_files(snap: Snapshot) -> Iterator[Finding]:
    """From the declared types, whose signals may come at any time, and from the signals that are open."""
    written = signal_files.declared_types(snap)
    types = {type_name(name): rules for name, rules in written.items() if rules}
    emitted = {kind for job in snap.memo(jobs.usable).values() for kind in job.emits}
    yield from _loops(types)
    asleep: dict[str, list[tuple[str, Signal]]] = {}
    for what, signal in _expected(snap, types):
        with suppress(OrgosError):  # `check` names an unknown recipient
            for name in snap.team.recipients(signal.to):
                if name != FOUNDER and not wakes.wakeable(snap, signal, name):
                    asleep.setdefault(name, []).append((what, signal))
    for name, signals in asleep.items():
        gap = _longest_gap(snap, name)
        if gap is None:
            message = (
                f"{name} gets {signals[0][0]}, and no job runs it. Add one to {jobs.PATH}, or set its 'wake'."
            )
            yield Finding("never-runs", message)
            continue
        # When an open signal or a job's own arrives is known, so the play itself judges those.
        for what, signal in signals:
            if not signal.id and signal.type not in emitted and 0 < signal.due < gap[0]:
                rest = f"has no run for {times.span(gap[0])} after {snap.when(gap[1])}"
                remedy = "Run it more often, lengthen the SLA, or set its 'wake'."
                yield Finding(
                    "sla", f"{what} have an SLA of {times.span(signal.due)}, but {name} {rest}. {remedy}"
                )


def late(snap: Snapshot, handled: list[tuple[Signal, str, float]], start: float) -> Iterator[Finding]:
    """One for each type and recipient, of the signals that turned late in the play."""
    lapsed = (
        inbox.get(snap, t.id) for t in open_alerts.gather(snap) if t.kind == "expired" and t.at >= start
    )
    left = [signal for signal in (*inbox.pending(snap), *lapsed) if signal and signal.due < snap.now]
    cases = [(signal, role, f"gets to it {snap.when(at)}") for signal, role, at in handled]
    cases += [
        (signal, name, "does not get to it") for signal in left for name in inbox.waiting_on(snap, signal)
    ]
    firsts = {(case[0].type, case[1]): case for case in reversed(cases) if case[0].due >= start}
    for signal, name, outcome in firsts.values():
        if name != FOUNDER and _jobs(snap, name):
            what = f"The {signal.type} '{signal.title}' is due {snap.when(signal.due)}"
            yield Finding("sla", f"{what}, and {name} {outcome}. Run it sooner, or lengthen the SLA.")


def _expected(snap: Snapshot, types: dict[str, Type]) -> Iterator[tuple[str, Signal]]:
    """Signals that can come, each with its description. One with no id is a kind, and its `due` is the SLA."""
    for name, rules in types.items():
        usual = rules.priority or "normal"
        by_priority = len(rules.sla) < len(priorities.PRIORITIES) or len(set(rules.sla.values())) > 1
        for priority in dict.fromkeys([usual, *(rules.sla if by_priority else ())]):
            sla = rules.sla.get(priority, times.When("duration", priorities.SLA[priority]))
            due = sla.seconds if sla.kind == "duration" else 0
            kind = Signal("", type=name, priority=priority, to=rules.to, due=due, wake=rules.wake)
            yield f"{name} signals of {priority} priority" if by_priority else f"{name} signals", kind
        yield f"escalations of {name}", Signal("", to=rules.escalate_to, wake=True)
    if snap.settings.triage:
        yield "the signals that name nobody", Signal("", to=(snap.settings.triage,))
    for signal in inbox.pending(snap):
        yield f"signals such as {signal.id}", signal._replace(to=tuple(inbox.waiting_on(snap, signal)))


def _loops(types: dict[str, Type]) -> Iterator[Finding]:
    follows = {name: rules.then for name, rules in types.items()}
    while True:
        try:
            TopologicalSorter(follows).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            remedy = f"Remove one 'then' from {signal_files.TYPES}."
            yield Finding("loop", f"Signals follow each other in a circle: {' -> '.join(circle)}. {remedy}")
            del follows[circle[0]]
        else:
            return


def _jobs(snap: Snapshot, recipient: str) -> list[jobs.Job]:
    members, usable = set(snap.team.members(recipient)), snap.memo(jobs.usable)
    return [job for job in usable.values() if not job.paused and members.intersection(jobs.roles(snap, job))]


def _longest_gap(snap: Snapshot, recipient: str) -> tuple[float, float] | None:
    """Between a recipient's turns: its length and start. By the wall clock, so that a daily job meets 24h."""
    slots: list[float] = []
    end = snap.now + _SPAN
    running = _jobs(snap, recipient)
    for job in running:
        near = list(islice(takewhile(end.__ge__, jobs.slots(snap, job, snap.now)), _SLOTS))
        end = near[-1] if len(near) == _SLOTS else end
        slots += [*near, next(jobs.slots(snap, job, near[-1] if near else snap.now))]

    def wall(at: float) -> float:
        return datetime.fromtimestamp(at, snap.zone).replace(tzinfo=UTC).timestamp()

    gaps = [(wall(then) - wall(at), at) for at, then in pairwise(sorted([snap.now, *slots])) if at <= end]
    return max(gaps, key=lambda gap: gap[0]) if running else None
