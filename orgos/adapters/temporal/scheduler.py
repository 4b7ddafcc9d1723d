"""The scheduler's side: claim each slot in the journal, and then hand it to Temporal."""

import copy
import sys
import time
from collections.abc import Callable, Mapping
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
_ASK_AGAIN_AFTER = 15  # seconds after which `serve` asks again about slots that are still open


class _LastHandover:
    """What this process last gave to Temporal, so that `serve` does not ask at every tick."""

    queues: Mapping[str, str] = {}  # by slot
    at = 0.0  # by the monotonic clock
    failure = ""

    def covers(self, queues: Mapping[str, str]) -> bool:
        is_recent = time.monotonic() - self.at <= _ASK_AGAIN_AFTER
        return queues == self.queues and is_recent and not self.failure


_last_handovers: WeakKeyDictionary[Company, _LastHandover] = WeakKeyDictionary()


def hand_over_slots(company: Company) -> None:
    """A failure goes to standard error once, and stays in `status` and the brief."""
    if ticks.current_keys(company).engine != settings.TEMPORAL:
        return
    last = _last_handovers.setdefault(company, _LastHandover())
    failure_file = company.own / options.FAILURE_FILE
    try:
        _require_library()
        _claim_due_slots(company)
        _start_workflows(company, last)
        last.failure = ""
        failure_file.unlink(missing_ok=True)
    except OrgosError as error:
        if str(error) != last.failure:
            last.failure = str(error)
            print(f"orgos: {error}", file=sys.stderr)
            write.replace(failure_file, last.failure)


def exclusively(company: Company, action: Callable[[Transaction], T], stand_in: Company | None = None) -> T:
    """Do `action` so that no other machine does it too: by winning a push, or under the lock of a shared folder."""
    if ticks.has_remote(company):
        from orgos.features.sync import push_to_win

        return push_to_win.win(company, action, stand_in)
    with (stand_in or company).write() as tx:
        return action(tx)


def _require_library() -> None:
    if not find_spec("temporalio"):
        raise OrgosError("'engine: temporal' needs the 'temporal' extra. For the command, see: orgos worker")


def _claim_due_slots(company: Company) -> None:
    # Every job belongs to this name, so any number of schedulers decide alike.
    as_temporal = copy.copy(company)
    as_temporal.machine = settings.TEMPORAL
    with as_temporal.read() as snap:
        anything_due = any(due.job_changes(snap)) or any(due.slot_claims(snap, snap.now))
    # Reading comes first, since a claim costs a pull and a push, and at most ticks nothing is due.
    if anything_due:
        exclusively(company, _record_claims, stand_in=as_temporal)


def _record_claims(tx: Transaction) -> None:
    tx.record_housekeeping(due.job_changes(tx))
    tx.record_housekeeping(due.slot_claims(tx, tx.now))


def _start_workflows(company: Company, last: _LastHandover) -> None:
    with company.read() as snap:
        temporal = options.read_server(snap)
        slots = options.open_slots(snap)
        queues = {slot.id: temporal.queue_of(ownership.queue_machine(snap, slot.job)) for slot in slots}
    if not queues or last.covers(queues):
        return
    from orgos.adapters.temporal import server

    if endings := server.start_workflows(temporal, queues):
        exclusively(company, lambda tx: _end_orphaned_slots(tx, endings))
    last.queues = queues
    last.at = time.monotonic()


def _end_orphaned_slots(tx: Transaction, endings: Mapping[str, str]) -> None:
    """End the slots that are still open after a pull, although no worker will come for them."""
    from orgos.features.sync import handover

    for slot in options.open_slots(tx):
        if slot.id in endings:
            reason = f"its workflow was {endings[slot.id]} before the slot had ended"
            handover.interrupt_slot(tx, slot, reason)
