"""A goal as JSON, and as a line of its owner's boot."""

from collections.abc import Iterator
from typing import Literal, TypedDict

from orgos.core.boot.parts import BootStep, Part, Tip
from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import standing, wording
from orgos.features.goals.events import State
from orgos.features.goals.standing import Goal
from orgos.files import text


class GoalJson(TypedDict):
    id: str
    title: str
    owner: str
    kind: Literal["goal", "commitment"]
    state: State
    value: float | None
    valued: str | None
    start: float | None
    target: float | None
    unit: str | None
    by: str | None
    due: str | None  # a commitment's first due time that has no evidence
    parent: str | None
    error: str | None  # of its command's last try
    path: str


def as_json(snap: Snapshot, goal: Goal) -> GoalJson:
    trajectory = goal.trajectory
    history = goal.history
    has_value = trajectory is not None and history.value is not None
    return GoalJson(
        id=goal.id,
        title=goal.title,
        owner=goal.owner,
        kind="commitment" if goal.is_commitment else "goal",
        state=goal.state,
        value=_without_point_zero(history.value) if has_value else None,
        valued=snap.iso(history.valued_at) if has_value else None,
        start=_without_point_zero(trajectory.start) if trajectory else None,
        target=_without_point_zero(trajectory.target) if trajectory else None,
        unit=goal.header.unit or None,
        by=snap.iso(_last_second(goal)),
        due=snap.iso(goal.owed) if goal.is_commitment else None,
        parent=goal.header.parent or None,
        error=goal.error or None,
        path=goal.path,
    )


def owned_by(snap: Snapshot, role: str) -> list[Goal]:
    return [goal for goal in standing.goals(snap).values() if goal.owner == role]


def boot_parts(snap: Snapshot, role: str) -> Iterator[Part]:
    """A line for each of the role's goals, and for each goal above those."""
    own = owned_by(snap, role)
    if not own:
        return
    above = {
        parent.id: parent for goal in own for parent in standing.parents(snap, goal) if parent.owner != role
    }
    lines = [_boot_line(snap, goal, goal.id) for goal in own]
    lines += [_boot_line(snap, goal, f"parent, {goal.owner}'s") for goal in above.values()]
    words = "\n".join(["Your goals:", *lines])
    yield Part(step=BootStep.WORK, text=words, name="your goals", command=snap.command(role, "goal list"))


def boot_tips(snap: Snapshot, role: str) -> Iterator[Tip]:
    if any(goal.trajectory and not goal.header.measure for goal in owned_by(snap, role)):
        yield Tip("Report", "goal report ID VALUE", tool="goal_report")


def _boot_line(snap: Snapshot, goal: Goal, label: str) -> str:
    line = f"- {goal.title} ({label}): {goal.state}, {wording.progress(snap, goal)}"
    return text.one_line(line, limit=400)


def _last_second(goal: Goal) -> float | None:
    """A bare date ends at the next midnight, and a script expects to find the date that was written."""
    if not (goal.trajectory and goal.header.by):
        return None
    return goal.trajectory.by - 1 if goal.header.by.kind == "date" else goal.trajectory.by


def _without_point_zero(value: float | None) -> float | None:
    return int(value) if value is not None and value == int(value) else value
