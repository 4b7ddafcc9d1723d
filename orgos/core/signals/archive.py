"""Moving closed signals to `signals/archive/`, and reopened ones back."""

from orgos.core.signals import signal_files
from orgos.core.signals.events import SignalArchived
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.reconcile import Reconciliation, archive_path
from orgos.core.state import alerts, machines
from orgos.core.state.transaction import Transaction
from orgos.files import documents, text
from orgos.files.errors import OrgosError
from orgos.files.paths import numbered

_ALERT = "archive"


def move_files(tx: Transaction) -> bool:
    """True if any file moved."""
    reconciled = tx.memo(Reconciliation)
    reopened = [signal for signal in reconciled.signals.values() if signal.archived and not signal.end]
    restored = [signal for signal in reopened if _restore(tx, signal)]
    return _archive_closed(tx, reconciled) or bool(restored)


def _archive_closed(tx: Transaction, reconciled: Reconciliation) -> bool:
    files = signal_files.by_path(tx)
    closed = [signal for signal in reconciled.signals.values() if signal.end and signal.archived is None]
    moves = {signal.path: signal for signal in closed if signal.path in files} | reconciled.leftovers
    # Only the primary archives, so that two clones never move one file.
    if not moves or not machines.is_here(tx):
        return False
    events = []
    moved = False
    refusal = ""
    for path, signal in moves.items():
        try:
            target = next(name for name in numbered(archive_path(signal)) if tx.move(path, name))
        except OrgosError as error:
            refusal = str(error)
            continue
        del files[path]  # the snapshot's own listing, which must stay true
        moved = True
        if path not in reconciled.leftovers:
            events.append(SignalArchived(signal=signal.id, path=target))
    # Should this command die before it records them, the next finds the files in the archive.
    tx.record_housekeeping(events)
    if not refusal:
        alerts.clear(tx, _ALERT)
    elif not alerts.is_raised(tx, _ALERT):
        alerts.raise_alert(tx, _ALERT, f"A closed signal stays in signals/: {refusal}")
    return moved


def _restore(tx: Transaction, signal: Signal) -> bool:
    """Move a reopened signal's file back from the archive. True if it moved."""
    assert signal.archived
    try:
        content = text.read(tx.root, signal.archived)
        if not tx.move(signal.archived, signal.path):
            return False
    except OrgosError:
        return False  # it is open all the same, and is read from the archive
    signal_files.by_path(tx)[signal.path] = documents.parse(content, signal.path, signal_files.read)
    return True
