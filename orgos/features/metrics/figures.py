"""The figures, read from the journal. One that nothing bears on yet is None, never zero."""

import math
from typing import Any, NamedTuple

from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import SIGNALS
from orgos.core.state.snapshot import Snapshot
from orgos.files import times

Figures = dict[str, float | None]


class Metric(NamedTuple):
    about: str
    unit: str = ""  # seconds or ratio; a count has none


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
_COUNTED = {
    "retries": "event IN ('task.claimed', 'run.started') AND json_extract(line, '$.attempt') > 1",
    "lock_conflicts": "event = 'task.contested'",
    "stale_recoveries": "event = 'task.released' AND json_extract(line, '$.how') = 'dead'",
    "dead_letters": "event = 'task.released' AND json_extract(line, '$.dead_letter')",
}


def of(snap: Snapshot, since: float) -> Figures:
    return of_signals(snap, since) | of_tasks(snap, since)


def of_tasks(snap: Snapshot, since: float) -> Figures:
    found = {
        name: snap.journal.untyped_select(f"{where} AND at >= ?", since) for name, where in _COUNTED.items()
    }
    # Two machines may both report the end of one lease.
    return {
        name: len({event.data.get("lease", event.id) for event in events}) for name, events in found.items()
    }


def of_signals(snap: Snapshot, since: float) -> Figures:
    events = snap.journal.untyped_select("event IN ('signal.closed', 'signal.expired') AND at >= ?", since)
    ended = [
        signal
        for key in {str(e.data.get("signal")) for e in events}
        if (signal := snap.ledger.get(SIGNALS, key))
    ]
    done = [signal for signal in ended if signal.end == "done"]
    waits = sorted(max(signal.ended - signal.start, 0) for signal in done)
    median = (waits[(len(waits) - 1) // 2] + waits[len(waits) // 2]) / 2 if waits else 0
    expired = sum(signal.end == "expired" for signal in ended)
    overdue = sum(signal.due < snap.now for signal in inbox.pending(snap))
    met, judged = sum(signal.ended <= signal.due for signal in done), len(done) + expired + overdue
    return {
        "signals_consumed": len(done),
        "time_to_consume": round(median, 3) if waits else None,
        "time_to_consume_p95": round(waits[math.ceil(len(waits) * 0.95) - 1], 3) if waits else None,
        "sla_met": round(met / judged, 4) if judged else None,
    }


def shown(name: str, value: float | None) -> str | None:
    if value is None:
        return None
    if METRICS[name].unit == "seconds":
        return times.span(value)
    return f"{value * 100:.4g}%" if METRICS[name].unit == "ratio" else f"{value:.0f}"


def as_json(snap: Snapshot, since: float, figures: Figures) -> dict[str, Any]:
    return {"since": snap.iso(since), "until": snap.iso(snap.now), **figures}


def prometheus(figures: Figures) -> str:
    """The text exposition format. All are gauges, since each is taken over a window that slides."""
    lines = []
    for name, value in figures.items():
        full = f"orgos_{name}_{METRICS[name].unit}".rstrip("_")
        lines += [f"# HELP {full} {METRICS[name].about}.", f"# TYPE {full} gauge"]
        lines.append(f"{full} {'NaN' if value is None else value}")
    return "\n".join(lines)
