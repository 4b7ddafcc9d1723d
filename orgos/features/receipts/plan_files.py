"""Which of a run's files an undo restores."""

import os
from collections.abc import Collection
from pathlib import Path

from orgos.core.state.snapshot import Snapshot
from orgos.features.receipts import on_disk
from orgos.features.receipts.changes import Change, Kind
from orgos.features.receipts.plan import Plan
from orgos.features.receipts.receipt import Receipt
from orgos.features.receipts.store import Difference, Store

_HOW: dict[Kind, str] = {"added": "file removed", "changed": "file restored", "removed": "file brought back"}
_SPARED = "the founder said to keep it"


def add_files(
    plan: Plan, snap: Snapshot, receipt: Receipt, confirmed: Collection[str], spared: Collection[str]
) -> None:
    """`confirmed` are the paths to restore even if they may be another's, and `spared` those to leave."""
    root = snap.root.resolve()
    store = Store(snap.clone.own)
    wanted = []
    for as_captured in receipt.files:
        change = as_captured._replace(
            after=plan.as_left.get(as_captured.path, as_captured.after),
            doubt=as_captured.doubt or plan.doubts.get(as_captured.path, ""),
        )
        if change.path in plan.settled_paths:
            continue
        if change.path in spared:
            plan.keep(change.path, _SPARED)
            plan.spared.append(change.path)
            continue
        try:
            if _restore_or_keep(plan, root, store, change, is_confirmed=change.path in confirmed):
                wanted.append(change)
        except OSError as error:
            plan.keep(change.path, f"it cannot be read: {error.strerror}")
    to_be_removed = {root / change.path for change in wanted if change.before is None}
    for change in wanted:
        if obstacle := _obstacle(root, change, to_be_removed):
            plan.keep(change.path, f"{os.path.relpath(obstacle, root)} is in its way now")
        else:
            plan.files.append(Difference(path=change.path, before=change.before, after=change.after))
            plan.undo("file", change.path, _HOW[change.kind])
            if change.path not in confirmed and change.path not in plan.certain_paths:
                plan.presumed.append(change.path)


def _restore_or_keep(plan: Plan, root: Path, store: Store, change: Change, *, is_confirmed: bool) -> bool:
    """True if it is to be restored. If it is kept, the plan is told why."""
    file = root / plan.returning_from.get(change.path, change.path)
    now = None if on_disk.is_behind_link(file) else on_disk.version_now(file)
    if now == change.before:
        return False  # it is as it was already
    if now != change.after:
        since = "changed" if now else "removed or moved"
        plan.keep(change.path, f"it has been {since} since the run")
    elif change.before and not store.has(change.before.blob):
        plan.keep(change.path, "its copy from before the run is no longer kept")
    elif is_confirmed:
        return True
    elif change.path in plan.spared_earlier:
        plan.keep(change.path, _SPARED)
    elif plan.was_undone("file", change.path):
        plan.keep(change.path, "it was undone before, and is as the run left it again")
        plan.unconfirmed.append(change.path)
    elif change.doubt and change.path not in plan.certain_paths:
        plan.keep(change.path, change.doubt)
        plan.unconfirmed.append(change.path)
    else:
        return True
    return False


def _obstacle(root: Path, change: Change, to_be_removed: set[Path]) -> Path | None:
    """A file or link where one of its folders was, or a file inside a folder that has taken its name."""
    file = root / change.path
    for folder in file.parents:
        if folder == root or folder in to_be_removed:
            break
        # Through a link, the change would reach a file that the run never touched.
        if folder.is_symlink() or folder.is_file():
            return folder
    if change.before is None or file.is_symlink() or not file.is_dir():
        return None
    inside = (path for path in file.rglob("*") if path.is_symlink() or not path.is_dir())
    return next((path for path in inside if path not in to_be_removed), None)
