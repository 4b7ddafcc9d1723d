"""Noticing that this machine's clock has jumped, and that one which was far ahead has been put right.

A jump forward looks just like a company that was off for months, so orgos goes on. Only the way back tells them apart.
"""

from contextlib import suppress
from pathlib import PurePosixPath

from orgos.core.state.clone import OWN
from orgos.core.state.events import ClockJumped
from orgos.core.state.snapshot import LAST_EVENT, Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.ledger import SKEW
from orgos.files.queries import Where

_SET_ASIDE = f"{OWN}/wrong-clock"
_NOTICED_JUMP = 60 * times.DAY
_CORRECTED_JUMP = 2 * times.DAY  # a smaller one is left alone, since the real time soon overtakes it


def note_jump(tx: Transaction) -> None:
    """Record it where, by this clock, no machine has written anything for months."""
    long_ago = tx.now - _NOTICED_JUMP
    last = tx.journal.last_indexed()
    # That line is only a quick test: after a rebuild of the index it may be any machine's last.
    if last and last.at < long_ago and not tx.journal.count(where=Where(since=long_ago)):
        _, latest = tx.journal.span(Where(since=last.at))
        tx.record_housekeeping([ClockJumped(since=latest)])


def wrongly_dated(snap: Snapshot) -> Where | None:
    """The events of a spell in which this machine's clock was far ahead, now that it is back."""
    if not _wrote_far_ahead(snap):
        return None
    ahead = Where(later_than=snap.now + times.DAY)  # other machines' clocks may be hours ahead of this one
    began, ended = snap.journal.span(ahead)
    jump = began - snap.now
    # A clock that was wrong for longer than it was ahead is taken to have been right.
    is_short_spell = jump > _CORRECTED_JUMP and ended - began < jump
    # With no event up to now, it is this clock that has fallen behind, and those events are the true past.
    is_back_where_it_was = snap.journal.count(where=Where(until=snap.now + SKEW)) > 0
    return ahead if is_short_spell and is_back_where_it_was else None


def _wrote_far_ahead(snap: Snapshot) -> bool:
    """Whether this clone's own last event lies far in the future.

    Only the machine whose clock was wrong corrects it, or two would undo each other's work at every sync.
    """
    with suppress(OrgosError):
        last = text.read(snap.clone.own, LAST_EVENT).strip()
        return last in snap.journal.ids((), Where(later_than=snap.now + _CORRECTED_JUMP))
    return False


def set_aside(tx: Transaction, path: str) -> None:
    """Take away a file that orgos wrote only because of the wrong clock."""
    if (tx.root / path).is_file():
        tx.move(path, f"{_SET_ASIDE}/{tx.now:.0f}/{PurePosixPath(path).name}")
