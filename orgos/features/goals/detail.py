"""One goal in full: its trend, its pace, and the work and spend that serve it."""

from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from orgos.core.reports import spending
from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import serving, trend, views, wording
from orgos.features.goals.history import HISTORIES, evidence_among
from orgos.features.goals.serving import ServingWork
from orgos.features.goals.standing import Goal
from orgos.features.goals.trend import Point
from orgos.features.goals.views import GoalJson
from orgos.files import text

_MOST_LISTED = 15  # of the tasks, and of the signals


class Detail(NamedTuple):
    goal: Goal
    points: list[Point]
    projected_at: float | None  # when it would be reached, at this pace
    kept: list[float]  # when a commitment's evidence was seen
    work: ServingWork


class PointJson(TypedDict):
    at: str | None
    value: float
    actor: str
    note: str | None


class ServingTaskJson(TypedDict):
    id: str
    title: str
    status: str


class DetailJson(GoalJson):
    values: list[PointJson]
    sparkline: str
    projected: str | None
    kept: list[str | None]
    children: list[str]
    tasks: list[ServingTaskJson]
    jobs: list[str]
    signals: list[str]
    runs: int
    cost_usd: float | None
    unpriced_runs: int


def gather(snap: Snapshot, goal: Goal) -> Detail:
    points = trend.points(snap, goal) if goal.trajectory else []
    kept = evidence_among(snap.ledger.events(HISTORIES, goal.id))
    return Detail(
        goal=goal,
        points=points,
        projected_at=trend.projected_at(snap, goal, points),
        kept=[event.at for event in kept],
        work=serving.gather(snap, goal),
    )


def as_json(snap: Snapshot, detail: Detail) -> DetailJson:
    work = detail.work
    values = [
        PointJson(at=snap.iso(point.at), value=point.value, actor=point.actor, note=point.note or None)
        for point in detail.points
    ]
    return {
        **views.as_json(snap, detail.goal),
        "values": values,
        "sparkline": trend.sparkline(detail.points),
        "projected": snap.iso(round(detail.projected_at)) if detail.projected_at else None,
        "kept": [snap.iso(at) for at in detail.kept],
        "children": [child.id for child in work.children],
        "tasks": [ServingTaskJson(id=task.id, title=task.title, status=task.status) for task in work.tasks],
        "jobs": work.jobs,
        "signals": [signal.id for signal in work.signals],
        "runs": len(work.runs),
        "cost_usd": spending.dollars(work.runs),
        "unpriced_runs": sum(run.cost_usd is None for run in work.runs),
    }


def describe(snap: Snapshot, detail: Detail) -> str:
    goal = detail.goal
    lines = [
        f"{goal.title} ({goal.path}, owned by {goal.owner})",
        f"{goal.state}: {wording.explanation(snap, goal)}.",
    ]
    if goal.error:
        lines.append(f"Its command failed {snap.when(goal.history.tried_at)}: {goal.error}")
    if goal.header.parent:
        lines.append(f"Parent: {goal.header.parent}")
    if detail.kept:
        lines.append(
            f"Evidence came {text.count(len(detail.kept), 'time')}, last {snap.when(detail.kept[-1])}."
        )
    return "\n".join([*lines, *_trend_lines(snap, detail), "", *_work_lines(detail.work)])


def _trend_lines(snap: Snapshot, detail: Detail) -> Iterator[str]:
    goal = detail.goal
    if not (goal.trajectory and detail.points):
        return
    first = detail.points[0]
    last = detail.points[-1]
    yield ""
    yield f"{wording.amount(goal, first.value)} {trend.sparkline(detail.points)} {wording.amount(goal, last.value)}"
    note = f": {text.one_line(last.note)}" if last.note else "."
    yield f"The last value came {snap.when(last.at)}, from {last.actor}{note}"
    if detail.projected_at and detail.projected_at < snap.now:
        day = wording.day(snap, detail.projected_at)
        yield f"At that pace it would have been reached on {day}. Only a newer value can tell."
    elif detail.projected_at:
        verdict = "in time" if detail.projected_at < goal.trajectory.by else "too late"
        yield f"At this pace it is reached on {wording.day(snap, detail.projected_at)}, which is {verdict}."
    elif goal.state != "reached":
        yield "There is no pace towards the target yet."


def _work_lines(work: ServingWork) -> Iterator[str]:
    for child in work.children:
        yield f"Goal {child.id} ({child.state}): {child.title}"
    for task in work.tasks[:_MOST_LISTED]:
        yield f"Task {task.id} ({task.status}): {task.title}"
    for signal in work.signals[:_MOST_LISTED]:
        yield f"Signal {signal.id}: {signal.title}"
    if len(work.tasks) > _MOST_LISTED or len(work.signals) > _MOST_LISTED:
        yield "There are more, which --json lists."
    if work.jobs:
        yield f"Jobs: {', '.join(work.jobs)}"
    if work.runs:
        yield f"Spent on it: {spending.describe(work.runs)}."
    elif work.tasks or work.jobs or work.signals:
        yield "No run has worked on it yet."
    else:
        yield "No task, signal or job names it as its `goal`."
