"""Signals: the open ones against their SLAs, the closed ones, and one signal's thread."""

from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.web import view, warm
from orgos.web.view import Address, Paged, Values

SIZE = 40
_ENDED = "event IN ('signal.closed', 'signal.expired', 'signal.withdrawn')"


class Row(NamedTuple):
    signal: Signal
    state: str
    colour: str
    used: float  # of its SLA; it is red from 2
    waiting: list[str]
    body: str = ""


def values(company: Company, here: Address) -> Values:
    with warm.read(company) as snap:
        listed = _closed(snap, here) if here["show"] == "closed" else _open(snap, here)
        chosen = inbox.find(snap, here["id"]) if here["id"] else None
        thread = here.paged(inbox.thread(snap, chosen) if chosen else [], 30, "part")
        return view.frame(snap) | {
            "listed": listed.map(lambda signal: _row(snap, signal)),
            "chosen": chosen and _row(snap, chosen),
            "thread": thread.map(lambda signal: _row(snap, signal, inbox.body(snap, signal))),
            "unread": here.paged(list(inbox.unreadable_files(snap).values()), 5, "unread"),
            "recipients": list(dict.fromkeys([FOUNDER, *snap.team.roles, *snap.team.departments])),
        }


def _open(snap: Snapshot, here: Address) -> Paged[Signal]:
    found = inbox.listing(snap, here["for"] or None)
    if here["show"] == "late":
        found = [signal for signal in found if signal.due < snap.now]
    if words := here["q"].casefold():
        found = [
            signal for signal in found if words in f"{signal.title} {signal.type} {signal.id}".casefold()
        ]
    return here.paged(found, SIZE)


def _closed(snap: Snapshot, here: Address) -> Paged[Signal]:
    """The latest endings first. Only this page's signals are folded, however large the archive is."""
    window = here.paged(range(snap.journal.untyped_count(_ENDED)), SIZE)
    events = snap.journal.untyped_select(
        f"{_ENDED} ORDER BY n DESC LIMIT ? OFFSET ?", SIZE, (window.number - 1) * SIZE
    )
    found = (inbox.get(snap, key) for key in dict.fromkeys(str(event.data.get("signal")) for event in events))
    return Paged([signal for signal in found if signal and signal.end], *window[1:])


def _row(snap: Snapshot, signal: Signal, body: str = "") -> Row:
    elapsed = (signal.ended if signal.end else snap.now) - signal.start
    used = max(elapsed, 0) / max(signal.due - signal.start, 1)
    return Row(
        signal, signal.state(snap.now), signal.colour(snap.now), used, inbox.waiting_on(snap, signal), body
    )
