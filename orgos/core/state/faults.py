"""Telling the founder that a feature has failed, while everything else goes on."""

from contextlib import suppress

from orgos.core.state import alerts
from orgos.core.state.features import Fault
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text, times, write
from orgos.files.errors import OrgosError

_LOG = "faults.log"
_MESSAGE_LENGTH = 160


def messages(snap: Snapshot) -> dict[str, str]:
    """What to say of each feature that has failed in this snapshot, by the key of its alert."""
    # A dismissed fault that recurs would be back at once, so it is hidden: but only for a day, as work goes undone.
    yesterday = snap.now - times.DAY
    return {
        _key(fault): _message(fault)
        for fault in snap.features.faults
        if not alerts.is_line_dismissed(snap, _key(fault), since=yesterday)
    }


def raise_alerts(tx: Transaction) -> None:
    """One alert for each feature. A fault that recurs at every tick is journalled once."""
    if not tx.features.faults:
        return
    raised = alerts.raised(tx)
    for key, message in messages(tx).items():
        if key not in raised:
            alerts.raise_alert(tx, key, message)


def log(snap: Snapshot) -> None:
    """Keep the tracebacks of the latest faults, for whoever mends them."""
    bugs = {fault.feature: fault.error for fault in snap.features.faults if _is_bug(fault)}
    if bugs:
        import traceback

        lines = [line for error in bugs.values() for line in traceback.format_exception(error)]
        with suppress(OrgosError):  # the brief names the fault all the same
            write.replace(snap.clone.own / _LOG, "".join(lines))


def _key(fault: Fault) -> str:
    return f"feature-{fault.feature}"


def _is_bug(fault: Fault) -> bool:
    return not isinstance(fault.error, OrgosError)


def _message(fault: Fault) -> str:
    opening = f"The {fault.feature} feature failed, and part of its work was not done"
    if _is_bug(fault):
        # An error's own words may quote a secret, and the journal is shared.
        return f"{opening} ({type(fault.error).__name__}). The traceback is in .orgos/{_LOG}."
    return f"{opening}: {text.one_line(str(fault.error), _MESSAGE_LENGTH)}"
