"""Capturing one folder: which of its files are copied, and what is noted of the rest."""

import os
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from orgos.core.state.snapshot import JOURNAL
from orgos.features.receipts.store import EMPTY_TREE, Index, Status, Store
from orgos.files import git
from orgos.files.errors import OrgosError
from orgos.files.stored import Stored
from orgos.files.text import MIB

FILE_LIMIT = 5 * MIB
# More than this at once is no company or project, but something like a home folder.
MAX_NEW_FILES = 50_000
MAX_NEW_BYTES = 256 * MIB
# The journal is the record itself, and the others are orgos's scratch.
_NEVER_ENTERED = (".orgos/", ".orgos-*.tmp", f"**/{JOURNAL}/")

Reason = Literal["ignored", "env", "large", "repository", "unreadable"]
_OUTGROWN: tuple[Reason, ...] = ("large", "unreadable")  # what a file that was copied can become


class Uncopied(Stored):
    why: Reason
    stamp: str = ""  # changes when the file does. A folder has none.


class Capture(Stored):
    """A folder at one instant. Paths start at the top of its repository, and a folder's ends in a slash."""

    tree: str
    uncopied: Mapping[str, Uncopied] = {}


def repository_of(folder: Path) -> Path | None:
    """The top of the user's repository that has this folder, unless it ignores it."""
    top = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)
    if top is None or top == folder:
        return top
    try:
        ignored = git.raw(folder, "check-ignore", ".", ok=(0, 1))
    except git.GitError:
        return None
    return None if ignored else top


def capture(store: Store, folder: Path, top: Path) -> Capture:
    """Call it under the store's lock."""
    if not folder.is_dir():
        return Capture(tree=EMPTY_TREE)
    index = Index(store, folder, top)
    try:
        return _capture(store, index, top)
    except git.GitError:
        index.forget()  # a crash may have left it damaged, or locked
        return _capture(store, index, top)


def _capture(store: Store, index: Index, top: Path) -> Capture:
    status = index.status(_NEVER_ENTERED)
    if index.file.exists() and _changes_ignore_rules(status):
        index.forget()  # git goes on copying a file that it has, even once that is ignored
        status = index.status(_NEVER_ENTERED)
    if len(status.written) > MAX_NEW_FILES:
        raise OrgosError(f"it has over {MAX_NEW_FILES:,} files to copy. Name the bulk in a .gitignore")
    uncopied = {path: _uncopied(top, path, "ignored") for path in status.ignored if not _is_orgos_own(path)}
    sizes = {}
    for path in status.written:
        found = _size_or_reason(top, path)
        if not isinstance(found, int):
            uncopied[path] = _uncopied(top, path, found)
        elif not _is_orgos_own(path):
            sizes[path] = found
    size = sum(sizes.values())
    if size > MAX_NEW_BYTES:
        raise OrgosError(f"it has over {MAX_NEW_BYTES // MIB} MiB to copy. Name the bulk in a .gitignore")
    # One that was copied before, and has grown too large, must not stay in the tree as it was.
    outgrown = [path for path in status.written if path in uncopied and uncopied[path].why in _OUTGROWN]
    tree = index.update(copy=sizes, drop=[*status.removed, *outgrown])
    if sizes or status.removed:
        # The index's size stands in for that of the new trees.
        store.note_growth(size + index.file.stat().st_size, files=len(sizes))
    return Capture(tree=tree, uncopied=uncopied)


def _changes_ignore_rules(status: Status) -> bool:
    return any(path.rpartition("/")[2] == ".gitignore" for path in status.written)


def _is_orgos_own(path: str) -> bool:
    """Asked of every path, since a user's `!` rule outranks `_NEVER_ENTERED`."""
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
