"""The scheduler's side: claim each slot in the journal, and then hand it to Temporal."""

import copy
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import find_spec
from typing import TypeVar
from weakref import WeakKeyDictionary

from orgos.adapters.temporal import options
from orgos.core.company import Company
from orgos.core.schedule import due
from orgos.core.state.transaction import Transaction
from orgos.features.sync import ownership, settings, ticks
from orgos.files import write
from orgos.files.errors import OrgosError

T = TypeVar("T")
_AGAIN = 15  # seconds after which `serve` asks again about slots that are still open


class _State:
    failure = ""
    handed: Mapping[str, str] = {}
    at = 0.0


_states: WeakKeyDictionary[Company, _State] = WeakKeyDictionary()


def hand_over(company: Company) -> None:
    """The hook `after_tick`. A failure goes to standard error once, and stays in `status` and the brief."""
    if ticks.keys(company).engine != settings.TEMPORAL:
        return
    state, file = _states.setdefault(company, _State()), company.own / options.FAILURE
    try:
        _hand_over(company, state)
        state.failure = ""
        file.unlink(missing_ok=True)
    except OrgosError as error:
        if str(error) != state.failure:
            state.failure = str(error)
            print(f"orgos: {error}", file=sys.stderr)
            write.replace(file, state.failure)


def decide(company: Company, action: Callable[[Transaction], T], stand_in: Company | None = None) -> T:
    """Do `action` as the only machine to: by winning the push or, with one folder for all, under its lock."""
    if ticks.has_remote(company):
        from orgos.features.sync import push_to_win

        return push_to_win.win(company, action, stand_in)
    with (stand_in or company).write() as tx:
        return action(tx)


def _hand_over(company: Company, state: _State) -> None:
    if not find_spec("temporalio"):
        raise OrgosError("'engine: temporal' needs the 'temporal' extra. For the command, see: orgos worker")
    # Every job belongs to this name, so any number of schedulers decide alike.
    anywhere = copy.copy(company)
    anywhere.machine = settings.TEMPORAL
    with anywhere.read() as snap:
        owed = any(due.job_changes(snap)) or any(due.slot_claims(snap, snap.now))
    if owed:
        decide(company, _claim, anywhere)
    with company.read() as snap:
        where = options.server(snap)
        queues = {
            slot.id: where.queue_of(ownership.queue(snap, slot.job)) for slot in options.open_slots(snap)
        }
    if queues and (queues != state.handed or time.monotonic() - state.at > _AGAIN or state.failure):
        from orgos.adapters.temporal import server

        if over := server.hand_over(where, queues):
            decide(company, partial(_abandon, over))
        state.handed, state.at = queues, time.monotonic()


def _claim(tx: Transaction) -> None:
    tx.record_housekeeping(due.job_changes(tx))
    tx.record_housekeeping(due.slot_claims(tx, tx.now))


def _abandon(over: dict[str, str], tx: Transaction) -> None:
    """End the slots that are still open after a pull, although no worker will come for them."""
    from orgos.features.sync import handover

    for slot in options.open_slots(tx):
        # An ending that a faster clock has dated in the future is not in the ledger yet.
        ended = "event = 'slot.ended' AND at > ? AND json_extract(line, '$.job') = ?"
        if slot.id in over and not tx.journal.untyped_count(ended, tx.now, slot.job):
            handover.end_slot(tx, slot, f"its workflow was {over[slot.id]} before the slot had ended")
