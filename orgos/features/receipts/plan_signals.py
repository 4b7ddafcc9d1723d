"""What an undo does to signals: it gives back those that the run handled, and withdraws those that it sent."""

from orgos.core.signals import actions, inbox, lifecycle
from orgos.core.signals.events import (
    NEVER,
    Consuming,
    SignalEdited,
    SignalEvent,
    SignalForwarded,
    SignalReopened,
    SignalSnoozed,
)
from orgos.core.signals.lifecycle import SIGNALS, Signal
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.receipts import on_disk
from orgos.features.receipts.plan import Plan
from orgos.features.receipts.store import Difference
from orgos.features.receipts.trail import Trail
from orgos.files import times

_HANDLING = (Consuming, SignalForwarded, SignalSnoozed)
_LifeEvent = SignalEvent | Consuming


def add_signals(plan: Plan, snap: Snapshot, trail: Trail) -> None:
    passed_on = [event.signal for event in trail.own(SignalForwarded, SignalSnoozed)]
    for signal_id in dict.fromkeys([*trail.consumed, *passed_on]):
        signal = inbox.get(snap, signal_id)
        if signal and signal_id not in trail.sent and not plan.was_undone("reopened", signal_id):
            _give_back(plan, snap, trail, signal)
    for signal_id in trail.sent:
        signal = inbox.get(snap, signal_id)
        if signal and not plan.was_undone("withdrawn", signal_id):
            _withdraw(plan, snap, trail, signal)
    for event in trail.own(SignalReopened):
        plan.keep(event.signal, f"the run reopened it. To close it: {command('signal done', event.signal)}")


def _withdraw(plan: Plan, snap: Snapshot, trail: Trail, signal: Signal) -> None:
    events = snap.ledger.events(SIGNALS, signal.id)
    later = [event for event in events if not trail.caused(event)]
    # A consuming event is not enough, since the undo of that run may have given the signal back.
    is_handled = signal.consumed or signal.done_by or signal.status
    consumers = [event.actor for event in later if isinstance(event, Consuming) and event.shares]
    forwarders = [event.actor for event in later if isinstance(event, SignalForwarded)]
    was_edited = any(isinstance(event, SignalEdited) and event.digest for event in events)
    version = on_disk.version_now(snap.root / signal.path)
    if is_handled and consumers:
        plan.keep(signal.id, f"{consumers[-1]} has consumed this signal")
    elif signal.end or version is None:
        return  # it waits on nobody
    elif forwarders:
        plan.keep(signal.id, f"{forwarders[-1]} has forwarded this signal")
    elif was_edited or signal.digest != _journalled_digest(snap, signal):
        plan.keep(signal.id, "this signal has been edited since it was sent")
    elif signal.id in plan.kept_signals:
        plan.keep(signal.id, plan.kept_signals[signal.id])
    else:
        # A signal is withdrawn by deleting its file, which housekeeping then journals.
        plan.files.append(Difference(path=signal.path, after=version))
        plan.undo(
            "withdrawn", signal.id, f"signal withdrawn from {', '.join(inbox.waiting_on(snap, signal))}"
        )


def _journalled_digest(snap: Snapshot, signal: Signal) -> str:
    """It differs from the signal's own where a dry run sees an edit that no command has journalled yet."""
    journalled = snap.ledger.get(SIGNALS, signal.id)
    return journalled.digest if journalled else signal.digest


def _give_back(plan: Plan, snap: Snapshot, trail: Trail, signal: Signal) -> None:
    events = snap.ledger.events(SIGNALS, signal.id)
    own = [event for event in events if trail.caused(event)]
    first = events.index(own[0])
    before = _folded(signal.id, events[:first])
    later = [event for event in events[first:] if not trail.caused(event)]
    if before is None:
        return  # the run's own event is its first, so there is nothing to go back to
    if why := plan.kept_signals.get(signal.id) or _reason_to_keep(snap, signal, own, later):
        plan.keep(signal.id, why)
        return
    wanted = _without_the_run(signal, before, own)
    snoozed = tuple(share for event in own if isinstance(event, SignalSnoozed) for share in event.shares)
    if signal.end:
        plan.events.append(_reopening(plan, snap, signal, wanted))
    elif terms := lifecycle.changed_terms(signal, wanted):
        plan.events.append(SignalEdited(signal=signal.id).replace(**terms))
    elif not snoozed:
        return  # it is open for them already
    if snoozed and not signal.end:
        # No event ends a snooze, so another takes its place, which is over at once.
        expires = _expiry_from_now(snap, wanted) or NEVER
        plan.events.append(SignalSnoozed(signal=signal.id, shares=snoozed, until=snap.now, expires=expires))
    plan.undo("reopened", signal.id, f"signal open again for {', '.join(inbox.waiting_on(snap, wanted))}")


def _reason_to_keep(snap: Snapshot, signal: Signal, own: list[_LifeEvent], later: list[_LifeEvent]) -> str:
    if signal.end == "expired":
        return f"this signal has expired since. To take it up: {command('signal reopen', signal.id)}"
    path = signal.path if signal.archived is None else signal.archived
    if signal.end in ("withdrawn", "renamed") or not (snap.root / path).is_file():
        return "the file of this signal is gone"
    if signal.status and any(isinstance(event, SignalEdited) and event.status for event in later):
        return f"this signal has been marked {signal.status} since"
    shares = {share for event in own if isinstance(event, _HANDLING) for share in event.shares or ()}
    was_forwarded = any(isinstance(event, SignalForwarded) for event in own)
    for event in later:
        if isinstance(event, SignalForwarded) and shares.intersection(event.to):
            return f"{event.actor} has forwarded this signal since"
        # What others did with their own shares stands, and is no reason to keep the run's.
        if isinstance(event, _HANDLING) and (was_forwarded or shares.intersection(event.shares or ())):
            return f"{event.actor} has handled this signal since"
    return ""


def _without_the_run(signal: Signal, before: Signal, own: list[_LifeEvent]) -> Signal:
    """The signal as it is now, open, and less what the run did to it."""
    wanted = signal._replace(end="", status="")
    if any(isinstance(event, SignalSnoozed) for event in own):
        wanted = wanted._replace(expires=before.expires)  # a snooze moves it out
    if any(isinstance(event, SignalForwarded) for event in own):
        return wanted._replace(
            to=before.to, hops=before.hops, consumed=before.consumed, done_by=before.done_by
        )
    taken = {share for event in own if isinstance(event, Consuming) for share in event.shares or ()}
    if any(isinstance(event, SignalEdited) for event in own):
        wanted = wanted._replace(done_by=before.done_by)
    return wanted._replace(consumed=tuple(share for share in signal.consumed if share not in taken))


def _reopening(plan: Plan, snap: Snapshot, signal: Signal, wanted: Signal) -> SignalReopened:
    """Unlike `signal reopen`, it keeps the other recipients' work, and the time at which the signal is due."""
    path = actions.path_to_return_to(snap, signal)
    if signal.archived:
        plan.returning_from[path] = signal.archived
    wanted = wanted._replace(path=path, expires=_expiry_from_now(snap, wanted))
    as_reopened = signal._replace(status="", done_by=(), consumed=())  # what the event does with no terms
    reopened = SignalReopened(signal=signal.id, note="The run that handled it was undone.")
    return reopened.replace(**lifecycle.changed_terms(as_reopened, wanted))


def _expiry_from_now(snap: Snapshot, signal: Signal) -> float | None:
    """Its own, unless that is about to pass or has: then it gets its whole lifetime again."""
    if signal.expires is None or signal.expires > snap.now + times.HOUR:
        return signal.expires
    return snap.now + max(signal.expires - signal.start, times.HOUR)


def _folded(signal_id: str, events: list[_LifeEvent]) -> Signal | None:
    signal = None
    for event in events:
        signal = lifecycle.fold(signal, event, signal_id)
    return signal
