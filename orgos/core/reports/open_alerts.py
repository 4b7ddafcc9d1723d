"""Every alert that is open, whichever layer it comes from."""

from orgos.core.schedule.failures import FAILING
from orgos.core.signals.losses import EXPIRIES, STOPPED_CHAINS
from orgos.core.state import alerts
from orgos.core.state.alerts import Alert
from orgos.core.state.snapshot import Snapshot


def gather(snap: Snapshot) -> list[Alert]:
    """Every open alert, newest first."""
    everything = [
        *snap.ledger.live(alerts.RAISED).values(),
        *snap.ledger.live(EXPIRIES).values(),
        *snap.ledger.live(STOPPED_CHAINS).values(),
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
