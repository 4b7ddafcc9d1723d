"""The alerts for work that was lost: signals that expired, and chains that were stopped."""

from orgos.core.signals.drafts import MAX_HOPS
from orgos.core.signals.events import SignalClosed, SignalExpired, SignalReopened, SignalSkipped
from orgos.core.state import alerts
from orgos.core.state.alerts import Alert
from orgos.core.state.events import AlertsDismissed
from orgos.files.ledger import Topic

_LossEvent = SignalExpired | SignalSkipped | SignalReopened | SignalClosed | AlertsDismissed
_FINAL = "settled"  # the text of an alert that stays over unless its signal is reopened


def _keys(event: _LossEvent) -> list[str]:
    if isinstance(event, AlertsDismissed):
        return alerts.dismissed_keys(event, "expired", "flag")
    if isinstance(event, SignalSkipped):
        return [alerts.stored_key("flag", event.cause)] if event.why == "hops" else []
    return [alerts.stored_key("expired", event.signal)]


def _fold(old: Alert | None, event: _LossEvent, key: str) -> Alert:
    name = alerts.name_in(key)
    if isinstance(event, SignalSkipped):
        message = f"A chain of signals stopped after {MAX_HOPS} hops, before: {event.title}"
        earlier = old.times if old else 0
        return Alert(kind="flag", id=name, at=event.at, text=message, times=earlier + 1)
    alert = Alert(kind="expired", id=name, at=event.at)
    if isinstance(event, SignalExpired):
        # A second clone's word on an expiry that has been dealt with does not bring it back.
        if old and old.text == _FINAL:
            return old
        return alert._replace(text=event.title)
    if isinstance(event, SignalReopened):
        return alert._replace(times=0)
    return alert._replace(times=0, text=_FINAL)


LOSSES: Topic[Alert, _LossEvent] = Topic(
    name="lost signals",
    events=(SignalExpired, SignalSkipped, SignalReopened, SignalClosed, AlertsDismissed),
    keys=_keys,
    fold=_fold,
    live=Alert.is_open,
)
