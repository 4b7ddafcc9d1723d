"""Every brake in one place: whether a run may start, and which brakes are on after a step."""

from orgos.core.schedule import jobs
from orgos.core.schedule.requests import Request, Veto
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import broken_files, budgets, failures, loops, refusals, storms, wakes
from orgos.features.brakes.state import ALL, find_brake, set_brakes
from orgos.features.health import heartbeat


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """The first reason that is found is the one that the founder reads."""
    if stopped := _veto_if_paused(snap, request) or storms.veto(snap, request):
        return stopped
    if not request.role:
        return failures.veto(snap, request)
    return (
        broken_files.veto(snap, request)
        # Here, and not in its own feature: a heartbeat with nothing to do must not count as blocked by a budget.
        or heartbeat.veto(snap, request)
        or failures.veto(snap, request)
        or refusals.veto(snap, request)
        or loops.veto(snap, request)
        or budgets.veto(snap, request)
    )


def update_brakes(tx: Transaction) -> None:
    budgets.lift_lapsed(tx)
    refusals.lift_lapsed(tx)
    storms.lift_lapsed(tx)
    set_brakes(tx, "failing", failures.failing_jobs(tx))
    set_brakes(tx, "wake", wakes.given_up_roles(tx))
    # One machine speaks for the files. While company.yaml cannot be read, nobody knows which, so each does.
    if machines.is_here(tx) or not tx.configured:
        set_brakes(tx, "file", broken_files.brakes(tx))


def _veto_if_paused(snap: Snapshot, request: Request) -> Veto | None:
    targets = [f"job:{request.job}", f"role:{request.role}"]
    job = snap.memo(jobs.usable).get(request.job)
    if not (job and job.built_in):
        targets.append(ALL)
    pause = find_brake(snap, "pause", *targets)
    return Veto("blocked", pause.text) if pause else None
