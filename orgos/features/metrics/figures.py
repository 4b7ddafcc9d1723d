"""The figures, read from the journal. One that nothing bears on yet is None, never zero."""

import math
from typing import Literal, NamedTuple

from orgos.core.schedule.events import RunStarted
from orgos.core.signals import inbox
from orgos.core.signals.events import SignalClosed, SignalExpired
from orgos.core.signals.lifecycle import SIGNALS, Signal
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.events import TaskClaimed, TaskContested, TaskReleased
from orgos.files import times
from orgos.files.queries import Not, Where

Figures = dict[str, float | None]  # by the metric's name


class Metric(NamedTuple):
    description: str
    unit: Literal["", "seconds", "ratio"] = ""  # a count has none


METRICS = {
    "signals_consumed": Metric("Signals that all their recipients consumed"),
    "time_to_consume": Metric("Median time from a signal's start until it was consumed", "seconds"),
    "time_to_consume_p95": Metric("The same, for the slowest in twenty", "seconds"),
    "sla_met": Metric("Share consumed in time, of those consumed, expired or overdue", "ratio"),
    "retries": Metric("Claims of a task whose last attempt was lost, and further attempts at a run"),
    "lock_conflicts": Metric("Claims refused because the task was held"),
    "stale_recoveries": Metric("Tasks taken back from a dead holder"),
    "dead_letters": Metric("Tasks that became dead letters"),
}


def measure(snap: Snapshot, since: float) -> Figures:
    return measure_signals(snap, since) | measure_tasks(snap, since)


def measure_tasks(snap: Snapshot, since: float) -> Figures:
    journal = snap.journal
    # `Not(1)` only narrows what is read from the journal. The test of `attempt` below decides.
    claims = journal.select(TaskClaimed, Where({TaskClaimed.attempt: Not(1)}, since=since))
    runs = journal.select(RunStarted, Where({RunStarted.attempt: Not(1)}, since=since))
    deaths = journal.select(TaskReleased, Where({TaskReleased.how: "dead"}, since=since))
    dead_letters = journal.select(TaskReleased, Where({TaskReleased.dead_letter: True}, since=since))
    return {
        "retries": sum(claim.attempt > 1 for claim in claims) + sum(run.attempt > 1 for run in runs),
        "lock_conflicts": journal.count(TaskContested, Where(since=since)),
        # These go by the lease, since two machines may both report its end.
        "stale_recoveries": len({release.lease for release in deaths}),
        "dead_letters": len({release.lease for release in dead_letters}),
    }


def measure_signals(snap: Snapshot, since: float) -> Figures:
    ended = _ended_signals(snap, since)
    consumed = [signal for signal in ended if signal.end == "done"]
    waits = sorted(max(signal.ended - signal.start, 0) for signal in consumed)
    in_time = sum(not signal.is_late(signal.ended) for signal in consumed)
    expired = sum(signal.end == "expired" for signal in ended)
    # Overdue signals count as misses, or an inbox that nobody reads would look perfect.
    overdue = sum(signal.is_late(snap.now) for signal in inbox.pending(snap))
    judged = len(consumed) + expired + overdue
    return {
        "signals_consumed": len(consumed),
        "time_to_consume": round(_median(waits), ndigits=3) if waits else None,
        "time_to_consume_p95": round(_percentile(waits, share=0.95), ndigits=3) if waits else None,
        "sla_met": round(in_time / judged, ndigits=4) if judged else None,
    }


def show(name: str, value: float | None) -> str | None:
    if value is None:
        return None
    unit = METRICS[name].unit
    if unit == "seconds":
        return times.span(value)
    if unit == "ratio":
        return f"{value * 100:.4g}%"
    return f"{value:.0f}"


def as_prometheus(figures: Figures) -> str:
    """The text exposition format. All are gauges, since each is taken over a window that slides."""
    lines = []
    for name, value in figures.items():
        metric = METRICS[name]
        full_name = f"orgos_{name}_{metric.unit}".rstrip("_")
        sample = "NaN" if value is None else value
        lines += [
            f"# HELP {full_name} {metric.description}.",
            f"# TYPE {full_name} gauge",
            f"{full_name} {sample}",
        ]
    return "\n".join(lines)


def _ended_signals(snap: Snapshot, since: float) -> list[Signal]:
    """The signals that closed or expired in the window, as they stand now: one may have been reopened."""
    signal_ids = {
        event.signal for event in snap.journal.select((SignalClosed, SignalExpired), Where(since=since))
    }
    return [signal for signal_id in signal_ids if (signal := snap.ledger.get(SIGNALS, signal_id))]


def _median(ordered: list[float]) -> float:
    # Not `statistics.median`: every tick imports this module, and `statistics` is slow to import.
    lower_middle = ordered[(len(ordered) - 1) // 2]
    upper_middle = ordered[len(ordered) // 2]
    return (lower_middle + upper_middle) / 2


def _percentile(ordered: list[float], *, share: float) -> float:
    return ordered[math.ceil(len(ordered) * share) - 1]
