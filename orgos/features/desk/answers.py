"""Applying the founder's few words to an item."""

import re
from typing import NamedTuple

from orgos.core.reports import queue
from orgos.core.reports.items import Answer, Item
from orgos.core.signals import inbox
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record
from orgos.features.desk import numbers, parse_answer
from orgos.features.desk.events import QueueSnoozed
from orgos.files import records, text
from orgos.files.errors import OrgosError

DEFAULT_SNOOZE = "1d"
_NUMBERS_LISTED = 20
# A number and a verb anywhere, or a number that opens a later line and is no entry of a list.
_ANOTHER_ANSWER = re.compile(
    r"(?i)(?<!option )(?<![\w.$])(\d{1,9})[\].:,)]?[ \t]*"
    r"(?:y|n|yes|no|ok|okay|done|always|approve|reject|option|snooze)\b"
    r"|\n[ \t]*[#\[]?(\d{1,9})[\]:]?[ \t]"
)


class Answered(NamedTuple):
    item: Item
    message: str


def find_item(snap: Snapshot, n: int) -> Item:
    """The item that has this number, snoozed or not."""
    items = snap.memo(queue.everything)
    ticket = numbers.find_ticket(snap, n)
    # Two clones may each have given the item a number, and either one finds it.
    key = ticket.item if ticket and not ticket.left else None
    for item in items:
        if item.n == n or numbers.item_key(item) == key:
            return item
    if ticket is None:
        listed = ", ".join(str(item.n) for item in items[:_NUMBERS_LISTED])
        hint = f"These wait: {listed}." if listed else "Nothing waits."
        raise OrgosError(f"there is no item {n}. {hint}")
    # The number is void: see `Ticket.item`.
    if not ticket.item:
        raise OrgosError(
            f"two machines gave {n} to different items, so both have new numbers. See: orgos review"
        )
    decision = record.get(snap, ticket.item.removeprefix("decision:"))
    if decision and decision.state == "withdrawn":
        raise OrgosError(f"item {n} was withdrawn by {decision.asker} ({ticket.title}). Nothing was changed.")
    raise OrgosError(f"item {n} is settled already ({ticket.title}). Nothing was changed.")


def answer(tx: Transaction, n: int, words: str) -> Answered:
    tx.require_founder("answer the queue")
    item = find_item(tx, n)
    parsed = parse_answer.parse(words)
    refuse_other_answers(tx, parsed.whole, answering=n)
    if item.options and parsed.verb != "snooze":
        parsed = parse_answer.match_option(parsed, item.options)
    if item.kind == "decision":
        parsed = parse_answer.match_question(parsed)
    return Answered(item=item, message=apply(tx, item, parsed))


def apply(tx: Transaction, item: Item, given: Answer) -> str:
    """Give an answer whose verb is certain, as a button's is, and say what was done. Its text is never parsed."""
    tx.require_founder("answer the queue")
    if given.verb == "snooze":
        return _snooze(tx, item, given.text)
    message = item.apply_answer(tx, given)
    tx.housekeep()
    queue.everything(tx)  # retires the number, so that it cannot answer the same thing's next turn
    return message


def bring_back(tx: Transaction, n: int) -> Answered:
    """End an item's snooze now."""
    tx.require_founder("answer the queue")
    item = find_item(tx, n)
    if not item.snoozed:
        raise OrgosError(f"item {n} is not snoozed.")
    assert item.n is not None
    tx.record(QueueSnoozed(number=item.n, until=tx.now))
    return Answered(item=item, message=f"Item {item.n} is in your queue again.")


def refuse_other_answers(snap: Snapshot, words: str, answering: int | None = None) -> None:
    """An answer to another item would be lost inside a note or a message."""
    others = {item.n for item in snap.memo(queue.everything)} - {answering}
    for match in _ANOTHER_ANSWER.finditer(words):
        number = int(match[1] or match[2])
        if number in others:
            raise OrgosError(
                f"that seems to answer item {number} as well, so nothing was changed. Send each answer by itself."
            )


def _snooze(tx: Transaction, item: Item, length: str) -> str:
    written = re.sub(r"(?i)^(for|until) ", "", length.rstrip(".!")) or DEFAULT_SNOOZE
    until = records.convert(records.Deadline, written, "snooze").start(tx.zone, tx.now)
    if until <= tx.now:
        raise OrgosError(f"'{text.one_line(written)}' is not in the future. Write it like: snooze 2d")
    signal = inbox.get(tx, item.id) if item.path.startswith("signals/") else None
    if signal and signal.expires is not None and signal.expires <= until:
        raise OrgosError(
            f"it expires {tx.when(signal.expires)}, before it would come back. Snooze it for less."
        )
    assert item.n is not None
    tx.record(QueueSnoozed(number=item.n, until=until))
    if item.needed_by and tx.now < item.needed_by < until:
        return f"Snoozed until {tx.when(until)}, though it is needed by {tx.when(item.needed_by)}."
    return f"Snoozed until {tx.when(until)}."
