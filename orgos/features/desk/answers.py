"""Applying the founder's few words to an item."""

import re
from typing import NamedTuple

from orgos.core.reports import queue
from orgos.core.reports.items import Item
from orgos.core.signals import inbox
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.desk import numbers, parse_answer
from orgos.files import records, text, times
from orgos.files.errors import OrgosError

# A number and a verb anywhere, or a number that opens a later line and is no entry of a list.
_ANOTHER = re.compile(
    r"(?i)(?<!option )(?<![\w.$])(\d{1,9})[\].:,)]?[ \t]*"
    r"(?:y|n|yes|no|ok|okay|done|always|approve|reject|option|snooze)\b"
    r"|\n[ \t]*[#\[]?(\d{1,9})[\]:]?[ \t]"
)


class Answered(NamedTuple):
    item: Item
    message: str


def find(snap: Snapshot, n: int) -> Item:
    """The item that has this number, snoozed or not."""
    waiting, ticket = snap.memo(queue.everything), numbers.get(snap, n)
    known = ticket.item if ticket and not ticket.left else None
    if item := next((item for item in waiting if n == item.n or numbers.name(item) == known), None):
        return item
    if ticket is None:
        listed = ", ".join(str(item.n) for item in waiting[:20])
        raise OrgosError(
            f"there is no item {n}. " + (f"These wait: {listed}." if listed else "Nothing waits.")
        )
    if not ticket.item:
        raise OrgosError(
            f"two machines gave {n} to different items, so both have new numbers. See: orgos review"
        )
    raise OrgosError(f"item {n} is settled already ({ticket.title}). Nothing was changed.")


def answer(tx: Transaction, n: int, words: str) -> Answered:
    tx.require_founder("answer the queue")
    item, said = find(tx, n), parse_answer.parse(words)
    refuse_other_answers(tx, said.whole, n)
    if said.verb == "snooze":
        return Answered(item, _snooze(tx, item, said.text))
    if item.options:
        said = parse_answer.among(item.options, said)
    message = item.apply_answer(tx, said)
    tx.housekeep()
    queue.everything(tx)  # retires the number, so that it cannot answer the same thing's next turn
    return Answered(item, message)


def refuse_other_answers(snap: Snapshot, words: str, n: int | None = None) -> None:
    """An answer to another item would be lost inside a note or a message."""
    others = {item.n for item in snap.memo(queue.everything)} - {n}
    for found in _ANOTHER.finditer(words):
        if (other := int(found[1] or found[2])) in others:
            raise OrgosError(
                f"that seems to answer item {other} as well, so nothing was changed. Send each answer by itself."
            )


def _snooze(tx: Transaction, item: Item, length: str) -> str:
    written = re.sub(r"(?i)^(for|until) ", "", length.rstrip(".!")) or "1d"
    until = records.convert(records.Deadline, written, "snooze").start(tx.zone, tx.now)
    if until <= tx.now:
        raise OrgosError(f"'{text.one_line(written)}' is not in the future. Write it like: snooze 2d")
    signal = inbox.get(tx, item.id) if item.path.startswith("signals/") else None
    if signal and signal.expires is not None and signal.expires <= until:
        raise OrgosError(
            f"it expires {tx.when(signal.expires)}, before it would come back. Snooze it for less."
        )
    tx.untyped_record("queue.snoozed", number=item.n, until=times.iso(until))
    return f"Snoozed until {tx.when(until)}."
