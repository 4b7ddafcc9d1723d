"""The copies of files whose lines two people changed, and the signal that tells the founder of each.

The copies are the record, so a crash loses no message.
"""

import posixpath
import re

from orgos.core.signals import inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import SignalConsumed
from orgos.core.signals.owed import OWED
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.sync.events import SyncConflict
from orgos.features.sync.git import Blob
from orgos.files import folders, text

FOLDER = "company/conflicts"
_SIGNAL_TYPE = "conflict"


def tagged_path(path: str, tag: str, blob: Blob) -> str:
    """A name for another version of a file, such as `plan--laptop-3fa2c1.md`."""
    stem, suffix = posixpath.splitext(path)
    return f"{stem}--{tag}-{blob.id[:6]}{suffix}"


def copy_path(path: str, machine: str, blob: Blob) -> str:
    """Where a machine's version of a file is kept, once the other side's has taken its place."""
    return tagged_path(f"{FOLDER}/{path}", text.slug(machine), blob)


def original_path(copy: str) -> str:
    """The reverse of `copy_path`."""
    return re.sub(r"--[a-z0-9-]*-[0-9a-f]{6}(?=(\.[^./]*)?$)", "", copy.removeprefix(f"{FOLDER}/"))


def list_copies(snap: Snapshot) -> list[str]:
    # Not `folders.listing`: the file that clashed may be a README or a dot-file.
    files = (file for file in (snap.root / FOLDER).rglob("*--*") if file.is_file())
    paths = (file.relative_to(snap.root).as_posix() for file in files if not folders.is_litter(file.name))
    return sorted(path for path in paths if original_path(path) != path.removeprefix(f"{FOLDER}/"))


def tell_founder(tx: Transaction) -> None:
    """One signal for each copy, which closes once the copy is deleted."""
    for signal in list(inbox.pending(tx)):
        is_about_copy = signal.type == _SIGNAL_TYPE and signal.cause.startswith(FOLDER)
        if is_about_copy and not (tx.root / signal.cause).exists():
            tx.record_housekeeping([SignalConsumed(signal=signal.id, shares=signal.waiting)])
    for copy in list_copies(tx):
        path = original_path(copy)
        draft = _draft(path, copy)
        # A draft's id comes from its cause, so this finds the signal that any clone sent about this copy.
        if tx.ledger.get(OWED, draft.id) is None:
            tx.record(SyncConflict(path=path, copy=copy, sends=(draft,)))


def _draft(path: str, copy: str) -> Draft:
    body = (
        f"Two machines made changes to {path} that clash. It now has those that were pushed first, and the "
        f"other version is kept whole as {copy}. Carry over what you want from the copy, and delete it."
    )
    return Draft(
        type=_SIGNAL_TYPE,
        to=(FOUNDER,),
        title=f"Conflict: two versions of {path}",
        body=body,
        priority="high",
        sender=HOUSEKEEPER,
        cause=copy,
    )
