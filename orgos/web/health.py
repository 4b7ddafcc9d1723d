"""What every page warns of, since nothing else on it can be trusted meanwhile."""

from typing import NamedTuple

from orgos.core.reports import check
from orgos.core.schedule import pulse
from orgos.core.state.snapshot import Snapshot
from orgos.features.serve import status
from orgos.files.errors import Problem
from orgos.web import warm_signals


class Health(NamedTuple):
    scheduler: status.SchedulerState
    last_tick: float | None
    errors: list[Problem]


def read(snap: Snapshot) -> Health:
    snap.memo(warm_signals.warm)  # the check reads every signal
    last = pulse.last_tick(snap.clone.own)
    return Health(
        scheduler=status.scheduler_state(snap),
        last_tick=last.at if last else None,
        errors=check.errors(snap),
    )
