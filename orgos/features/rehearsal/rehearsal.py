"""The days ahead, played by the real scheduler with agents that consume their inbox and do nothing else."""

import math
from collections.abc import Iterator
from typing import Any, cast

from orgos.core.company import Company
from orgos.core.schedule import dispatch, jobs, runs
from orgos.core.schedule.dispatch import Result
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import RUNS, SLOTS, Run
from orgos.core.signals import actions, inbox
from orgos.core.signals.lifecycle import Signal
from orgos.features.brakes import brakes, budgets, limits, spend
from orgos.features.brakes.spend import ACCOUNTS, Tally
from orgos.features.rehearsal import findings
from orgos.features.rehearsal.findings import Finding
from orgos.features.rehearsal.simulation import Stage
from orgos.features.serve import timetable
from orgos.files import times


def rehearse(company: Company, days: int) -> dict[str, Any]:
    """`{from, to, runs, roles, findings}`. No model is called, and nothing outside .orgos/ changes."""
    stage = Stage(company)
    try:
        stage.settings_file.need()
        stage.memo(jobs.read_file).need()
        start, play = stage.now, _Play(stage)
        found = list(findings.in_files(stage))
        play.until(start + days * times.DAY)
        rows = [run for run in runs.history(stage, start) if run.id not in play.past]
        return {
            "from": stage.iso(start),
            "to": stage.iso(stage.now),
            "runs": [_row(stage, run) for run in rows],
            "roles": list(_roles(stage, rows, play.usual)),
            "findings": [f._asdict() for f in dict.fromkeys([*found, *play.findings()])],
        }
    finally:
        stage.cache.close(save=False)


class _Play:
    """A run takes as long and costs as much as its role's have on average, or else nothing that is known."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.start = stage, stage.now
        self.usual = {role: account.total() for role, account in stage.ledger.live(ACCOUNTS).items()}
        self.going: dict[str, tuple[float, list[Signal]]] = {}
        self.braked: dict[str, Finding] = {}
        self.late: list[tuple[Signal, str, float]] = []
        for run in list(stage.ledger.live(RUNS).values()):
            dispatch.finish(stage, run, Result("ok"))
        for slot in list(stage.ledger.live(SLOTS).values()):
            stage.untyped_record("slot.ended", job=slot.job, slot=times.iso(slot.at), outcome="skipped")
        self.past = {run.id for run in runs.history(stage, self.start)}

    def until(self, end: float) -> None:
        stage = self.stage
        while stage.now < end:
            self._finish()
            stage.housekeep()
            dispatch.step(stage, math.inf, lambda run: True, self._launch)
            self._note_brakes()
            ends = (at for at, _ in self.going.values())
            stage.move_clock(min(end, timetable.next_instant(stage) or end, *ends))
        self._finish(math.inf)

    def findings(self) -> Iterator[Finding]:
        yield from self.braked.values()
        yield from findings.late(self.stage, self.late, self.start)

    def _launch(self, run: Run, request: Request) -> None:
        minutes = self.usual.get(run.role, Tally()).mean("minutes") or 0
        seconds = min(minutes * times.MINUTE, cast(Any, run.data).get("max_seconds", 0))
        self.going[run.id] = (
            round(run.started + seconds, 3),
            inbox.open_for(self.stage, run.role) if run.role else [],
        )
        if run.job and not seconds:
            self._finish()  # its slot then ends in this same step

    def _finish(self, by: float = 0) -> None:
        stage = self.stage
        for key in [key for key, (at, _) in self.going.items() if at <= max(by, stage.now)]:
            run, still = stage.ledger.live(RUNS)[key], {signal.id: signal for signal in inbox.pending(stage)}
            had = [still[signal.id] for signal in self.going.pop(key)[1] if signal.id in still]
            had = [signal for signal in had if inbox.shares(stage, run.role, signal.waiting)]
            self.late += [(signal, run.role, stage.now) for signal in had if signal.due < stage.now]
            stage.actor = run.role
            stage.untyped_append(
                [{"event": "signal.consumed", "actor": run.role, **actions.consuming(stage, s)} for s in had]
            )
            stage.actor = ""
            usual = self.usual.get(run.role, Tally())
            tokens = usual.mean("tokens")
            result = Result(
                "ok", tokens=None if tokens is None else round(tokens), cost_usd=usual.mean("usd")
            )
            dispatch.finish(stage, run, result)

    def _note_brakes(self) -> None:
        for key, brake in self.stage.memo(brakes.on).items():
            if brake.kind == "budget":
                first = f"From {self.stage.when(brake.since)}: {brake.text} Raise it, or run less often."
                self.braked.setdefault(key, Finding("budget", first))
            elif brake.kind == "file":
                self.braked.setdefault(key, Finding("file", brake.remedy))


def _row(stage: Stage, run: Run) -> dict[str, Any]:
    fields = runs.as_json(stage, run)
    return {name: fields[name] for name in ("job", "role", "slot", "started", "why", "outcome", "reason")}


def _roles(stage: Stage, rows: list[Run], usual: dict[str, Tally]) -> Iterator[dict[str, Any]]:
    for role in stage.team.roles:
        turns = [run for run in rows if run.role == role]
        made = sum(run.outcome == "ok" for run in turns)
        price = usual.get(role, Tally()).mean("usd")
        yield {
            "role": role,
            "runs": made,
            "cost_usd": None if price is None else round(made * price, 2),
            "worst_case": _worst(stage, role, turns),
        }


def _worst(stage: Stage, role: str, turns: list[Run]) -> dict[str, float | None]:
    """If every turn had work and ran to its caps, within the role's own budget. None is unlimited."""
    own, worst = stage.memo(limits.by_role).get(role, limits.DEFAULTS), {}
    days: dict[str, list[dict[str, float]]] = {}
    for run in turns:
        days.setdefault(spend.day(stage, run.started), []).append(budgets.most(stage, run.job, role))
    for measure in limits.MEASURES:
        months: dict[str, float] = {}
        for day, caps in days.items():
            allowed = caps[: int(min(own["role", "day", "runs"], len(caps)))]
            daily = min(sum(cap[measure] for cap in allowed), own["role", "day", measure])
            months[day[:7]] = min(months.get(day[:7], 0) + daily, own["role", "month", measure])
        total = sum(months.values())
        worst[measure] = None if total == math.inf else round(total, 2) if measure == "usd" else round(total)
    return worst
