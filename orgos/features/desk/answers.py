"""What the founder's few words mean, and applying them to an item."""

import re
import unicodedata
from typing import NamedTuple

from orgos.core import inbox, queue
from orgos.core.queue import Answer, Item
from orgos.core.snapshot import Snapshot
from orgos.core.transaction import Transaction
from orgos.features.desk import numbers
from orgos.files import records, text, times
from orgos.files.errors import OrgosError

_VERBS = {
    **dict.fromkeys(("yes", "y", "approve", "approved"), "yes"),
    **dict.fromkeys(("no", "n", "reject", "rejected"), "no"),
    **{verb: verb for verb in ("done", "always", "snooze")},
}
_ALONE = {"ok": "yes", "okay": "yes", "yes always": "always", "approve always": "always"}
# These open with a verb and mean something else, and a verdict must never be a guess.
_UNCLEAR = r"(?i)no (problem|worries|idea|objections?|clue|rush|opinion|preference)\b|yes,? (and|or) no\b|always (?!$)"


class Answered(NamedTuple):
    item: Item
    message: str


def parse(words: str) -> Answer:
    """Whatever does not plainly open with one of the verbs is free text."""
    whole = words.strip()
    plain = unicodedata.normalize("NFKC", whole[:200]).casefold().rstrip(".!。")
    if not whole:
        raise OrgosError("the answer is empty. Say yes, no, option 2, done or snooze 2d, or write a reply.")
    if verb := _ALONE.get(plain.replace(",", "")):
        return Answer(verb, whole=whole)
    rest = r"(?:[\s,.:;!，。：]++[-–—]?\s*(.*))?"
    option = re.fullmatch(
        rf"(?is)(?:yes[\s,]+)?option\s*#?(\d{{1,4}})(?![.,]\d|\s*(?:or|and)\s+\d){rest}", whole
    )
    if option:
        return Answer("option", option[2] or "", int(option[1]), whole)
    first = re.fullmatch(rf"(?s)([A-Za-z]+){rest}", whole)
    if first and first[1].casefold() in _VERBS and not re.match(_UNCLEAR, plain):
        verb, note = _VERBS[first[1].casefold()], first[2] or ""
        if not (verb == "yes" and re.search(r"(?i)\boption\s*#?\d|^\d$", note)):
            return Answer(verb, note, whole=whole)
    return Answer("text", whole, whole=whole)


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
    item, said = find(tx, n), parse(words)
    if said.verb == "snooze":
        return Answered(item, _snooze(tx, item, said.text))
    if item.options and said.whole.isdecimal():
        said = parse(f"option {said.whole}")
    message = item.settle(tx, said)
    tx.settle()
    queue.everything(tx)  # retires the number, so that it cannot answer the same thing's next turn
    return Answered(item, message)


def _snooze(tx: Transaction, item: Item, length: str) -> str:
    written = re.sub(r"(?i)^(for|until) ", "", length.rstrip(".!")) or "1d"
    until = records.convert(records.Deadline, written, "snooze").start(tx.zone, tx.now)
    if until <= tx.now:
        raise OrgosError(f"'{text.one_line(written)}' is not in the future. Write it like: snooze 2d")
    signal = inbox.get(tx, item.id)
    if signal and signal.expires is not None and signal.expires <= until:
        raise OrgosError(
            f"it expires {tx.when(signal.expires)}, before it would come back. Snooze it for less."
        )
    tx.record("queue.snoozed", number=item.n, until=times.iso(until))
    return f"Snoozed until {tx.when(until)}."
