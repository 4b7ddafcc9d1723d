"""Every brake in one place: whether a run may start."""

from orgos.core.schedule import jobs
from orgos.core.schedule.requests import Request, Veto
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import broken_files, budgets, failures
from orgos.features.brakes.state import ALL, find_brake
from orgos.features.health import heartbeat


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """The first reason that is found is the one that the founder reads."""
    if stopped := _veto_if_paused(snap, request) or _veto_if_stormy(snap, request):
        return stopped
    if not request.role:
        return failures.veto(snap, request)
    return (
        broken_files.veto(snap, request)
        # Here, and not in its own feature: a heartbeat with nothing to do must not count as blocked by a budget.
        or heartbeat.veto(snap, request)
        or failures.veto(snap, request)
        or _veto_if_held_back(snap, request)
        or budgets.veto(snap, request)
    )


def _veto_if_stormy(snap: Snapshot, request: Request) -> Veto | None:
    if not _has_had_brakes(snap):
        return None
    from orgos.features.brakes import storms

    return storms.veto(snap, request)


def _veto_if_held_back(snap: Snapshot, request: Request) -> Veto | None:
    """For a runner that is refused, or a role in a loop."""
    if not _has_had_brakes(snap):
        return None
    from orgos.features.brakes import loops, refusals

    return refusals.veto(snap, request) or loops.veto(snap, request)


def _has_had_brakes(snap: Snapshot) -> bool:
    """Each `signal send` asks for a veto, and until there is a brake it need not import what only obeys one."""
    return snap.journal.has_any("brake.")


def _veto_if_paused(snap: Snapshot, request: Request) -> Veto | None:
    targets = [f"job:{request.job}", f"role:{request.role}"]
    job = snap.memo(jobs.usable).get(request.job)
    if not (job and job.built_in):
        targets.append(ALL)
    pause = find_brake(snap, "pause", *targets)
    return Veto("blocked", pause.text) if pause else None
