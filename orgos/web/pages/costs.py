"""What each role has cost by day, for the last two weeks."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Literal, NamedTuple

from orgos.core.schedule.runs import Run
from orgos.features.brakes import spend

Measure = Literal["cost_usd", "tokens", "minutes", "runs"]
MEASURES: dict[Measure, str] = {"cost_usd": "Cost", "tokens": "Tokens", "minutes": "Minutes", "runs": "Runs"}
DAYS = 14


class Chart(NamedTuple):
    """Its sums are of what was reported, and it lacks the keys for which nothing was."""

    measure: Measure
    days: list[date]
    roles: list[str]  # the costliest first
    cells: dict[tuple[str, date], float | None]  # None where it ran, and no run reported
    by_role: dict[str, float]
    by_day: dict[date, float]
    unpriced: Counter[str]  # by role, the runs of unknown cost


def chart(history: list[Run], today: date, wanted_measure: str) -> Chart:
    """Of dollars, unless another measure is asked for or no runner reports them."""
    days = [today - timedelta(days=ago) for ago in reversed(range(DAYS))]
    rows = [row for row in spend.costs_of(history) if date.fromisoformat(row["day"]) in days]
    has_no_dollars = rows and all(row["cost_usd"] is None for row in rows)
    default: Measure = "runs" if has_no_dollars else "cost_usd"
    measure = next((known for known in MEASURES if known == wanted_measure), default)
    cells: dict[tuple[str, date], float | None] = {}
    by_role: dict[str, float] = defaultdict(int)
    by_day: dict[date, float] = defaultdict(int)
    unpriced: Counter[str] = Counter()
    for row in rows:
        day = date.fromisoformat(row["day"])
        amount = row[measure]
        cells[row["role"], day] = amount
        unpriced[row["role"]] += row["unpriced_runs"]
        if amount is not None:
            by_role[row["role"]] += amount
            by_day[day] += amount
    return Chart(
        measure=measure,
        days=days,
        roles=sorted({row["role"] for row in rows}, key=lambda role: (-by_role.get(role, 0), role)),
        cells=cells,
        by_role=dict(by_role),
        by_day=dict(by_day),
        unpriced=+unpriced,  # which drops the roles that have none
    )
