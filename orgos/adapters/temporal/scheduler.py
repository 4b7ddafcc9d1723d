"""The scheduler's side: claim each slot in the journal, and then hand it to Temporal."""

import copy
import math
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import TypeVar

from orgos.adapters.temporal import options
from orgos.core import schedule
from orgos.core.company import Company
from orgos.core.tick import Scheduler
from orgos.core.transaction import Transaction
from orgos.features.sync import duties, settings, ticks
from orgos.files.errors import OrgosError

T = TypeVar("T")


class Handing(Scheduler):
    """A plain scheduler for as long as the engine is `files`."""

    def step(self, until: float = math.inf) -> float:
        now = super().step(until)
        if ticks.keys(self.company).engine == settings.TEMPORAL:
            try:
                _hand_over(self.company, min(until, now))
            except OrgosError as error:
                self.failures.append(error)
        return now


def decide(company: Company, action: Callable[[Transaction], T], stand_in: Company | None = None) -> T:
    """Do `action` as the only machine to: by winning the push or, with one folder for all, under its lock."""
    if ticks.has_remote(company):
        from orgos.features.sync import contest

        return contest.win(company, action, stand_in)
    with (stand_in or company).write() as tx:
        return action(tx)


def _hand_over(company: Company, until: float) -> None:
    if not find_spec("temporalio"):
        raise OrgosError("'engine: temporal' needs the 'temporal' extra. For the command, see: orgos worker")
    # Every job belongs to this name, so any number of schedulers decide alike.
    anywhere = copy.copy(company)
    anywhere.machine = settings.TEMPORAL
    with anywhere.read() as snap:
        owed = any(schedule.meetings(snap)) or any(schedule.claims(snap, until))
    if owed:
        decide(company, partial(_claim, until), anywhere)
    with company.read() as snap:
        where = options.server(snap)
        queues = {slot.id: where.queue_of(duties.queue(snap, slot.job)) for slot in options.open_slots(snap)}
    if queues:
        from orgos.adapters.temporal import server

        if over := server.hand_over(where, queues):
            decide(company, partial(_abandon, over))


def _claim(until: float, tx: Transaction) -> None:
    tx.append(list(schedule.meetings(tx)))
    tx.append(list(schedule.claims(tx, until)))


def _abandon(over: dict[str, str], tx: Transaction) -> None:
    """End the slots that are still open after a pull, although no worker will come for them."""
    from orgos.features.sync import handover

    for slot in options.open_slots(tx):
        if slot.id in over:
            handover.end_slot(tx, slot, f"its workflow was {over[slot.id]} before the slot had ended")
