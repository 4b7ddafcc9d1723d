"""Where each goal stands: its file, joined with the journal. A reader sees what the next writer will record."""

from collections.abc import Iterator
from typing import NamedTuple

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import FOLDER, evidence, goal_files
from orgos.features.goals.events import GoalEvent, State
from orgos.features.goals.goal_files import Header
from orgos.features.goals.history import HISTORIES, GoalHistory, fold
from orgos.files import times
from orgos.files.errors import OrgosError, unknown

UNMEASURED_AFTER = 7 * times.DAY
_TOLERANCE = 0.1  # of the distance, by which a value may be short of the line
_ROUNDING = 1e-9  # so that a float's error does not put a value that is just on the limit behind
_WORST_FIRST: tuple[State, ...] = ("missed", "behind", "unmeasured", "on-track", "reached")


class Trajectory(NamedTuple):
    """The straight line from `start` to `target`."""

    start: float
    target: float
    begins: float
    by: float

    def progress(self, value: float) -> float:
        """0 at the start and 1 at the target, whether more or less is better."""
        return (value - self.start) / (self.target - self.start)

    def expected(self, at: float) -> float:
        """The value that it should have at that time."""
        elapsed = (at - self.begins) / max(self.by - self.begins, 1)
        return self.start + min(max(elapsed, 0), 1) * (self.target - self.start)


class Goal(NamedTuple):
    id: str
    path: str
    digest: str
    header: Header
    owner: str  # who answers for it today: a role's id, or the founder
    history: GoalHistory
    state: State
    trajectory: Trajectory | None  # None for a commitment
    unrecorded: tuple[GoalEvent, ...]  # what `history` has, and the journal does not yet

    @property
    def is_commitment(self) -> bool:
        return self.trajectory is None

    @property
    def title(self) -> str:
        return self.header.title or self.id

    @property
    def error(self) -> str:
        """Why its command failed when it was last run, if it still has one."""
        return self.history.error if self.header.measure or self.header.expects else ""

    @property
    def owed(self) -> float:
        """A commitment's first due time that has no evidence."""
        return _owed(self.header, self.history)


def goals(snap: Snapshot) -> dict[str, Goal]:
    """Every goal that can be read, by id, the worst first."""
    return snap.memo(_goals)


def find(snap: Snapshot, name: str) -> Goal:
    """The goal that an id, a unique prefix or a path names."""
    files = goal_files.by_id(snap)
    if not files:
        raise OrgosError(f"there are no goals. Each is a file that the founder writes in {FOLDER}/.")
    goal_id = _match_id(name, list(files))
    # Each of these raises the error for which `goals` leaves it out.
    files[goal_id].need()
    if goal_id not in goals(snap):
        snap.settings_file.need()
    return goals(snap)[goal_id]


def _match_id(name: str, ids: list[str]) -> str:
    typed = goal_files.bare_id(name).casefold()
    matches = [goal_id for goal_id in ids if goal_id.casefold() == typed]
    if typed and not matches:
        matches = [goal_id for goal_id in ids if goal_id.casefold().startswith(typed)]
    if len(matches) > 1:
        raise OrgosError(
            f"'{name}' starts several goals: {', '.join(sorted(matches))}. Write more of the id."
        )
    if not matches:
        raise OrgosError(unknown("goal", name, ids))
    return matches[0]


def is_in_doubt(snap: Snapshot, goal: Goal) -> bool:
    """Whether a commitment is on track only by a file that was late for the due time before its last."""
    return goal.state == "on-track" and 0 < goal.history.in_doubt <= snap.now


def named(snap: Snapshot, written: str) -> Goal | None:
    """The goal that a file's `goal` or `parent` key names."""
    return snap.memo(_by_casefolded_id).get(goal_files.bare_id(written).casefold())


def parents(snap: Snapshot, goal: Goal) -> Iterator[Goal]:
    """Those above it, nearest first. In a circle it ends with the goal itself."""
    seen = set()
    parent = named(snap, goal.header.parent)
    while parent and parent.id not in seen:
        yield parent
        seen.add(parent.id)
        parent = named(snap, parent.header.parent)


def _by_casefolded_id(snap: Snapshot) -> dict[str, Goal]:
    return {goal.id.casefold(): goal for goal in goals(snap).values()}


def _goals(snap: Snapshot) -> dict[str, Goal]:
    if not snap.configured:
        return {}  # without the time zone, no deadline is known
    files = snap.once(goal_files.read_folder)
    judged = [_judge(snap, path, file.record, file.digest) for path, file in files.items() if file.record]
    judged.sort(key=lambda goal: (_WORST_FIRST.index(goal.state), goal.id))
    return {goal.id: goal for goal in judged}


def _judge(snap: Snapshot, path: str, header: Header, digest: str) -> Goal:
    goal_id = goal_files.id_of(path)
    history = snap.ledger.live(HISTORIES).get(goal_id) or GoalHistory()
    event = _unrecorded_event(snap, goal_id, header, history)
    if event:
        history = fold(history, event.replace(at=snap.now), goal_id)  # as if it were journalled now
    trajectory = _trajectory(snap, header, history)
    return Goal(
        id=goal_id,
        path=path,
        digest=digest,
        header=header,
        owner=snap.team.find(header.owner) or FOUNDER,
        history=history,
        state=_state(snap, header, trajectory, history),
        trajectory=trajectory,
        unrecorded=(event,) if event else (),
    )


def _unrecorded_event(snap: Snapshot, goal_id: str, header: Header, history: GoalHistory) -> GoalEvent | None:
    if history.met_at is None or history.terms != evidence.terms_digest(snap, header):
        return evidence.met_event(snap, goal_id, header)
    # Until something is owed or in doubt no file can change what is shown, so only the scheduler looks.
    if header.expects and (history.files_owed <= snap.now or 0 < history.in_doubt <= snap.now):
        return evidence.files_seen_event(snap, goal_id, header, history)
    return None


def _trajectory(snap: Snapshot, header: Header, history: GoalHistory) -> Trajectory | None:
    if not (header.target and header.by):
        return None
    met_at = history.met_at or snap.now
    begins = header.begins.start(snap.zone) if header.begins else met_at
    return Trajectory(
        start=header.start.value if header.start else 0,
        target=header.target.value,
        begins=begins,
        by=header.by.end(snap.zone, begins),
    )


def _state(snap: Snapshot, header: Header, trajectory: Trajectory | None, history: GoalHistory) -> State:
    if trajectory:
        return _state_of_number(snap, trajectory, history)
    return "missed" if _owed(header, history) <= snap.now else "on-track"


def _state_of_number(snap: Snapshot, trajectory: Trajectory, history: GoalHistory) -> State:
    progress = None if history.value is None else trajectory.progress(history.value)
    if progress is not None and progress >= 1:
        return "reached"
    if snap.now >= trajectory.by:
        # A goal that stood reached at its deadline is not missed by a later fall.
        was_reached = (
            history.state == "reached"
            and history.changed_at < trajectory.by
            and history.target == trajectory.target
        )
        return "reached" if was_reached else "missed"
    expected_progress = trajectory.progress(trajectory.expected(snap.now))
    if progress is not None and expected_progress - progress > _TOLERANCE + _ROUNDING:
        return "behind"
    if snap.now - max(history.valued_at, trajectory.begins) >= UNMEASURED_AFTER:
        return "unmeasured"
    return "on-track"


def _owed(header: Header, history: GoalHistory) -> float:
    assert header.expects
    if not header.expects.command:
        return history.files_owed
    if not header.expects.files:
        return history.command_owed
    return min(history.files_owed, history.command_owed)
