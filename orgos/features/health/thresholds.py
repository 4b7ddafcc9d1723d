"""The `health` job: one signal when a reading crosses its threshold."""

import re
from typing import Annotated, NamedTuple

from orgos.core.company import Company
from orgos.core.schedule.runs import Run
from orgos.core.signals import resolve
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.health import readings
from orgos.features.health.events import HealthMeasured, Metric, Readings
from orgos.files.errors import Problem
from orgos.files.records import Spelled

SIGNAL_TYPE = "metric-anomaly"
_RECOVERED = 0.95  # of its threshold, so that a reading which hovers there is told once


def _parse_percent(written: str) -> float:
    if not re.fullmatch(r"(\d\d?(\.\d+)?|100) ?%?", written):
        raise ValueError(f"'{written[:40]}' is not a percentage. Write one like 90.")
    return float(written.rstrip("% "))


class Thresholds(NamedTuple):
    disk: Annotated[float, Spelled(_parse_percent)] = 90
    memory: Annotated[float, Spelled(_parse_percent)] = 90
    load: float = 4
    zombies: int = 20

    def limit(self, metric: Metric) -> float:
        limit: float = getattr(self, metric)
        return limit


class CompanyKeys(NamedTuple):
    health: Thresholds = Thresholds()


def problems(snap: Snapshot) -> tuple[Problem, ...]:
    return snap.config(CompanyKeys).problems


def check_machine(company: Company, run: Run) -> str:
    """Journal the machine's readings, and return them in words."""
    measured = readings.measure(company.root)
    summary = ", ".join(_show(metric, reading) for metric, reading in measured.items())
    with company.write() as tx:
        thresholds = tx.config(CompanyKeys).need().health
        last = tx.latest(HealthMeasured, {HealthMeasured.machine: company.machine})
        was_over = last.over if last else ()
        over = _over_thresholds(measured, thresholds, was_over)
        crossings = [
            f"{_show(metric, measured[metric])} (limit {thresholds.limit(metric):g})"
            for metric in over
            if metric not in was_over
        ]
        tx.record(
            HealthMeasured(
                machine=company.machine,
                disk=measured.get("disk"),
                cpu_load=measured.get("load"),
                zombies=measured.get("zombies"),
                memory=measured.get("memory"),
                over=over,
                sends=(_anomaly(tx, run, crossings, summary),) if crossings else (),
            )
        )
    return summary


def _over_thresholds(
    measured: Readings, thresholds: Thresholds, was_over: tuple[Metric, ...]
) -> tuple[Metric, ...]:
    def is_over(metric: Metric) -> bool:
        share = _RECOVERED if metric in was_over else 1
        return measured[metric] >= share * thresholds.limit(metric)

    return tuple(filter(is_over, measured))


def _anomaly(snap: Snapshot, run: Run, crossings: list[str], summary: str) -> Draft:
    """It goes to the founder, unless its type names recipients."""
    declared = resolve.type_rules(snap, SIGNAL_TYPE)
    return Draft(
        type=SIGNAL_TYPE,
        to=() if declared and declared.to else (FOUNDER,),
        title=f"{snap.clone.machine}: {', '.join(crossings)}",
        body=f"All readings: {summary}.",
        sender="orgos",
        cause=run.id,
    )


def _show(metric: Metric, reading: float) -> str:
    return f"{metric} {reading:g}{readings.UNITS[metric]}"
