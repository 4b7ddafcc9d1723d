"""The alerts for work that was lost: signals that expired, and chains that were stopped."""

from orgos.core.signals.drafts import MAX_HOPS
from orgos.core.signals.events import SignalClosed, SignalExpired, SignalReopened, SignalSkipped
from orgos.core.state import alerts
from orgos.core.state.alerts import Alert
from orgos.core.state.events import AlertsDismissed
from orgos.files.ledger import Topic

_ExpiryEvent = SignalExpired | SignalReopened | SignalClosed | AlertsDismissed
_ChainEvent = SignalSkipped | AlertsDismissed
# Stands as the text of an alert that was dismissed, or whose signal was closed. Only reopening that takes it off.
_FINAL = "settled"


def _signal_ids(event: _ExpiryEvent) -> list[str]:
    if isinstance(event, AlertsDismissed):
        return [alerts.name_in(key) for key in alerts.dismissed_keys(event, "expired")]
    return [event.signal]


def _fold_expiry(old: Alert | None, event: _ExpiryEvent, key: str) -> Alert:
    alert = Alert(kind="expired", id=key, at=event.at)
    if isinstance(event, SignalExpired):
        # A second clone's word on an expiry that has been dealt with does not bring it back.
        if old and old.text == _FINAL:
            return old
        return alert._replace(text=event.title)
    if isinstance(event, SignalReopened):
        return alert._replace(times=0)
    return alert._replace(times=0, text=_FINAL)


EXPIRIES: Topic[Alert, _ExpiryEvent] = Topic(
    name="expired signals",
    events=(SignalExpired, SignalReopened, SignalClosed, AlertsDismissed),
    keys=_signal_ids,
    fold=_fold_expiry,
    live=Alert.is_open,
    usual_life=(SignalClosed,),
)


def _chain_keys(event: _ChainEvent) -> list[str]:
    if isinstance(event, AlertsDismissed):
        return alerts.dismissed_keys(event, "flag")
    return [alerts.stored_key("flag", event.cause)] if event.why == "hops" else []


def _fold_chain(old: Alert | None, event: _ChainEvent, key: str) -> Alert:
    alert = Alert(kind="flag", id=alerts.name_in(key), at=event.at)
    if isinstance(event, AlertsDismissed):
        return alert._replace(times=0)
    message = f"A chain of signals stopped after {MAX_HOPS} hops, before: {event.title}"
    earlier = old.times if old else 0
    return alert._replace(text=message, times=earlier + 1)


STOPPED_CHAINS: Topic[Alert, _ChainEvent] = Topic(
    name="stopped chains",
    events=(SignalSkipped, AlertsDismissed),
    keys=_chain_keys,
    fold=_fold_chain,
    live=Alert.is_open,
)
