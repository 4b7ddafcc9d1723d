"""A role that is woken again and again, whatever wakes it, gets a rest."""

from orgos.core.schedule.runs import Run
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import brakes
from orgos.features.brakes.brakes import BRAKES, Brake
from orgos.files import times

WAKES = 20  # in an hour


def started(tx: Transaction, run: Run) -> None:
    if run.why != "wake":
        return
    message = f"{run.role} was woken {WAKES} times within an hour, and nothing wakes it for the next hour."
    remedy = "Its signals wait, and its scheduled runs go on. See what keeps sending them."
    brake = Brake("storm", (f"role:{run.role}",), message, remedy, tx.now + times.HOUR)
    where = (
        "event = 'run.started' AND at > ? AND +n > ?"
        " AND json_extract(line, '$.role') = ? AND json_extract(line, '$.why') = 'wake'"
    )
    lifted = tx.untyped_latest("brake.lifted", brake=brake.id)
    if tx.journal.untyped_count(where, tx.now - times.HOUR, lifted.n if lifted else 0, run.role) >= WAKES:
        brakes.apply(tx, brake)


def release(tx: Transaction) -> None:
    for brake in list(tx.ledger.live(BRAKES).values()):
        if brake.kind == "storm" and brake.id not in tx.memo(brakes.on):
            brakes.lift(tx, brake)
