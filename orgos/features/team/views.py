"""A scorecard, as JSON and in words."""

from typing import NamedTuple

from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.goals import views as goal_views
from orgos.features.goals import wording
from orgos.features.goals.standing import Goal
from orgos.features.team import record, scorecard
from orgos.features.team.scorecard import Figures, Period
from orgos.files import records
from orgos.files.errors import OrgosError
from orgos.files.text import count

DEFAULT_PERIOD = "7d"


class Scorecard(NamedTuple):
    role: Role
    period: Period
    figures: Figures
    previous: Figures
    goals: list[Goal]


class Row(NamedTuple):
    """One figure in words, with None for what is unknown."""

    label: str
    value: str | None
    previous: str | None


def gather(snap: Snapshot, name: str, since: str = DEFAULT_PERIOD) -> Scorecard:
    if not snap.team.find(name) and (retired := record.retirement_of(snap, name)):
        history = command("history --role", retired.role)
        raise OrgosError(f"{retired.role} was retired, and {retired.to} took over. For its past: {history}")
    role = snap.team.role(name)
    start = records.convert(records.Deadline, since, "since").back(snap.zone, snap.now)
    if start >= snap.now:
        raise OrgosError(
            f"since: '{since}' is not in the past. Write a duration such as 30d, or an earlier time."
        )
    period = Period(start=start, end=snap.now)
    figures, previous = scorecard.compare(snap, period, role.id)
    return Scorecard(
        role=role,
        period=period,
        figures=figures,
        previous=previous,
        goals=goal_views.owned_by(snap, role.id),
    )


def scorecard_json(snap: Snapshot, card: Scorecard) -> dict[str, object]:
    """The keys of the figures are the fields of `Figures`."""
    return {
        "id": card.role.id,
        "name": card.role.name,
        "path": card.role.path,
        "since": snap.iso(card.period.start),
        "until": snap.iso(card.period.end),
        **card.figures._asdict(),
        "previous": card.previous._asdict(),
        "goals": [goal_views.as_json(snap, goal) for goal in card.goals],
    }


def heading(snap: Snapshot, card: Scorecard) -> str:
    role = card.role
    who = f"{role.id} ({role.header.title})" if role.header.title else role.id
    return f"{who}, from {snap.when(card.period.start)} to now, against as long before that."


def rows(card: Scorecard) -> list[Row]:
    previous = _in_words(card.previous)
    return [Row(label, value, previous[label]) for label, value in _in_words(card.figures).items()]


def goal_lines(snap: Snapshot, card: Scorecard) -> list[str]:
    return [f"{goal.title} ({goal.id}): {goal.state}, {wording.progress(snap, goal)}" for goal in card.goals]


def _in_words(figures: Figures) -> dict[str, str | None]:
    spend = "unknown" if figures.runs else None
    if figures.cost_usd is not None:
        spend = f"${figures.cost_usd:,.2f}"
        if figures.unpriced_runs:
            spend += f" and {count(figures.unpriced_runs, 'run')} of unknown cost"
    return {
        "Runs": str(figures.runs),
        "Failed runs": str(figures.failed),
        "Spend": spend,
        "Tokens": None if figures.tokens is None else f"{figures.tokens:,}",
        "Signals consumed": str(figures.consumed),
        "SLA met": None if figures.sla_met is None else f"{figures.sla_met:.0%}",
        "Signals left to expire": str(figures.expired),
        "Deliverables": str(figures.delivered),
        "Tasks done": str(figures.tasks_done),
        "Sent back by QA": str(figures.sent_back_by_qa),
        "Sent back by a checklist": str(figures.sent_back_by_checklist),
        "Dropped balls": str(figures.dropped_balls),
        "Interruptions of the founder": str(figures.interruptions),
    }
