"""Signals: the open ones against their SLAs, the closed ones, and one signal's thread."""

from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.signals import inbox
from orgos.core.signals.events import SignalClosed, SignalExpired, SignalWithdrawn
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import Problem
from orgos.web import warm_signals
from orgos.web.address import Address, Paged
from orgos.web.rendering import Frame, Page

_SIGNALS_A_PAGE = 40
_THREAD_SIGNALS_A_PAGE = 30
_ENDINGS = (SignalClosed, SignalExpired, SignalWithdrawn)


class Row(NamedTuple):
    signal: Signal
    state: str
    colour: str
    sla_used: float  # 1 when it is due, and 2 when it turns red
    waiting_on: list[str]
    body: str = ""


class _Values(TypedDict):
    listed: Paged[Row]
    chosen: Row | None
    thread: Paged[Row]
    unreadable: Paged[Problem]
    recipients: list[str]


def read_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        listed = _closed_signals(snap, here) if here["show"] == "closed" else _open_signals(snap, here)
        chosen = inbox.find(snap, here["id"]) if here["id"] else None
        thread = here.paged(inbox.thread(snap, chosen) if chosen else [], _THREAD_SIGNALS_A_PAGE, key="part")
        values = _Values(
            listed=listed.map(lambda signal: _row(snap, signal)),
            chosen=_row(snap, chosen) if chosen else None,
            thread=thread.map(lambda signal: _row(snap, signal, inbox.body(snap, signal))),
            unreadable=here.paged_problems(inbox.unreadable_files(snap).values()),
            recipients=list(dict.fromkeys([FOUNDER, *snap.team.roles, *snap.team.departments])),
        )
        return Page("signals.html", Frame(snap), values)


def _open_signals(snap: Snapshot, here: Address) -> Paged[Signal]:
    signals = inbox.listing(snap, here["for"] or None)
    if here["show"] == "late":
        signals = [signal for signal in signals if signal.is_late(snap.now)]
    if words := here["q"].casefold():
        signals = [
            signal for signal in signals if words in f"{signal.title} {signal.type} {signal.id}".casefold()
        ]
    return here.paged(signals, _SIGNALS_A_PAGE)


def _closed_signals(snap: Snapshot, here: Address) -> Paged[Signal]:
    """The first page has the latest endings. Only this page's signals are folded, however large the archive is."""
    page = here.paged(range(snap.journal.count(_ENDINGS)), _SIGNALS_A_PAGE)
    latest_first = snap.journal.select(_ENDINGS, newest=page.number * _SIGNALS_A_PAGE)[::-1]
    endings = reversed(latest_first[(page.number - 1) * _SIGNALS_A_PAGE :])
    signals = (inbox.get(snap, signal_id) for signal_id in dict.fromkeys(ending.signal for ending in endings))
    # One may have been reopened since.
    return page.with_rows([signal for signal in signals if signal and signal.end])


def _row(snap: Snapshot, signal: Signal, body: str = "") -> Row:
    clock_stopped = signal.ended if signal.end else snap.now
    elapsed = max(clock_stopped - signal.start, 0)
    sla = max(signal.due - signal.start, 1)
    return Row(
        signal=signal,
        state=signal.state(snap.now),
        colour=signal.colour(snap.now),
        sla_used=elapsed / sla,
        waiting_on=inbox.waiting_on(snap, signal),
        body=body,
    )
