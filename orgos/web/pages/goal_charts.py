"""Each goal as Today draws it: its values over time, against the straight line to its target."""

from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import standing, trend, wording
from orgos.features.goals.events import State
from orgos.features.goals.standing import Goal, Trajectory
from orgos.features.goals.trend import Point

_SIZE = 100  # of the drawing's square, which the page stretches
_MOST_POINTS = 120
_TONES: dict[State, str] = {
    "missed": "red",
    "behind": "yellow",
    "unmeasured": "planned",
    "on-track": "green",
    "reached": "green",
}


class Chart(NamedTuple):
    """Each is the `points` of an SVG line."""

    plan: str
    values: str
    latest: str


class Card(NamedTuple):
    goal: Goal
    tone: str
    explanation: str
    forecast: str
    chart: Chart | None  # None for a commitment


def cards(snap: Snapshot) -> list[Card]:
    """The worst first."""
    return [_card(snap, goal) for goal in standing.goals(snap).values()]


def _card(snap: Snapshot, goal: Goal) -> Card:
    points = trend.points(snap, goal) if goal.trajectory else []
    reached = trend.projected_at(snap, goal, points)
    return Card(
        goal=goal,
        tone=_TONES[goal.state],
        explanation=wording.explanation(snap, goal),
        forecast=f"At this pace: {wording.day(snap, reached)}." if reached else "",
        chart=_chart(goal.trajectory, points) if goal.trajectory else None,
    )


def _chart(trajectory: Trajectory, points: list[Point]) -> Chart:
    start = Point(at=trajectory.begins, value=trajectory.start)
    plan = [start, Point(at=trajectory.by, value=trajectory.target)]
    # Counted from the end, so that the latest is always among them.
    stride = len(points) // _MOST_POINTS + 1
    values = points[::-stride][::-1]
    if values and values[0].at > trajectory.begins:
        values.insert(0, start)
    everything = [*plan, *values]
    earliest = min(point.at for point in everything)
    # Both are divided by, and so `or 1` keeps them from zero.
    duration = max(point.at for point in everything) - earliest or 1
    lowest = min(point.value for point in everything)
    spread = max(point.value for point in everything) - lowest or 1

    def place(point: Point) -> str:
        x = (point.at - earliest) / duration * _SIZE
        y = _SIZE - (point.value - lowest) / spread * _SIZE
        return f"{x:.1f},{y:.1f}"

    return Chart(
        plan=" ".join(map(place, plan)),
        values=" ".join(map(place, values)),
        latest=place(values[-1]) if values else "",
    )
