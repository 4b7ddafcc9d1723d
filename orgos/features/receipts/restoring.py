"""Changing the files for an undo. The list is saved first, so that after a crash the next command can finish."""

import json
import os
import stat
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from orgos.core.signals.signal_files import FOLDER as SIGNALS
from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.receipts import PENDING_UNDO, captures, on_disk, permissions, store
from orgos.features.receipts.events import RunUndone
from orgos.features.receipts.store import Difference, Store, Version
from orgos.features.tasks import router, task_files
from orgos.files import text, write
from orgos.files.errors import OrgosError
from orgos.files.queries import Where
from orgos.files.stored import Stored

_OTHERS_READ_AND_WRITE = 0o066  # of the group, and of everyone


class _Pending(Stored):
    run: str
    # Of this run. Unless the journal has one more, the crash came before anything was done.
    earlier_undos: int
    files: tuple[Difference, ...]  # each goes from its `after` to its `before`
    permissions: Mapping[str, int] = {}  # the unusual ones that they and their folders had


def replaced_folder(snap: Snapshot, run_id: str) -> Path:
    """Where an undo keeps each file that it overwrites or removes."""
    return snap.clone.own / "undone" / run_id


def begin(tx: Transaction, run_id: str, files: list[Difference]) -> None:
    """Call it just before the undo is journalled. Housekeeping then changes the files."""
    pending = _Pending(
        run=run_id,
        earlier_undos=_count_undos(tx, run_id),
        files=tuple(files),
        permissions=captures.permissions_before(tx.clone, run_id),
    )
    write.replace(tx.clone.own / PENDING_UNDO, json.dumps(pending.dump()))


def finish(tx: Transaction) -> None:
    """Each step looks at its file first, so it can be repeated, and never overwrites a change made since."""
    pending_file = tx.clone.own / PENDING_UNDO
    pending = _Pending.load(json.loads(pending_file.read_bytes()))
    if _count_undos(tx, pending.run) > pending.earlier_undos:
        failed = _restore_all(tx, pending)
        tx.reread_files()
        _finish_tasks(tx)
        if failed:
            named = text.one_line(", ".join(failed), limit=120)
            message = f"An undo could not restore {named}. See: `{command('runs undo', pending.run)}`."
            alerts.raise_alert(tx, f"undo-{pending.run}", message)
    pending_file.unlink()


def _finish_tasks(tx: Transaction) -> None:
    """Have the router write the keys that were put back now, while a crash would still be tidied up after."""
    folder = tx.root / task_files.FOLDER
    if folder.is_dir():
        write.remove_leftovers(folder)
        router.route(tx)


def _count_undos(snap: Snapshot, run_id: str) -> int:
    return snap.journal.count(RunUndone, Where({RunUndone.run: run_id}))


def _restore_all(snap: Snapshot, pending: _Pending) -> list[str]:
    """Gives the paths that could not be restored."""
    root = snap.root.resolve()
    contents = Store(snap.clone.own).read(each.before.blob for each in pending.files if each.before)
    for folder in {(root / each.path).parent for each in pending.files}:
        write.remove_leftovers(folder)
    replaced = replaced_folder(snap, pending.run)
    failed = []
    # Removals come first, since a file that the run added may stand where a folder was, or the reverse.
    for difference in sorted(pending.files, key=lambda each: each.before is not None):
        try:
            _restore(root, difference, contents, replaced, pending.permissions)
        except (OrgosError, OSError, KeyError):  # KeyError: its copy is damaged
            failed.append(difference.path)
    return failed


def _restore(
    root: Path, difference: Difference, contents: dict[str, bytes], replaced: Path, unusual: Mapping[str, int]
) -> None:
    file = root / difference.path
    # `signals/` itself may be a link, and a signal in it is withdrawn all the same.
    if on_disk.is_behind_link(file) and not difference.path.startswith(f"{SIGNALS}/"):
        raise OrgosError("lies behind a link.", difference.path)
    present = on_disk.read(file)
    if (present.version if present else None) != difference.after:
        return  # it was restored before a crash, or has been changed since
    if present:
        _save_replaced(replaced, difference.path, present)
    if difference.before is None:
        file.unlink()
        return
    if present is None and file.is_dir():
        _remove_empty_folders(file)
    _make_folders(root, difference.path, unusual)
    mode = _permissions_to_restore(difference.before, unusual.get(difference.path), present)
    _put(
        file,
        on_disk.File(version=difference.before, content=contents[difference.before.blob], permissions=mode),
    )


def _make_folders(root: Path, path: str, unusual: Mapping[str, int]) -> None:
    """Bring back the file's folders that have gone, with the permissions that they had."""
    for folder in reversed(Path(path).parents):
        if not (root / folder).exists():
            mode = unusual.get(f"{folder}/", permissions.USUAL_FOR_FOLDER) | stat.S_IRWXU
            (root / folder).mkdir(mode=mode)
            (root / folder).chmod(mode)  # the umask may have taken some away


def _permissions_to_restore(before: Version, unusual: int | None, present: on_disk.File | None) -> int:
    """Those that it had, less any right of others to read or write it that it no longer gives."""
    usual = permissions.USUAL_FOR_PROGRAM if before.mode == store.EXECUTABLE else permissions.USUAL_FOR_FILE
    mode = usual if unusual is None else unusual
    if present and present.version.mode != store.LINK:
        mode &= present.permissions | ~_OTHERS_READ_AND_WRITE
    return mode


def _save_replaced(replaced: Path, path: str, present: on_disk.File) -> None:
    """Under its own path, where a workdir's `..` is spelled `_up`, and beside any other version that is kept."""
    replaced.mkdir(mode=0o700, parents=True, exist_ok=True)
    first = replaced.joinpath(*("_up" if part == ".." else part for part in Path(path).parts))
    for number in count(start=1):
        copy = first if number == 1 else first.with_name(f"{first.name}.{number}")
        if not os.path.lexists(copy):
            _put(copy, present)
        if on_disk.version_now(copy) == present.version:
            return


def _put(file: Path, wanted: on_disk.File) -> None:
    if wanted.version.mode == store.LINK:
        write.replace_with_link(file, os.fsdecode(wanted.content))
    else:
        write.replace_bytes(file, wanted.content, wanted.permissions)


def _remove_empty_folders(folder: Path) -> None:
    """Raises OSError if it holds any file."""
    for inner, _, _ in os.walk(folder, topdown=False):
        Path(inner).rmdir()
