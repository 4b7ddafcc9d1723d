"""Telling the founder of lines that two people changed. The copies are the record, so a crash loses no message."""

from orgos.core.signals import inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.owed import OWED
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.sync.merge import CONFLICTS, original


def copies(snap: Snapshot) -> list[str]:
    files = (file for file in (snap.root / CONFLICTS).rglob("*--*") if file.is_file())
    return sorted(file.relative_to(snap.root).as_posix() for file in files)


def tell(tx: Transaction) -> None:
    """One signal for each copy, which closes once the copy is deleted."""
    for signal in list(inbox.pending(tx)):
        if (
            signal.type == "conflict"
            and signal.cause.startswith(CONFLICTS)
            and not (tx.root / signal.cause).exists()
        ):
            tx.untyped_append([{"event": "signal.consumed", "signal": signal.id, "shares": signal.waiting}])
    for copy in copies(tx):
        path = original(copy)
        body = (
            f"Two machines made changes to {path} that clash. It now has those that were pushed first, and the "
            f"other version is kept whole as {copy}. Carry over what you want from the copy, and delete it."
        )
        draft = Draft(
            "conflict", (FOUNDER,), f"Conflict: two versions of {path}", body, "high", "orgos", cause=copy
        )
        if tx.ledger.get(OWED, draft.id) is None:
            tx.untyped_record("sync.conflict", [draft], path=path, copy=copy)
