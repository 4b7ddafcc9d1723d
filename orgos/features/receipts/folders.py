"""Capturing one folder: which of its files are copied, and what is noted of the rest."""

import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from orgos.core.state.snapshot import JOURNAL
from orgos.features.receipts import permissions
from orgos.features.receipts.index import Index, Scan
from orgos.features.receipts.store import Difference, Store, Version
from orgos.files import git
from orgos.files.errors import OrgosError
from orgos.files.stored import Stored
from orgos.files.text import MIB

FILE_LIMIT = 5 * MIB
# More than this at once is no company or project, but something like a home folder.
MAX_NEW_FILES = 50_000
MAX_NEW_BYTES = 256 * MIB

Reason = Literal["ignored", "env", "large", "repository", "unreadable"]


class Uncopied(Stored):
    why: Reason
    stamp: str = ""  # changes when the file does. A folder has none.


class Capture(Stored):
    """What was passed over. Paths start at the top of the repository, and a folder's ends in a slash."""

    uncopied: Mapping[str, Uncopied] = {}


class Before(NamedTuple):
    capture: Capture
    permissions: Mapping[str, int]  # the unusual ones


class After(NamedTuple):
    capture: Capture
    differences: tuple[Difference, ...]


class _Survey(NamedTuple):
    """What it takes to bring an index up to date."""

    stale: Mapping[str, Version]  # its entries that may be wrong
    to_copy: Mapping[str, int]  # with their sizes
    capture: Capture


def repository_of(folder: Path) -> Path | None:
    """The top of the user's repository that has this folder, unless it ignores it."""
    top = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)
    if top is None or top == folder:
        return top
    try:
        ignored = git.raw(folder, "check-ignore", ".", ok=(0, 1))  # it exits with 1 if it is not
    except git.GitError:
        return None
    return None if ignored else top


def capture_before(store: Store, folder: Path, top: Path, *, saved_index: Path) -> Before:
    """Bring the folder's index up to date, and save it for `capture_after`. Call both under the store's lock."""
    index = Index(store, store.index_file(folder, top), folder=folder, top=top)
    try:
        before = _update(index)
    except git.GitError:
        index.forget()  # a crash may have left it damaged, or locked
        before = _update(index)
    saved_index.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(index.file, saved_index)  # with its time, by which git knows the files that were very new
    return before


def capture_after(store: Store, folder: Path, top: Path, *, saved_index: Path) -> After:
    if not saved_index.exists():  # git would take it for empty, and so every file for the run's
        raise OrgosError("its list of the files from before the run is gone")
    index = Index(store, saved_index, folder=folder, top=top)
    survey = _survey(index)
    copied = _copy(index.scratch(), survey.to_copy)
    paths = sorted({*survey.stale, *copied})
    touched = (Difference(path=path, before=survey.stale.get(path), after=copied.get(path)) for path in paths)
    differences = tuple(each for each in touched if each.before != each.after)
    return After(capture=survey.capture, differences=differences)


def _update(index: Index) -> Before:
    permissions_file = index.store.permissions_file(index.file)
    known = permissions.load(permissions_file)
    if known is None:
        index.forget()  # so that every file counts as touched
        known = permissions.Known()
    survey = _survey(index)
    refreshed = permissions.refresh(known, index.top, touched={*survey.stale, *survey.to_copy})
    # First, since once the index is up to date, nothing tells that these files were touched.
    permissions.save(permissions_file, refreshed)
    index.update(copy=survey.to_copy, drop=survey.stale.keys() - survey.to_copy.keys())
    index.store.note_growth(sum(survey.to_copy.values()), files=len(survey.to_copy))
    return Before(capture=survey.capture, permissions=refreshed.unusual)


def _copy(scratch: Index, sizes: Mapping[str, int]) -> dict[str, Version]:
    """Through an empty index, which is far quicker to write than the folder's own."""
    if not sizes:
        return {}
    scratch.update(copy=sizes)
    scratch.store.note_growth(sum(sizes.values()), files=len(sizes))
    return scratch.versions()


def _survey(index: Index) -> _Survey:
    top = index.top
    scan = _scan(index)
    if len(scan.written) > MAX_NEW_FILES:
        raise OrgosError(f"it has over {MAX_NEW_FILES:,} files to copy. Name the bulk in a .gitignore")
    uncopied = {path: _uncopied(top, path, "ignored") for path in scan.ignored if not _is_orgos_own(path)}
    sizes = {}
    for path in scan.written:
        size_or_reason = _size_or_reason(top, path)
        if not isinstance(size_or_reason, int):
            uncopied[path] = _uncopied(top, path, size_or_reason)
        elif not _is_orgos_own(path):
            sizes[path] = size_or_reason
    if sum(sizes.values()) > MAX_NEW_BYTES:
        raise OrgosError(f"it has over {MAX_NEW_BYTES // MIB} MiB to copy. Name the bulk in a .gitignore")
    return _Survey(stale=scan.stale, to_copy=sizes, capture=Capture(uncopied=uncopied))


def _scan(index: Index) -> Scan:
    if not index.folder.is_dir():
        return Scan(stale=index.versions(), written=[], ignored=[])
    scan = index.scan()
    if index.file.exists() and any(Path(path).name == ".gitignore" for path in scan.written):
        # Git goes on copying a file that an index has, even once that is ignored.
        return index.scratch().scan()._replace(stale=index.versions())
    return scan


def _is_orgos_own(path: str) -> bool:
    """Asked of every path, since a user's `!` rule outranks the store's own."""
    rooted = f"/{path}"
    return "/.orgos/" in rooted or "/.orgos-" in rooted or f"/{JOURNAL}/" in rooted


def _size_or_reason(top: Path, path: str) -> int | Reason:
    """The size of a file that may be copied, or else why it may not."""
    if path.endswith("/"):
        return "repository"  # the only kind of folder that git lists without ignoring it
    file = top / path
    if file.name.startswith(".env") or file.name.endswith(".env"):
        return "env"
    try:
        status = file.lstat()
    except OSError:
        return "unreadable"
    if stat.S_ISLNK(status.st_mode):
        return status.st_size
    if not stat.S_ISREG(status.st_mode) or not os.access(file, os.R_OK):
        return "unreadable"
    return "large" if status.st_size > FILE_LIMIT else status.st_size


def _uncopied(top: Path, path: str, why: Reason) -> Uncopied:
    if path.endswith("/"):
        return Uncopied(why=why)
    try:
        status = (top / path).lstat()
    except OSError:
        return Uncopied(why=why)
    return Uncopied(why=why, stamp=f"{status.st_size} {status.st_mtime_ns}")
