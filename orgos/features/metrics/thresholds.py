"""`metrics:` in company.yaml. Crossing a threshold is told once, and again only after a recovery."""

import re
from typing import Annotated, NamedTuple

from orgos.core.signals import resolve
from orgos.core.signals.drafts import Draft
from orgos.core.state import machines
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.metrics import figures
from orgos.features.metrics.events import MetricsCrossed
from orgos.features.metrics.figures import Figures
from orgos.files import times
from orgos.files.records import Duration, Spelled

_SIGNAL_TYPE = "metric-anomaly"
_MEASURE_SIGNALS_EVERY = 5 * times.MINUTE  # their figures cost time in proportion to the window
_LAST_MEASURED = "metrics measured"  # its name in the cache
_SHARE = r"(?P<fraction>0?\.\d+|1\.0+)|(?P<percent>\d\d?(?:\.\d+)?|100) ?%?"


def _parse_share(written: str) -> float:
    match = re.fullmatch(_SHARE, written)
    if not match or written == "1":  # which could mean 1% or all
        raise ValueError(f"'{written[:40]}' is not a share. Write one like 90%.")
    if match["fraction"]:
        return float(match["fraction"])
    return float(match["percent"]) / 100


class Thresholds(NamedTuple):
    window: Duration = 7 * times.DAY
    time_to_consume: Duration | None = None
    sla_met: Annotated[float | None, Spelled(_parse_share)] = None
    retries: int | None = None
    lock_conflicts: int | None = None
    stale_recoveries: int | None = None
    dead_letters: int | None = None

    def limits(self) -> dict[str, float]:
        """The thresholds that are set, by the metric's name."""
        return {
            name: limit for name, limit in self._asdict().items() if name != "window" and limit is not None
        }

    def crossed(self, measured: Figures) -> list[str]:
        """The figures that are past their thresholds: `sla_met` below its own, and any other above."""
        names = []
        for name, limit in self.limits().items():
            value = measured.get(name)
            if value is None:
                continue
            is_crossed = value < limit if name == "sla_met" else value > limit
            if is_crossed:
                names.append(name)
        return names


class Keys(NamedTuple):
    metrics: Thresholds = Thresholds()


def watch(tx: Transaction) -> None:
    """Journal any change in which figures are past their thresholds, and send a signal for those that are newly so."""
    keys = tx.config(Keys).record
    # Only the primary watches, so that several machines do not each send the signal.
    if not (keys and keys.metrics.limits() and machines.is_here(tx)):
        return
    thresholds = keys.metrics
    measured = _measure_what_is_due(tx, thresholds)
    last = tx.latest(MetricsCrossed)
    was_over = last.over if last else ()
    # A figure that was not measured this time stands where it stood.
    unmeasured = thresholds.limits().keys() - measured.keys()
    over = tuple(sorted({*thresholds.crossed(measured), *unmeasured.intersection(was_over)}))
    if over == was_over:
        return
    newly_over = {name: measured[name] for name in over if name not in was_over}
    # A signal's id comes from its cause, so each crossing needs a cause of its own.
    previous = last.id if last else "first"
    sends = (_anomaly(tx, thresholds, newly_over, cause=f"metrics {previous}"),) if newly_over else ()
    tx.record(MetricsCrossed(over=over, sends=sends))
    tx.housekeep()  # which writes the signal's file now


def _measure_what_is_due(snap: Snapshot, thresholds: Thresholds) -> Figures:
    since = snap.now - thresholds.window
    measured = figures.measure_tasks(snap, since)
    watches_signals = any(name not in measured for name in thresholds.limits())
    period = (snap.now // _MEASURE_SIGNALS_EVERY, thresholds)  # so that a new threshold is tried at once
    if watches_signals and snap.cache.get(_LAST_MEASURED) != period:
        measured |= figures.measure_signals(snap, since)
        snap.cache.put(_LAST_MEASURED, period)
    return measured


def _anomaly(snap: Snapshot, thresholds: Thresholds, newly_over: Figures, *, cause: str) -> Draft:
    """The signal of a crossing. It goes to the founder, unless signals.yaml routes its type."""
    declared = resolve.type_rules(snap, _SIGNAL_TYPE)
    limits = thresholds.limits()
    phrases = (
        f"{name} is {figures.show(name, value)} (limit {figures.show(name, limits[name])})"
        for name, value in newly_over.items()
    )
    return Draft(
        type=_SIGNAL_TYPE,
        to=() if declared and declared.to else (FOUNDER,),
        title=", ".join(phrases),
        body=f"Over the last {times.span(thresholds.window)}. See: `orgos metrics`",
        sender=HOUSEKEEPER,
        cause=cause,
    )
