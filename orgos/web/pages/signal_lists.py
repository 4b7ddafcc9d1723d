"""Which signals the Signals page lists. A count is the length of its list, so the two cannot disagree."""

from collections.abc import Iterable
from typing import NamedTuple

from orgos.core.signals import inbox
from orgos.core.signals.events import SignalClosed, SignalExpired, SignalWithdrawn
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state.snapshot import Snapshot
from orgos.web.address import Address, Paged

FILTERS = ("q", "for", "type", "colour")
_SIGNALS_A_PAGE = 40
ENDINGS_A_BATCH = 400  # the archive has no limit, so it is looked through so many at a time
_ENDINGS = (SignalClosed, SignalExpired, SignalWithdrawn)


class Lists(NamedTuple):
    listed: Paged[Signal]
    counts: dict[str, int]  # by the value of `show`; the closed are counted only while they are shown
    batches: Paged[int] | None  # of the archive


def read(snap: Snapshot, here: Address) -> Lists:
    pending = _filtered(snap, here, inbox.pending(snap))
    views = {
        "": pending,
        "late": _filtered(snap, here, snap.memo(inbox.overdue)),
        "snoozed": [signal for signal in pending if signal.state(snap.now) == "scheduled"],
    }
    counts = {name: len(signals) for name, signals in views.items()}
    if here["show"] != "closed":
        shown = inbox.by_urgency(views.get(here["show"], pending))
        return Lists(listed=here.paged(shown, _SIGNALS_A_PAGE), counts=counts, batches=None)
    batches = here.paged(range(snap.journal.count(_ENDINGS)), ENDINGS_A_BATCH, key="batch")
    closed = _closed(snap, here, batches.number)
    return Lists(listed=closed, counts=counts | {"closed": closed.total}, batches=batches)


def _closed(snap: Snapshot, here: Address, batch: int) -> Paged[Signal]:
    ids = _closed_ids(snap, batch)
    if any(here[name] for name in FILTERS):
        return here.paged(_filtered(snap, here, _folded(snap, ids)), _SIGNALS_A_PAGE)
    page = here.paged(ids, _SIGNALS_A_PAGE)
    return page.with_rows(_folded(snap, page.rows))


def _closed_ids(snap: Snapshot, batch: int) -> list[str]:
    """The latest first. Those that have ended since the last writing command are in no event yet."""
    present = snap.memo(Reconciliation).signals
    open_ids = {signal.id for signal in inbox.pending(snap)}
    unjournalled = [key for key, signal in present.items() if key not in open_ids and signal.end != "renamed"]
    latest_first = snap.journal.select(_ENDINGS, newest=batch * ENDINGS_A_BATCH)[::-1]
    ended = [ending.signal for ending in latest_first[(batch - 1) * ENDINGS_A_BATCH :]]
    ids = [*sorted(unjournalled), *ended] if batch == 1 else ended
    # One may have been reopened since.
    return [key for key in dict.fromkeys(ids) if key not in open_ids]


def _folded(snap: Snapshot, ids: Iterable[str]) -> list[Signal]:
    return [signal for key in ids if (signal := inbox.get(snap, key))]


def _filtered(snap: Snapshot, here: Address, signals: list[Signal]) -> list[Signal]:
    if here["for"]:
        signals = _for_recipient(snap, here["for"], signals)
    if kind := here["type"]:
        signals = [signal for signal in signals if signal.type == kind]
    if colour := here["colour"]:
        signals = [signal for signal in signals if signal.colour(snap.now) == colour]
    for word in here["q"].casefold().split():
        signals = [signal for signal in signals if word in _searched_text(signal)]
    return signals


def _for_recipient(snap: Snapshot, recipient: str, signals: list[Signal]) -> list[Signal]:
    """Those that wait on it, and of those that wait on nobody, the ones that it was sent."""
    in_use = {share for signal in signals for share in signal.to}
    own = {share for name in snap.team.recipients([recipient]) for share in inbox.shares(snap, name, in_use)}
    return [signal for signal in signals if not own.isdisjoint(signal.waiting or signal.to)]


def _searched_text(signal: Signal) -> str:
    return f"{signal.title} {signal.type} {signal.sender} {signal.id}".casefold()
