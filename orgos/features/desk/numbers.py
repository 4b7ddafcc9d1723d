"""One short number for each item of the queue, never used for another.

Numbers live in the journal. A reader may not write there, so it notes the ones that it has shown in
`.orgos/numbers.json`, and the next writing command journals them before it does anything else with the queue.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from orgos.core.reports.items import Choice, Item
from orgos.core.signals import inbox
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.desk import SHOWN_NUMBERS
from orgos.features.desk.events import QueueEvent, QueueLeft, QueueNumbered, QueueSnoozed
from orgos.files import text, write
from orgos.files.errors import OrgosError
from orgos.files.ledger import Topic

_ONLY_KEY = ""  # of a topic that has one state
_SNOOZE = Choice(
    verb="snooze", label="Snooze", effect="Hides it for a day, or as long as you say. Nobody is told."
)


class Ticket(NamedTuple):
    """A number, and the item that it was given to."""

    n: int
    item: str  # kind:id, or "" where two clones gave the number to different items, so that it is void
    title: str
    snoozed: float = 0  # until when
    left: bool = False


def item_key(item: Item) -> str:
    return f"{item.kind}:{item.id}"


def find_ticket(snap: Snapshot, n: int) -> Ticket | None:
    return snap.ledger.get(_TICKETS, str(n))


def assign_numbers(snap: Snapshot, items: list[Item]) -> list[Item]:
    """In a transaction it journals new numbers, and retires those of items that have gone."""
    shown = _read_shown(snap)
    tickets = {ticket.n: ticket for ticket in snap.ledger.live(_TICKETS).values()}
    for ticket in shown:
        tickets[ticket.n] = _combine(find_ticket(snap, ticket.n), ticket)
    # Where two clones gave one item two numbers, the lower comes last, and so is the one that is shown.
    by_item = {ticket.item: ticket for ticket in sorted(tickets.values(), reverse=True) if not ticket.left}
    # Retired numbers count too, so that a late answer cannot reach a new item.
    highest = max([snap.ledger.live(_HIGHEST).get(_ONLY_KEY, 0), *tickets])
    new = _new_tickets([item for item in items if item_key(item) not in by_item], first=highest + 1)
    if isinstance(snap, Transaction):
        retired = [QueueLeft(number=ticket.n) for ticket in _departed(snap, tickets.values(), items)]
        snap.record_housekeeping([*map(_as_event, new), *retired])
    elif new:
        with suppress(OrgosError):  # a read-only company
            write.replace(snap.clone.own / SHOWN_NUMBERS, json.dumps([*shown, *new]))
    by_item |= {ticket.item: ticket for ticket in new}
    return [_with_ticket(item, by_item[item_key(item)], snap.now) for item in items]


def record_shown(tx: Transaction) -> None:
    """Journal the numbers that readers have shown. A crash before the file goes only records them twice."""
    tx.record_housekeeping(map(_as_event, _read_shown(tx)))
    (tx.clone.own / SHOWN_NUMBERS).unlink(missing_ok=True)


def _read_shown(snap: Snapshot) -> list[Ticket]:
    with suppress(OrgosError, ValueError, TypeError):
        rows = json.loads(text.read(snap.clone.own, SHOWN_NUMBERS, limit=64 * text.MIB))
        return [Ticket(n=int(n), item=str(item), title=str(title)) for n, item, title, *_ in rows]
    return []


def _new_tickets(items: list[Item], first: int) -> list[Ticket]:
    # In a fixed order, so that two clones which see the same items give the same numbers.
    oldest_first = sorted(items, key=lambda item: (item.since, item_key(item)))
    return [
        Ticket(n=n, item=item_key(item), title=text.one_line(item.title))
        for n, item in enumerate(oldest_first, start=first)
    ]


def _departed(snap: Snapshot, tickets: Iterable[Ticket], items: list[Item]) -> list[Ticket]:
    present = set(map(item_key, items))
    return [ticket for ticket in tickets if ticket.item not in present and not _will_return(snap, ticket)]


def _will_return(snap: Snapshot, ticket: Ticket) -> bool:
    """A signal that is put off, or whose file is being mended, keeps its number."""
    signal = inbox.get(snap, ticket.item.partition(":")[2])
    return signal is not None and not signal.end and FOUNDER in inbox.waiting_on(snap, signal)


def _with_ticket(item: Item, ticket: Ticket, now: float) -> Item:
    snoozed = ticket.snoozed if ticket.snoozed > now else None
    return item._replace(n=ticket.n, snoozed=snoozed, choices=(*item.choices, _SNOOZE))


def _as_event(ticket: Ticket) -> QueueNumbered:
    return QueueNumbered(number=ticket.n, item=ticket.item, title=ticket.title)


def _combine(old: Ticket | None, new: Ticket) -> Ticket:
    """A number that was given to two items answers neither, since nobody knows which the founder saw."""
    if old is None:
        return new
    return old if old.item == new.item else old._replace(item="", left=True)


def _fold_ticket(old: Ticket | None, event: QueueEvent, key: str) -> Ticket | None:
    if isinstance(event, QueueNumbered):
        return _combine(old, Ticket(n=event.number, item=event.item, title=event.title))
    if old is None:
        return None
    if isinstance(event, QueueSnoozed):
        return old._replace(snoozed=event.until)
    return old._replace(left=True)


def _fold_highest(highest: int | None, event: QueueNumbered, key: str) -> int:
    return max(highest or 0, event.number)


_TICKETS: Topic[Ticket, QueueEvent] = Topic(
    name="tickets",
    events=(QueueNumbered, QueueSnoozed, QueueLeft),
    keys=lambda event: [str(event.number)],
    fold=_fold_ticket,
    live=lambda ticket: not ticket.left,
)
_HIGHEST: Topic[int, QueueNumbered] = Topic(
    name="highest ticket", events=(QueueNumbered,), keys=lambda _: [_ONLY_KEY], fold=_fold_highest
)
