"""Noticing that this machine's clock has jumped, and that one which was far ahead has been put right.

A jump forward looks just like a company that was off for months, so orgos goes on. Only the way back tells them apart.
"""

from pathlib import PurePosixPath

from orgos.core.state.clone import OWN
from orgos.core.state.events import ClockJumped
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import times
from orgos.files.ledger import SKEW
from orgos.files.queries import Where

SET_ASIDE = f"{OWN}/wrong-clock"
_NOTICED_JUMP = 60 * times.DAY
_CORRECTED_JUMP = 2 * times.DAY  # what a smaller one has done is soon overtaken by the real time


def note_jump(tx: Transaction) -> None:
    last = tx.last_own_line()
    if last and tx.now - last.at > _NOTICED_JUMP:
        tx.record_housekeeping([ClockJumped(since=last.at)])


def wrongly_dated(snap: Snapshot) -> Where | None:
    """The events of a spell in which this machine's clock was far ahead, now that it is back."""
    last = snap.last_own_line()
    if last is None or last.at - snap.now <= _CORRECTED_JUMP:
        return None
    ahead = Where(later_than=snap.now + times.DAY)  # other machines' clocks may be hours ahead of this one
    began, ended = snap.journal.span(ahead)
    jump = began - snap.now
    is_short_spell = jump > _CORRECTED_JUMP and ended - began < jump
    # Otherwise it is this clock that has fallen behind, and those events are the company's true past.
    is_back_where_it_was = snap.journal.count(where=Where(until=snap.now + SKEW)) > 0
    return ahead if is_short_spell and is_back_where_it_was else None


def set_aside(tx: Transaction, path: str) -> None:
    """Take away a file that orgos wrote only because of the wrong clock."""
    if (tx.root / path).is_file():
        tx.move(path, f"{SET_ASIDE}/{tx.now:.0f}/{PurePosixPath(path).name}")
