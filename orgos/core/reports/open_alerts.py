"""Every alert that is open, whichever layer it comes from, and dismissing them."""

from orgos.core.schedule.failures import FAILING
from orgos.core.signals.losses import LOSSES
from orgos.core.state import alerts
from orgos.core.state.alerts import Alert
from orgos.core.state.events import AlertsDismissed
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files.errors import OrgosError, unknown


def gather(snap: Snapshot) -> list[Alert]:
    """Every open alert, newest first."""
    everything = [
        *snap.ledger.live(alerts.RAISED).values(),
        *snap.ledger.live(LOSSES).values(),
        *snap.ledger.live(FAILING).values(),
    ]
    # A stopped chain goes by the id of its cause, which a raised alert may have too. The newer one stands.
    by_key: dict[str, Alert] = {}
    for alert in alerts.newest_first(everything):
        by_key.setdefault(alert.key, alert)
    return list(by_key.values())


def messages(snap: Snapshot) -> dict[str, str]:
    """The alerts that are plain messages, by name: those that were raised, and stopped chains. Newest first."""
    return {alert.id: alert.text for alert in gather(snap) if alert.kind == "flag"}


def dismiss(tx: Transaction, names: tuple[str, ...]) -> list[Alert]:
    """Take the named alerts, or with no names all of them, out of the brief."""
    tx.require_founder("dismiss what the brief shows")
    chosen = gather(tx)
    if names:
        chosen = [alert for name in names for alert in _find(name, chosen)]
    if chosen:
        tx.record(AlertsDismissed(troubles=tuple(alert.key for alert in chosen)))
    return chosen


def _find(name: str, among: list[Alert]) -> list[Alert]:
    """The alerts with this id, run or unique prefix. Alerts of several kinds may share one id."""
    matches = [alert for alert in among if name in (alert.id, alert.run)]
    if not matches:
        matches = [alert for alert in among if alert.id.startswith(name)]
    if len({alert.id for alert in matches}) != 1:
        raise OrgosError(unknown("item to dismiss", name, (alert.id for alert in matches or among)))
    return matches
