"""Waiting for the answer of a role that runs on another machine, which is woken there."""

import time
from collections.abc import Callable

from orgos.core.company import Company
from orgos.core.signals.lifecycle import Signal
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.features.sync import exchange, ticks
from orgos.features.talk import turns
from orgos.features.talk.events import TalkUnanswered
from orgos.files import times
from orgos.files.errors import OrgosError

PATIENCE = 10 * times.MINUTE
SECONDS_BETWEEN_SYNCS = 5


def wait(company: Company, role: str, turn: Signal, machine: str, show_waiting: Callable[[], None]) -> str:
    """Sync until the role has dealt with the turn, and return "". Otherwise, return why the waiting ended."""
    if not ticks.current_keys(company).sync:
        return f"it runs on {machine}, which gets your words once both machines have run 'orgos sync'"
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        try:
            exchange.sync(company)
        except OrgosError as error:
            cause = str(error).rstrip(".")
            return f"it runs on {machine}, and the sync failed: {cause}"
        with company.write() as tx:  # which writes a reply that came without its file
            if not turns.is_open(tx, role, turn):
                return ""
            if reason := _reason_to_give_up(tx, turn, machine):
                return reason
        show_waiting()
        time.sleep(SECONDS_BETWEEN_SYNCS)
    minutes = round(PATIENCE / times.MINUTE)
    return f"it runs on {machine}, from which nothing came in {minutes} minutes"


def _reason_to_give_up(snap: Snapshot, turn: Signal, machine: str) -> str:
    if unanswered := snap.latest(TalkUnanswered, {TalkUnanswered.request: turn.id}):
        return f"its run {unanswered.run} on {machine} ended without one"
    if not machines.cluster(snap).is_alive(machine):
        return f"it runs on {machine}, which has not been heard from lately"
    return ""
