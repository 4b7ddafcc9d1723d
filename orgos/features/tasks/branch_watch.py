"""A file that is there while some task's branch may need following. Without it, an idle scheduler reads no board."""

from pathlib import Path

from orgos.core.state.transaction import Transaction
from orgos.files import write

_FILE = "branches/watch"  # in `.orgos/`


def is_on(own: Path) -> bool:
    return (own / _FILE).exists()


def turn_on(tx: Transaction) -> None:
    # A rehearsal has no journal of its own, and writes nothing.
    if tx.journal_name() and not is_on(tx.clone.own):
        write.create(tx.clone.own / _FILE, "")


def turn_off(own: Path) -> None:
    (own / _FILE).unlink(missing_ok=True)
