"""How a goal's standing is put into words, for the founder and for its owner alike."""

from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import amounts
from orgos.features.goals.standing import UNMEASURED_AFTER, Goal, Trajectory, is_in_doubt
from orgos.files import times

_YEAR_SHOWN_BEYOND = 180 * times.DAY
_WHOLE_NUMBERS_FROM = 20  # the distance from `start` to `target`


def amount(goal: Goal, value: float) -> str:
    return amounts.show(value, goal.header.unit)


def day(snap: Snapshot, at: float) -> str:
    is_far = abs(at - snap.now) > _YEAR_SHOWN_BEYOND
    return times.show(at, snap.zone, "%d %b %Y" if is_far else "%d %b")


def last_day(snap: Snapshot, trajectory: Trajectory) -> str:
    """A bare date ends at the next midnight, and is still to be shown as it was written."""
    return day(snap, trajectory.by - 1)


def progress(snap: Snapshot, goal: Goal) -> str:
    """Such as "240 of 500 by 30 Jun", or "newsletters/*.md due Wed 08 Apr 12:00"."""
    if is_in_doubt(snap, goal):
        due = snap.when(goal.history.in_doubt)
        return f"nothing came for {due} but a file that was late for the time before"
    if not goal.trajectory:
        verb = "was due" if goal.state == "missed" else "due"
        return f"{expected_evidence(goal)} {verb} {snap.when(goal.owed)}"
    aim = f"{amount(goal, goal.trajectory.target)} by {last_day(snap, goal.trajectory)}"
    if goal.history.value is None:
        return f"no value yet, target {aim}"
    link = " of" if goal.trajectory.target > goal.trajectory.start else ", down to"
    return f"{amount(goal, goal.history.value)}{link} {aim}"


def explanation(snap: Snapshot, goal: Goal) -> str:
    """Its progress, and why that gives it its state."""
    words = progress(snap, goal)
    if goal.trajectory and goal.state == "behind":
        expected = _rounded(goal.trajectory, goal.trajectory.expected(snap.now))
        words += f"; it should be at {amount(goal, expected)} by now"
    age = snap.now - goal.history.valued_at
    if goal.trajectory and goal.history.value is not None and age >= UNMEASURED_AFTER:
        words += f"; that value is {times.span(age)} old"
    return words


def expected_evidence(goal: Goal) -> str:
    assert goal.header.expects
    parts = list(goal.header.expects.files)
    if command := goal.header.expects.command:
        parts.append(f"a pass of {' '.join(command)}")
    return " and ".join(parts)


def _rounded(trajectory: Trajectory, value: float) -> float:
    """Nobody has 240.37 organisers. On a short line the decimals do matter."""
    distance = abs(trajectory.target - trajectory.start)
    return round(value) if distance >= _WHOLE_NUMBERS_FROM else value
