"""The captures of the company and the workdir around a run. They are listed in the run's folder."""

import json
import os
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from orgos.core.schedule import runs
from orgos.core.state.clone import Clone
from orgos.features.receipts import commits, folders, on_disk, permissions
from orgos.features.receipts.commits import Commit, Move
from orgos.features.receipts.folders import Capture
from orgos.features.receipts.index import read_versions
from orgos.features.receipts.store import Difference, Store
from orgos.files import write
from orgos.files.errors import OrgosError
from orgos.files.git import GitError
from orgos.files.stored import Stored
from orgos.files.text import MIB

KEPT_RUNS = 500
KEPT_BYTES = 512 * MIB
PRUNE_AFTER_BYTES = 64 * MIB
_FILE = "captures.json"
_SAVED_INDEX = "index-"  # and a number, for each folder. It is there while the run is going.


class Watched(Stored):
    """The company's folder, or a workdir that lies apart. Both paths are relative to the root."""

    folder: str
    top: str  # of its repository, or else the folder itself. The paths in its captures start here.
    # Where its branches were before the run. None if it has no repository.
    refs: Mapping[str, str] | None = None
    before: Capture | None = None
    after: Capture | None = None
    failure: str = ""  # why a capture is missing
    differences: tuple[Difference, ...] = ()
    changed_at: Mapping[str, float] = {}  # when each of those files was last changed
    commits: tuple[Commit, ...] = ()
    moves: tuple[Move, ...] = ()
    # The unusual ones, as they were before the run. Once it has ended, only those of what it changed.
    permissions: Mapping[str, int] = {}

    def from_root(self, root: Path, path: str) -> str:
        """A path of its captures, as it is seen from the company's root."""
        if self.top == ".":
            return path
        slash = "/" if path.endswith("/") else ""
        return os.path.relpath(root.resolve() / self.top / path, root.resolve()) + slash


class RunCaptures(Stored):
    folders: tuple[Watched, ...]
    began: float = 0  # by the real clock, as the times of files are
    ended: bool = False
    late: bool = False  # the second captures were taken only when the run was found dead


def read(clone: Clone, run_id: str) -> RunCaptures | None:
    """None for a built-in job, a run of another machine, or one whose files were dropped."""
    try:
        return RunCaptures.load(json.loads(_file(clone, run_id).read_bytes()))
    except (OSError, ValueError, AttributeError):
        return None


def permissions_before(clone: Clone, run_id: str) -> dict[str, int]:
    """The unusual permissions that the run's changed files and their folders had, by their paths from the root."""
    captured = read(clone, run_id)
    if captured is None:
        return {}
    return {
        watched.from_root(clone.root, path): mode
        for watched in captured.folders
        for path, mode in watched.permissions.items()
    }


def take_before(clone: Clone, run_id: str, workdir: Path) -> None:
    if not shutil.which("git"):
        _save(clone, run_id, RunCaptures(folders=(_without_git(),), ended=True))
        return
    root = clone.root.resolve()
    store = Store(clone.own)
    with store.locked():
        store.prepare()
        began = time.time()
        watched = [_before(store, root, root, _saved_index(clone, run_id, number=0))]
        if not _covers_workdir(watched[0], root, workdir.resolve()):
            watched.append(_before(store, root, workdir.resolve(), _saved_index(clone, run_id, number=1)))
    _save(clone, run_id, RunCaptures(folders=tuple(watched), began=began))


def take_after(clone: Clone, run_id: str, *, late: bool = False) -> None:
    """It does nothing where they were taken already."""
    captured = read(clone, run_id)
    if captured is None or captured.ended:
        return
    store = Store(clone.own)
    with store.locked():
        watched = tuple(
            _after(store, clone.root.resolve(), each, _saved_index(clone, run_id, number=number))
            for number, each in enumerate(captured.folders)
        )
        # Still under the lock, or a pruning would not know that the new copies are needed.
        _save(clone, run_id, captured.replace(folders=watched, ended=True, late=late))
        for number in range(len(watched)):
            _saved_index(clone, run_id, number=number).unlink(missing_ok=True)


def prune(clone: Clone) -> None:
    """Once the store has grown enough, drop the copies that only the oldest runs need."""
    store = Store(clone.own)
    if store.growth < PRUNE_AFTER_BYTES:
        return
    with store.locked():
        kept = [captured for captured in _newest_first(clone) if captured.ended][:KEPT_RUNS]
        while True:
            bytes_left = store.keep_only(_blobs_in_indexes(clone) | _blobs_in_receipts(kept))
            if bytes_left <= KEPT_BYTES or len(kept) <= 1:
                return
            del kept[len(kept) // 2 :]  # the older half
            store.drop_indexes()  # one may be of a workdir that no role has any more


def _before(store: Store, root: Path, folder: Path, saved_index: Path) -> Watched:
    repository = folders.repository_of(folder)
    top = repository or folder
    watched = Watched(
        folder=os.path.relpath(folder, root),
        top=os.path.relpath(top, root),
        refs=commits.tips(repository) if repository else None,
    )
    try:
        before = folders.capture_before(store, folder, top, saved_index=saved_index)
    except (OrgosError, OSError) as error:  # the run goes ahead, and its receipt says why it lists no files
        return watched.replace(failure=str(error))
    return watched.replace(before=before.capture, permissions=before.permissions)


def _after(store: Store, root: Path, watched: Watched, saved_index: Path) -> Watched:
    folder = (root / watched.folder).resolve()
    top = (root / watched.top).resolve()
    if watched.refs is not None:
        refs_now = commits.tips(top)
        appeared = commits.since(top, watched.refs, refs_now)
        watched = watched.replace(
            commits=appeared, moves=commits.moves(top, watched.refs, refs_now, appeared)
        )
    if watched.before is None:
        return watched
    try:
        after = folders.capture_after(store, folder, top, saved_index=saved_index)
    except (OrgosError, OSError) as error:
        return watched.replace(failure=str(error), permissions={})
    changed = [difference.path for difference in after.differences]
    return watched.replace(
        after=after.capture,
        differences=after.differences,
        changed_at={path: on_disk.changed_at(top / path) for path in changed},
        permissions=permissions.of_files(watched.permissions, changed),
    )


def _covers_workdir(company: Watched, root: Path, workdir: Path) -> bool:
    """Whether the company's capture has the workdir's files: it lies inside, and is no repository or ignored."""
    if workdir == root:
        return True
    if company.before is None or not workdir.is_relative_to(root):
        return False
    inside = f"{workdir.relative_to(root)}/"
    passed_over = (company.from_root(root, path) for path in company.before.uncopied if path.endswith("/"))
    return not inside.startswith(tuple(passed_over)) and not (workdir / ".git").exists()


def _without_git() -> Watched:
    return Watched(folder=".", top=".", failure="git is not installed")


def _newest_first(clone: Clone) -> list[RunCaptures]:
    saved_at = {}
    for file in clone.own.glob(f"runs/*/{_FILE}"):
        with suppress(OSError):  # the logs may be being pruned
            saved_at[file.parent.name] = file.stat().st_mtime_ns
    run_ids = sorted(saved_at, key=saved_at.__getitem__, reverse=True)
    return [captured for run_id in run_ids if (captured := read(clone, run_id))]


def _blobs_in_indexes(clone: Clone) -> set[str]:
    """Those of each folder as it was last seen, and as it was before each run that is still going."""
    store = Store(clone.own)
    blobs: set[str] = set()
    for file in (*store.index_files(), *clone.own.glob(f"runs/*/{_SAVED_INDEX}*")):
        try:
            blobs.update(version.blob for version in read_versions(store, file).values())
        except GitError:
            file.unlink()  # it is damaged, and must not go on naming copies that are dropped
    return blobs


def _blobs_in_receipts(recorded: list[RunCaptures]) -> set[str]:
    differences = [
        each for captured in recorded for watched in captured.folders for each in watched.differences
    ]
    return {version.blob for each in differences for version in (each.before, each.after) if version}


def _saved_index(clone: Clone, run_id: str, *, number: int) -> Path:
    return runs.folder(clone.own, run_id) / f"{_SAVED_INDEX}{number}"


def _file(clone: Clone, run_id: str) -> Path:
    return runs.folder(clone.own, run_id) / _FILE


def _save(clone: Clone, run_id: str, captured: RunCaptures) -> None:
    write.replace(_file(clone, run_id), json.dumps(captured.dump()))
