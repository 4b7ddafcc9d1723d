"""A goal's values over time: as a sparkline, and as the day on which it would be reached."""

from statistics import linear_regression
from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.features.goals.events import GoalMeasured, GoalReported
from orgos.features.goals.history import HISTORIES
from orgos.features.goals.standing import Goal
from orgos.files import times

_BARS = "▁▂▃▄▅▆▇█"
_WIDTH = 30  # bars
_PACE_WINDOW = 28 * times.DAY
_FURTHEST = 50 * 365 * times.DAY  # a pace that needs longer counts as none


class Point(NamedTuple):
    at: float
    value: float
    actor: str = ""
    note: str = ""


def points(snap: Snapshot, goal: Goal) -> list[Point]:
    """Every value, oldest first."""
    values = []
    for event in snap.ledger.events(HISTORIES, goal.id):
        if isinstance(event, GoalReported):
            values.append(Point(at=event.at, value=event.value, actor=event.actor, note=event.note or ""))
        elif isinstance(event, GoalMeasured) and event.value is not None:
            values.append(Point(at=event.at, value=event.value, actor="measure"))
    return values


def sparkline(values: list[Point]) -> str:
    """From the lowest value to the highest. Of many, evenly spaced ones stand for the rest."""
    heights = [point.value for point in values]
    if len(heights) > _WIDTH:
        heights = [heights[bar * (len(heights) - 1) // (_WIDTH - 1)] for bar in range(_WIDTH)]
    low = min(heights, default=0)
    spread = (max(heights, default=0) - low) or 1  # equal values all get the lowest bar
    return "".join(_BARS[round((height - low) / spread * (len(_BARS) - 1))] for height in heights)


def projected_at(snap: Snapshot, goal: Goal, values: list[Point]) -> float | None:
    """When the target would be met at the pace of the last four weeks. None if it never would, or has been."""
    trajectory = goal.trajectory
    if not trajectory or not values or goal.state == "reached":
        return None
    # A day counts once, with its last value, so that a mistake which was put right does not set the pace.
    by_day = {
        times.show(point.at, snap.zone, "%F"): point for point in values if point.at >= trajectory.begins
    }
    daily = [Point(at=trajectory.begins, value=trajectory.start), *by_day.values()]
    last = daily[-1]
    recent = [point for point in daily if point.at >= last.at - _PACE_WINDOW]
    if len(recent) == 1:
        recent = daily[-2:]
    if last.at - recent[0].at < times.HOUR:
        return None
    moments = [point.at for point in recent]
    progresses = [trajectory.progress(point.value) for point in recent]
    pace = linear_regression(moments, progresses).slope
    left = 1 - trajectory.progress(last.value)
    if pace * _FURTHEST <= left:
        return None
    return last.at + left / pace
