"""One short number for each item of the queue, never used for another.

Numbers live in the journal. A reader may not write there, so it notes the ones that it has shown in
`.orgos/numbers.json`, and the next writing command journals them before it does anything else with the queue.
"""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from orgos.core.reports.items import Item
from orgos.core.signals import inbox
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text, times, write
from orgos.files.errors import OrgosError
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

_SHOWN = "numbers.json"


class Ticket(NamedTuple):
    n: int
    item: str  # kind:id, or "" where two clones gave the number to different items, so that it is void
    title: str
    snoozed: float = 0
    left: bool = False


def name(item: Item) -> str:
    return f"{item.kind}:{item.id}"


def get(snap: Snapshot, n: int) -> Ticket | None:
    return snap.ledger.get(_TICKETS, str(n))


def number(snap: Snapshot, items: list[Item]) -> list[Item]:
    """The hook. In a transaction it journals new numbers, and retires those of items that have gone."""
    tickets, shown = {t.n: t for t in snap.ledger.live(_TICKETS).values()}, _shown(snap)
    for ticket in shown:
        tickets[ticket.n] = _merged(get(snap, ticket.n), ticket)
    held = {ticket.item: ticket for ticket in sorted(tickets.values(), reverse=True) if not ticket.left}
    top = max([snap.ledger.live(_HIGHEST).get("", 0), *tickets])
    fresh = sorted((item for item in items if name(item) not in held), key=lambda i: (i.since, name(i)))
    new = [Ticket(n, name(item), text.one_line(item.title)) for n, item in enumerate(fresh, top + 1)]
    if isinstance(snap, Transaction):
        present = set(map(name, items))
        gone = [t for t in tickets.values() if t.item not in present and not _will_return(snap, t)]
        snap.untyped_append([*map(_numbered, new), *({"event": "queue.left", "number": t.n} for t in gone)])
    elif new:
        with suppress(OrgosError):  # a read-only company
            write.replace(snap.clone.own / _SHOWN, json.dumps([*shown, *new]))
    held |= {ticket.item: ticket for ticket in new}
    pairs = ((item, held[name(item)]) for item in items)
    return [item._replace(n=t.n, snoozed=t.snoozed if t.snoozed > snap.now else None) for item, t in pairs]


def keep_shown(tx: Transaction) -> None:
    tx.untyped_append([_numbered(ticket) for ticket in _shown(tx)])
    (tx.clone.own / _SHOWN).unlink(missing_ok=True)


def _shown(snap: Snapshot) -> list[Ticket]:
    with suppress(OrgosError, ValueError, TypeError):
        rows = json.loads(text.read(snap.clone.own, _SHOWN, 64 * text.MIB))
        return [Ticket(int(n), str(item), str(title)) for n, item, title, *_ in rows]
    return []


def _will_return(snap: Snapshot, ticket: Ticket) -> bool:
    """A signal that is put off, or whose file is being mended, keeps its number."""
    signal = inbox.get(snap, ticket.item.partition(":")[2])
    return bool(signal and not signal.end and FOUNDER in inbox.waiting_on(snap, signal))


def _numbered(ticket: Ticket) -> dict[str, Any]:
    return {"event": "queue.numbered", "number": ticket.n, "item": ticket.item, "title": ticket.title}


def _merged(old: Ticket | None, new: Ticket) -> Ticket:
    return new if old is None else old if old.item == new.item else old._replace(item="", left=True)


def _fold(old: Ticket | None, event: Line, key: str) -> Ticket | None:
    if event.name == "queue.numbered":
        return _merged(old, Ticket(int(key), str(event.data["item"]), str(event.data.get("title", ""))))
    if event.name == "queue.snoozed":
        return old and old._replace(snoozed=times.from_iso(event.data["until"]))
    return old and old._replace(left=True)


def _highest(top: int | None, event: Line, key: str) -> int:
    return max(top or 0, int(event.data["number"]))


_EVENTS = ("queue.numbered", "queue.snoozed", "queue.left")
_TICKETS = UntypedTopic(
    "tickets", _EVENTS, lambda event: [event.data["number"]], _fold, lambda ticket: not ticket.left
)
_HIGHEST = UntypedTopic("highest ticket", _EVENTS[:1], lambda _: [""], _highest)
