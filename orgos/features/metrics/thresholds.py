"""`metrics:` in company.yaml. Crossing a threshold is told once, and again only after a recovery."""

import re
from typing import TYPE_CHECKING, Annotated, NamedTuple

from orgos.core.signals import resolve
from orgos.core.signals.drafts import Draft
from orgos.core.state import machines
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.metrics import figures
from orgos.features.metrics.figures import Figures
from orgos.files import times
from orgos.files.errors import Problem
from orgos.files.records import Duration, Spelled

if TYPE_CHECKING:
    from orgos.core.state.transaction import Transaction

TYPE = "metric-anomaly"
_SIGNALS_EVERY = 5 * times.MINUTE  # their figures cost time in proportion to the window


def _share(written: str) -> float:
    if not (found := re.fullmatch(r"(0?\.\d+|1\.0+)|(\d\d?(?:\.\d+)?|100) ?%?", written)) or written == "1":
        raise ValueError(f"'{written[:40]}' is not a share. Write one like 90%.")
    return float(found[1]) if found[1] else float(found[2]) / 100


class Thresholds(NamedTuple):
    window: Duration = 7 * times.DAY
    time_to_consume: Duration | None = None
    sla_met: Annotated[float | None, Spelled(_share)] = None
    retries: int | None = None
    lock_conflicts: int | None = None
    stale_recoveries: int | None = None
    dead_letters: int | None = None

    def limits(self) -> dict[str, float]:
        return {
            name: limit for name, limit in self._asdict().items() if name != "window" and limit is not None
        }

    def crossed(self, found: Figures) -> list[str]:
        """A share may fall to its threshold, and any other figure rise to it."""
        known = (
            (name, limit, value)
            for name, limit in self.limits().items()
            if (value := found.get(name)) is not None
        )
        return [
            name for name, limit, value in known if (value < limit if name == "sla_met" else value > limit)
        ]


class Keys(NamedTuple):
    metrics: Thresholds = Thresholds()


def problems(snap: Snapshot) -> tuple[Problem, ...]:
    return snap.config(Keys).problems


def step(tx: "Transaction") -> None:
    keys = tx.config(Keys).record
    if not (keys and keys.metrics.limits() and machines.is_here(tx)):
        return
    rules, period = keys.metrics, (tx.now // _SIGNALS_EVERY, keys.metrics)
    found = figures.of_tasks(tx, tx.now - rules.window)
    if rules.limits().keys() - found.keys() and tx.cache.get("metrics measured") != period:
        found |= figures.of_signals(tx, tx.now - rules.window)
        tx.cache.put("metrics measured", period)
    last = tx.untyped_latest("metrics.crossed")
    was = list(last.data.get("over", ())) if last else []
    over = sorted(
        {*rules.crossed(found), *(name for name in was if name in rules.limits().keys() - found.keys())}
    )
    if over != was:
        new = {name: found[name] for name in over if name not in was}
        cause = f"metrics {last.id if last else 'first'}"
        tx.untyped_record("metrics.crossed", [_anomaly(tx, rules, new, cause)] if new else [], over=over)
        tx.housekeep()


def _anomaly(snap: Snapshot, rules: Thresholds, new: Figures, cause: str) -> Draft:
    declared, limits = resolve.type_rules(snap, TYPE), rules.limits()
    words = (
        f"{name} is {figures.shown(name, new[name])} (limit {figures.shown(name, limits[name])})"
        for name in new
    )
    body = f"Over the last {times.span(rules.window)}. See: `orgos metrics`"
    return Draft(
        TYPE,
        () if declared and declared.to else (FOUNDER,),
        ", ".join(words),
        body,
        sender="orgos",
        cause=cause,
    )
