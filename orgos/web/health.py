"""What every page warns of, since nothing else on it can be trusted meanwhile."""

from typing import NamedTuple

from orgos.core.reports import check
from orgos.core.schedule import pulse
from orgos.core.state.snapshot import Snapshot
from orgos.features.serve import status
from orgos.features.sync import is_shared, last_sync, machines, settings
from orgos.files.errors import Problem


class OutOfStep(NamedTuple):
    """A clone of a shared company that nothing keeps in step with the others."""

    machine: str
    last_sync: float | None
    error: str  # why the last sync failed, or ""


class Health(NamedTuple):
    scheduler: status.SchedulerState
    lacks_scheduler: bool  # and has work that would need one
    last_tick: float | None
    out_of_step: OutOfStep | None
    errors: list[Problem]


def read(snap: Snapshot) -> Health:
    """The check reads every signal, so `snap` should come from `warm_signals.read`."""
    scheduler = status.scheduler_state(snap)
    last = pulse.last_tick(snap.clone.own)
    return Health(
        scheduler=scheduler,
        lacks_scheduler=not scheduler["alive"] and _has_work(snap),
        last_tick=last.at if last else None,
        out_of_step=_out_of_step(snap, has_scheduler=scheduler["alive"]),
        errors=check.errors(snap),
    )


def _has_work(snap: Snapshot) -> bool:
    """False on a laptop that only answers the agents of another machine."""
    return not is_shared(snap.root) or bool(machines.held_duties(snap, snap.clone.machine))


def _out_of_step(snap: Snapshot, *, has_scheduler: bool) -> OutOfStep | None:
    if not is_shared(snap.root):
        return None
    last = last_sync.load(snap.clone.own)
    keys = settings.read_keys(snap)
    # While its keys cannot be read, a scheduler goes on syncing.
    scheduler_syncs = keys is None or keys.sync or settings.uses_temporal(snap)
    if has_scheduler and scheduler_syncs and not last.error:
        return None
    return OutOfStep(machine=snap.clone.machine, last_sync=last.looked or None, error=last.error)
