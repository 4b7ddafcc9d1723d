"""`orgos rehearse`: what would run in the days ahead, what it would cost, and what would go wrong."""

import math
from typing import TypedDict

from orgos.core.company import Company
from orgos.core.schedule import jobs, runs
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import budgets, limits, spend
from orgos.features.brakes.budgets import Caps
from orgos.features.brakes.limits import Limits, Measure
from orgos.features.rehearsal import findings
from orgos.features.rehearsal.findings import FindingKind
from orgos.features.rehearsal.play import Play
from orgos.features.rehearsal.simulation import Simulation
from orgos.files import times


class RunRow(TypedDict):
    job: str | None
    role: str | None
    slot: str | None
    started: str | None
    why: str
    outcome: str | None
    reason: str | None


class RoleRow(TypedDict):
    role: str
    runs: int
    cost_usd: float | None
    worst_case: dict[Measure, float | None]  # None is unlimited


class FindingRow(TypedDict):
    kind: FindingKind
    message: str


# Not a class, since `from` is a keyword.
Report = TypedDict(
    "Report",
    {
        "from": str | None,
        "to": str | None,
        "runs": list[RunRow],
        "roles": list[RoleRow],
        "findings": list[FindingRow],
    },
)


def rehearse(company: Company, days: int) -> Report:
    """No model is called, and nothing outside .orgos/ changes."""
    simulation = Simulation(company)
    try:
        return _play_and_report(simulation, days)
    finally:
        simulation.cache.close(save=False)


def _play_and_report(simulation: Simulation, days: int) -> Report:
    simulation.settings_file.need()
    simulation.memo(jobs.read_file).need()
    start = simulation.now
    play = Play(simulation)
    in_files = findings.in_files(simulation)  # now, since the play consumes the signals that are open
    play.advance_to(start + days * times.DAY)
    played = play.played_runs()
    distinct_findings = dict.fromkeys([*in_files, *play.findings()])
    return {
        "from": simulation.iso(start),
        "to": simulation.iso(simulation.now),
        "runs": [_run_row(simulation, run) for run in played],
        "roles": [
            _role_row(simulation, role, played, play.average(role, "usd")) for role in simulation.team.roles
        ],
        "findings": [FindingRow(kind=finding.kind, message=finding.message) for finding in distinct_findings],
    }


def _run_row(snap: Snapshot, run: Run) -> RunRow:
    whole = runs.as_json(snap, run)
    return RunRow(
        job=whole["job"],
        role=whole["role"],
        slot=whole["slot"],
        started=whole["started"],
        why=whole["why"],
        outcome=whole["outcome"],
        reason=whole["reason"],
    )


def _role_row(snap: Snapshot, role: str, played: list[Run], usd_a_run: float | None) -> RoleRow:
    turns = [run for run in played if run.role == role]
    made = sum(run.outcome == "ok" for run in turns)
    return RoleRow(
        role=role,
        runs=made,
        cost_usd=None if usd_a_run is None else round(made * usd_a_run, ndigits=2),
        worst_case=_worst_case(snap, role, turns),
    )


def _worst_case(snap: Snapshot, role: str, turns: list[Run]) -> dict[Measure, float | None]:
    """If every turn had work and ran to its caps, within the role's own budget."""
    budget = snap.memo(limits.by_role).get(role, limits.DEFAULTS)
    caps_by_day: dict[str, list[Caps]] = {}
    for run in turns:
        caps_by_day.setdefault(spend.day(snap, run.started), []).append(budgets.run_caps(snap, run.job, role))
    return {
        measure: _rounded(_most_spent(caps_by_day, budget, measure), measure) for measure in limits.MEASURES
    }


def _most_spent(caps_by_day: dict[str, list[Caps]], budget: Limits, measure: Measure) -> float:
    by_month: dict[str, float] = {}
    for date, caps in caps_by_day.items():
        runs_allowed = int(min(budget["role", "day", "runs"], len(caps)))
        that_day = min(sum(cap[measure] for cap in caps[:runs_allowed]), budget["role", "day", measure])
        month = spend.month_of(date)
        by_month[month] = min(by_month.get(month, 0) + that_day, budget["role", "month", measure])
    return sum(by_month.values())


def _rounded(amount: float, measure: Measure) -> float | None:
    if amount == math.inf:
        return None
    return round(amount, ndigits=2) if measure == "usd" else round(amount)
