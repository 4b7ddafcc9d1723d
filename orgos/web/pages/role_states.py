"""What keeps each role from simply working, and when it will really run next."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from orgos.core.runner import runners, tick
from orgos.core.schedule import due, jobs
from orgos.core.schedule.failures import FAILING
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import RUNS, SLOTS
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes.state import ALL, Brake, active_brakes, find_brake
from orgos.files.errors import OrgosError

Word = Literal["unreadable", "paused", "braked", "no runner", "failing", "stuck"]


class Obstacle(NamedTuple):
    word: Word
    text: str
    stops_runs: bool = False
    brake: Brake | None = None
    run: str = ""  # whose log says more


class NextRun(NamedTuple):
    at: float | None  # None where nothing is promised
    words: str  # the job, or else why not


def obstacles(snap: Snapshot) -> dict[str, list[Obstacle]]:
    """For every role, the gravest first."""
    of_runs = defaultdict(list)
    for role_id, obstacle in (*_failures(snap), *_stuck_work(snap)):
        of_runs[role_id].append(obstacle)
    return {role.id: [*_holds(snap, role), *of_runs[role.id]] for role in snap.team.roles.values()}


def next_runs(snap: Snapshot, known: dict[str, list[Obstacle]]) -> dict[str, NextRun]:
    """For each role that a job names."""
    soonest: dict[str, tuple[float, str]] = {}
    held: dict[str, NextRun] = {}
    for name, job in snap.memo(jobs.usable).items():
        roles = jobs.roles(snap, job)
        if jobs.is_paused(snap, name, job):
            held |= dict.fromkeys(roles, NextRun(at=None, words=f"none: {name} is paused"))
        elif find_brake(snap, "failing", f"job:{name}"):
            held |= dict.fromkeys(roles, NextRun(at=None, words=f"{name} is tried once a day"))
        elif roles:
            slot = (next(jobs.slots(snap, job, snap.now)), name)
            soonest |= {role: min(slot, soonest.get(role, slot)) for role in roles}
    planned = held | {role: NextRun(at=at, words=name) for role, (at, name) in soonest.items()}
    for role, its_obstacles in known.items():
        if hold := next((obstacle for obstacle in its_obstacles if obstacle.stops_runs), None):
            words = "none without a runner" if hold.word == "no runner" else f"none while {hold.word}"
            planned[role] = NextRun(at=None, words=words)
    return planned


def what_stops(snap: Snapshot, role: Role) -> Obstacle | None:
    """The gravest reason why the role cannot start now."""
    return next((hold for hold in _holds(snap, role) if hold.stops_runs), None)


def _holds(snap: Snapshot, role: Role) -> Iterator[Obstacle]:
    if role.error:
        yield Obstacle("unreadable", str(role.error), stops_runs=True)
    targets = {ALL, f"role:{role.id}"}
    no_runner = ""
    try:
        runner, _ = runners.find_runner(snap, role)
        targets.add(f"runner:{runner}")
    except OrgosError as error:
        no_runner = str(error)
    # The scheduler's own answer, since some brakes stop only wakes and a spent budget may have no brake yet.
    veto = None if role.error else due.veto_of_features(snap, Request(role=role.id))
    brakes = [brake for brake in active_brakes(snap).values() if not targets.isdisjoint(brake.targets)]
    is_blocked = veto is not None and veto.outcome == "blocked"
    for brake in sorted(brakes, key=lambda brake: brake.kind != "pause"):
        word: Word = "paused" if brake.kind == "pause" else "braked"
        yield Obstacle(word, brake.text, stops_runs=is_blocked, brake=brake)
    if veto and is_blocked and not brakes:
        yield Obstacle("braked", veto.reason, stops_runs=True)
    if no_runner:
        yield Obstacle("no runner", no_runner, stops_runs=True)


def _failures(snap: Snapshot) -> Iterator[tuple[str, Obstacle]]:
    for alert in snap.ledger.live(FAILING).values():
        # A job's alert is about the role whose run failed, and not its colleagues.
        run = snap.ledger.get(RUNS, alert.run) if alert.failure else None
        if run and not run.stopped_by:
            brake = find_brake(snap, "failing", f"job:{run.job}")
            what = run.job or "Its last run"
            yield run.role, Obstacle("failing", f"{what}: {alert.failure}", brake=brake, run=run.id)


def _stuck_work(snap: Snapshot) -> Iterator[tuple[str, Obstacle]]:
    for run in snap.ledger.live(RUNS).values():
        if tick.is_dead(snap, run):
            yield run.role, Obstacle("stuck", "Its run died with its scheduler.", run=run.id)
    for slot in snap.ledger.live(SLOTS).values():
        is_between_runs = all(run.outcome for run in slot.runs)
        turn = due.next_turn(snap, slot) if is_between_runs else None
        veto = due.veto(snap, turn) if turn else None
        if turn and veto and veto.outcome == "wait":
            words = f"{slot.job} is due since {snap.when(slot.at)}, but {veto.reason}."
            yield turn.role, Obstacle("stuck", words)
