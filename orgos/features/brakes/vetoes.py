"""Whether a run may start: the veto of each kind of brake, in the order in which they are asked."""

from orgos.core.schedule import jobs
from orgos.core.schedule.requests import Request, Veto
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import broken_files, budgets, failures
from orgos.features.brakes.state import ALL, find_brake
from orgos.features.health import heartbeat


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """The first reason that is found is the one that the founder reads."""
    if stopped := _veto_for_pause(snap, request) or _veto_for_storm(snap, request):
        return stopped
    if not request.role:  # a job that runs a command
        return failures.veto(snap, request)
    return (
        broken_files.veto(snap, request)
        # Here, and not in its own feature: a heartbeat with nothing to do must not count as blocked by a budget.
        or heartbeat.veto(snap, request)
        or failures.veto(snap, request)
        or _veto_for_refusal_or_loop(snap, request)
        or budgets.veto(snap, request)
    )


def _veto_for_storm(snap: Snapshot, request: Request) -> Veto | None:
    if not _has_had_brakes(snap):
        return None
    from orgos.features.brakes import storms

    return storms.veto(snap, request)


def _veto_for_refusal_or_loop(snap: Snapshot, request: Request) -> Veto | None:
    if not _has_had_brakes(snap):
        return None
    from orgos.features.brakes import loops, refusals

    return refusals.veto(snap, request) or loops.veto(snap, request)


def _has_had_brakes(snap: Snapshot) -> bool:
    """Until one has come on, storms, loops and refusals veto nothing, and `signal send` need not import them."""
    return snap.journal.has_any("brake.")


def _veto_for_pause(snap: Snapshot, request: Request) -> Veto | None:
    targets = [f"job:{request.job}", f"role:{request.role}"]
    job = snap.memo(jobs.usable).get(request.job)
    if not (job and job.built_in):  # as in `state.paused_jobs`, a pause of everything spares those
        targets.append(ALL)
    pause = find_brake(snap, "pause", *targets)
    return Veto("blocked", pause.text) if pause else None
