"""After each step of the scheduler: lifting the brakes whose cause is over, and applying those with a new one."""

from orgos.core.state import machines
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import broken_files, budgets, failures, refusals, storms, wakes
from orgos.features.brakes.state import set_brakes


def update_brakes(tx: Transaction) -> None:
    budgets.lift_lapsed(tx)
    refusals.lift_lapsed(tx)
    storms.lift_lapsed(tx)
    set_brakes(tx, "failing", failures.failing_jobs(tx))
    set_brakes(tx, "wake", wakes.given_up_roles(tx))
    # One machine speaks for the files. While company.yaml cannot be read, nobody knows which, so each does.
    if machines.is_here(tx) or not tx.configured:
        set_brakes(tx, "file", broken_files.brakes(tx))
