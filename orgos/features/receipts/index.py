"""A git index in the store: the version of each of a folder's files, and what has been touched since.

Paths start at the top of the folder's repository, and a folder's ends in a slash.
"""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from orgos.core.state.snapshot import JOURNAL
from orgos.features.receipts import on_disk
from orgos.features.receipts.store import Store, Version
from orgos.files import git

# The journal is the record itself, and the others are orgos's scratch.
_NEVER_ENTERED = (".orgos/", ".orgos-*.tmp", f"**/{JOURNAL}/")
_MOST_NAMED = 100  # paths on git's command line. It matches each file against every one.
_STATUS_OPTIONS = ("--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")
_STATUS_ENTRY = re.compile(r"\0(\?\?|!!) ([^\0]+)")  # untracked, or ignored
_DIFF_ENTRY = re.compile(r":(\d+) \d+ (\w+) \w+ (\w)\0([^\0]+)")  # old mode, old blob, what happened, path
_INDEX_ENTRY = re.compile(r"(\d+) (\w+) \d\t([^\0]+)")  # mode, blob, path


class Scan(NamedTuple):
    """How a folder differs from its index."""

    stale: dict[str, Version]  # what the index has of each file that was touched or removed
    written: list[str]  # new files, and those that were touched, if only by a `chmod`
    ignored: list[str]


class Index:
    """`top` is the folder from which the ignore rules are read. With no file, it is empty."""

    def __init__(self, store: Store, file: Path, *, folder: Path, top: Path) -> None:
        self.store = store
        self.file = file
        self.folder = folder
        self.top = top

    def scratch(self) -> "Index":
        """An empty one for the same folder. It lasts until the next is asked for."""
        index = Index(self.store, self.store.path / "scratch", folder=self.folder, top=self.top)
        index.forget()
        return index

    def scan(self) -> Scan:
        scan = Scan(stale={}, written=[], ignored=[])
        # Unlike `git status`, this reads no file, and names one whose permissions alone have changed.
        for mode, blob, change, path in _DIFF_ENTRY.findall(self._git("diff-files", "-z", "--no-renames")):
            scan.stale[path] = Version(mode=mode, blob=blob)
            if change != "D":
                scan.written.append(path)
        # Git does not list a folder as new while the index has a file of that name.
        folders = [path for path in scan.stale if os.path.isdir(self.top / path)]  # noqa: PTH112 - Path raises
        for code, path in self._status([*self._not_held(), *folders]):
            if code == "!!":
                scan.ignored.append(path)
            else:
                scan.written.append(path)
        scan.stale.update(self._behind_links(scan.written))
        return scan

    def versions(self) -> dict[str, Version]:
        return read_versions(self.store, self.file)

    def update(self, *, copy: Collection[str], drop: Collection[str] = ()) -> None:
        """Copy these files into the store, and forget those."""
        # Each call writes the whole index anew, so the files that are simply gone go with the copying.
        gone = {path for path in drop if _is_simply_gone(self.top / path)}
        if others := set(drop) - gone:
            self._git("update-index", "--force-remove", "-z", "--stdin", paths=others)
        if gone or copy:
            self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", paths=[*gone, *copy])
        if not self.file.exists():
            self._git("read-tree", "--empty")  # so that even a folder with no files has an index to save

    def forget(self) -> None:
        """Start afresh. The copies stay, so only their hashes are worked out again."""
        self.file.unlink(missing_ok=True)
        self.file.with_suffix(".lock").unlink(missing_ok=True)

    def _behind_links(self, paths: list[str]) -> dict[str, Version]:
        """The files of folders that have become links. Where the link leads in a circle, git says nothing of them."""
        links = tuple(f"{path}/" for path in paths if os.path.islink(self.top / path))  # noqa: PTH114 - Path raises
        if not links:
            return {}
        return {path: version for path, version in self.versions().items() if path.startswith(links)}

    def _not_held(self) -> list[str]:
        """What the index lacks, ignored or not. A folder of which it has nothing is named, and not entered."""
        excluded = (f"--exclude={pattern}" for pattern in _NEVER_ENTERED)
        listing = self._git("ls-files", "-z", "--others", "--directory", *excluded, "--", self._pathspec)
        return listing.split("\0")[:-1]

    def _status(self, paths: list[str]) -> list[tuple[str, str]]:
        """The code and path of all that is new or ignored at these paths."""
        if not paths:
            return []
        self.store.set_ignore_rules(self.top, _NEVER_ENTERED)
        named = paths if len(paths) <= _MOST_NAMED else [self._pathspec]
        return _STATUS_ENTRY.findall("\0" + self._git("status", *_STATUS_OPTIONS, "--", *named))

    @property
    def _pathspec(self) -> str:
        return str(self.folder.relative_to(self.top))

    def _git(self, *words: str, paths: Iterable[str] = ()) -> str:
        env = {
            "GIT_DIR": str(self.store.path),
            "GIT_WORK_TREE": str(self.top),
            "GIT_INDEX_FILE": str(self.file),
            "GIT_LITERAL_PATHSPECS": "1",
        }
        return git.git(self.top, *words, stdin="".join(f"{path}\0" for path in paths), env=env)


def read_versions(store: Store, file: Path) -> dict[str, Version]:
    """All that an index holds. Its folder need not be there any more."""
    env = {"GIT_DIR": str(store.path), "GIT_INDEX_FILE": str(file)}
    listing = git.git(store.path, "ls-files", "-z", "--stage", env=env)
    return {path: Version(mode=mode, blob=blob) for mode, blob, path in _INDEX_ENTRY.findall(listing)}


def _is_simply_gone(file: Path) -> bool:
    """Git refuses to look for a file behind a link."""
    return not os.path.lexists(file) and not on_disk.is_behind_link(file)
