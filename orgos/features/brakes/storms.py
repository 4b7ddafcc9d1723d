"""A role that is woken again and again, whatever wakes it, gets a rest."""

from orgos.core.schedule.events import RunStarted
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes.events import BrakeLifted
from orgos.features.brakes.state import (
    Brake,
    active_brakes,
    apply_brake,
    find_brake,
    lift_brake,
    unlifted_brakes,
)
from orgos.files import times
from orgos.files.queries import Where

MAX_WAKES = 20  # in an hour


def veto(snap: Snapshot, request: Request) -> Veto | None:
    if request.why == "wake" and (storm := find_brake(snap, "storm", f"role:{request.role}")):
        return Veto("blocked", storm.text)
    return None


def brake_if_storm(tx: Transaction, run: Run) -> None:
    if run.why != "wake":
        return
    brake = Brake(
        kind="storm",
        targets=(f"role:{run.role}",),
        text=f"{run.role} was woken {MAX_WAKES} times within an hour, and nothing wakes it for the next hour.",
        remedy="Its signals wait, and its scheduled runs go on. See what keeps sending them.",
        until=tx.now + times.HOUR,
    )
    # The count starts afresh when the brake is lifted, or the next wake would put it on again.
    lifted = tx.latest(BrakeLifted, {BrakeLifted.brake: brake.id})
    recent_wakes = Where(
        {RunStarted.role: run.role, RunStarted.why: "wake"},
        later_than=tx.now - times.HOUR,
        after_n=lifted.n if lifted else 0,
    )
    if tx.journal.count(RunStarted, recent_wakes) >= MAX_WAKES:
        apply_brake(tx, brake)


def lift_lapsed(tx: Transaction) -> None:
    for brake in unlifted_brakes(tx, "storm"):
        if brake.id not in active_brakes(tx):
            lift_brake(tx, brake)
