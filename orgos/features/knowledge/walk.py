"""The Markdown files under some folders, each with a stamp that changes when it does.

Every search walks every file, so this works on strings and descriptors, not on paths.
"""

import os
import stat
import time
from pathlib import Path

from orgos.features.knowledge.search.index import UNKNOWN_STAMP
from orgos.files import folders, text
from orgos.files.documents import file_stamp
from orgos.files.errors import Problem

_FRESH_SECONDS = 2  # a file that changed this lately could change again, and keep its times


class Walk:
    def __init__(self, root: Path) -> None:
        self.stamps: dict[str, int] = {}
        self.problems: list[Problem] = []
        self._root = root
        self._walked: set[tuple[int, int]] = set()  # each folder's device and inode
        self._links: list[str] = []  # that were not followed
        self._linked_files: list[str] = []  # in vaults
        # By the real clock, and not the company's, since it is compared with the files' times.
        self._fresh_from = time.time() - _FRESH_SECONDS

    def add_folder(self, folder: str, *, is_vault: bool) -> None:
        place = os.path.normpath(self._root / folder)
        if is_vault and f"{place}/".startswith(f"{self._root}/company/"):
            return  # a vault around the company must not bring back what its layers leave out
        try:
            # Through a descriptor, each file's stat is spared the walk down from the top of the disk.
            descriptor = os.open(place, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            # A layer's folder need not exist yet, but a vault was named by the founder.
            if is_vault or not isinstance(error, FileNotFoundError):
                self._skip(folder, error.strerror)
            return
        try:
            self._walked.add(_identity(os.fstat(descriptor)))
            self._add_entries(descriptor, prefix="" if folder == "." else f"{folder}/", is_vault=is_vault)
        finally:
            os.close(descriptor)

    def account_for_links(self) -> None:
        """Call it last. What a link leads to is searched once, under its own name, or else the link is named."""
        for path in self._linked_files:
            target = os.path.relpath(os.path.realpath(self._root / path), self._root)
            if target != path and target in self.stamps:
                self.stamps.pop(path, None)
        for path in dict.fromkeys(self._links):
            try:
                status = (self._root / path).stat()
            except OSError as error:
                if not Path(path).suffix:  # perhaps a folder, on a disk that is not plugged in
                    self._skip(path, error.strerror)
                continue
            if stat.S_ISDIR(status.st_mode) and _identity(status) not in self._walked:
                target = os.path.realpath(self._root / path)
                message = (
                    f"is a link to {target}, which is not searched. Add that to 'vaults' in company.yaml."
                )
                self.problems.append(Problem(path, None, "warning", message))

    def _add_entries(self, descriptor: int, *, prefix: str, is_vault: bool) -> None:
        for entry in os.scandir(descriptor):
            name = entry.name
            if not folders.is_users(name):
                continue
            if not name.isascii() and (readable := name.encode(errors="replace").decode()) != name:
                self._skip(prefix + readable, "its name is not UTF-8")
            elif entry.is_dir(follow_symlinks=False):
                if name != "node_modules":
                    self.add_folder(prefix + name, is_vault=is_vault)
            elif name.lower().endswith(text.MARKDOWN) and (is_vault or not folders.is_readme(name)):
                self._add_file(prefix + name, entry)
                if is_vault and entry.is_symlink():
                    self._linked_files.append(prefix + name)
            elif entry.is_symlink() and name != "node_modules":
                self._links.append(prefix + name)

    def _add_file(self, path: str, entry: os.DirEntry[str]) -> None:
        try:
            status = entry.stat()
        except OSError as error:
            self._skip(path, error.strerror)
            return
        if status.st_ctime >= self._fresh_from:
            self.stamps[path] = UNKNOWN_STAMP
            return
        self.stamps[path] = file_stamp(status)

    def _skip(self, path: str, reason: str | None) -> None:
        self.problems.append(Problem(path, None, "warning", f"cannot be read: {reason}."))


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino
