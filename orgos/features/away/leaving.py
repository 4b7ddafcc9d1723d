"""Leaving, keeping house meanwhile, and coming back."""

from typing import NamedTuple, TypedDict

from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.away import absence, waiting
from orgos.features.away.absence import Absence
from orgos.features.away.events import AwayEnded, AwaySet
from orgos.files import records, times
from orgos.files.errors import OrgosError

_LONGEST_ABSENCE = 366 * times.DAY


class Account(NamedTuple):
    """The page on what happened during an absence."""

    text: str
    path: str


class AwayJson(TypedDict):
    since: str | None
    until: str | None  # None where the founder is not away
    deputy: str | None


def leave(tx: Transaction, until: str, deputy: str = "") -> None:
    """Start an absence, or replace the terms of the present one. A bare date is the day of the return."""
    tx.require_founder("be away")
    back = records.convert(records.Deadline, until, "away").start(tx.zone, tx.now)
    if back <= tx.now:
        raise OrgosError(f"'{until}' is not in the future. Write a duration such as 10d, or a later time.")
    if back - tx.now > _LONGEST_ABSENCE:
        raise OrgosError(f"'{until}' is more than a year away. Write a nearer time, and extend it later.")
    role = tx.team.role(deputy).id if deputy else None
    if absence.unended(tx) and not absence.current(tx):
        come_back(tx)  # from the last absence, which the primary has yet to end
    tx.record(AwaySet(until=back, deputy=role))
    _route_signals(tx, may_forward=True)


def come_back(tx: Transaction) -> Account:
    """End the absence now."""
    tx.require_founder("end their absence")
    away = absence.latest(tx)
    if away and away.has_ended and tx.now < away.until + absence.WELCOME_BACK_SECONDS:
        # It has just ended by its date, perhaps in this very command's housekeeping.
        return Account(text=tx.docs.text(away.account_path), path=away.account_path)
    if not away or away.has_ended:
        raise OrgosError("you are not away. For an account of some period: orgos brief --since 7d")
    if tx.now < away.until:
        tx.record(AwaySet(until=tx.now, deputy=away.deputy or None))
    _route_signals(tx, may_forward=True)
    return _give_account(tx, away)


def housekeep(tx: Transaction, away: Absence) -> None:
    """Any clone stops the clocks. Only the primary forwards, since a second forward would undo work done since."""
    is_primary = machines.is_here(tx)
    _route_signals(tx, may_forward=is_primary)
    if is_primary and away.until <= tx.now:
        _give_account(tx, away)


def as_json(snap: Snapshot, away: Absence | None) -> AwayJson:
    if not away:
        return AwayJson(since=None, until=None, deputy=None)
    deputy = snap.team.find_or_heir(away.deputy)
    return AwayJson(since=snap.iso(away.since), until=snap.iso(away.until), deputy=deputy)


def _route_signals(tx: Transaction, *, may_forward: bool) -> None:
    """Each step sees what the one before has recorded."""
    forwarding = (waiting.forwards_to_founder, waiting.forwards_to_deputy) if may_forward else ()
    for step in (*forwarding, waiting.postponements):
        if away := absence.unended(tx):
            tx.record_housekeeping(step(tx, away))


def _give_account(tx: Transaction, away: Absence) -> Account:
    from orgos.core.reports import brief, period  # here, so that a boot meanwhile does not load them

    page = period.compose(tx, away.since)
    saved = brief.write_file(tx, "period", page)
    tx.record_housekeeping([saved, AwayEnded(path=saved.path)])
    return Account(text=page.text, path=saved.path)
