"""A file as it is now, in the terms in which the store knows its copies."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from orgos.features.receipts import permissions, store
from orgos.features.receipts.store import Version


class File(NamedTuple):
    """Or a link, whose content is its target."""

    version: Version
    content: bytes
    permissions: int = permissions.USUAL_FOR_FILE  # a link has none of its own


def read(file: Path) -> File | None:
    """None where there is no file or link by that name. Raises OSError if it cannot be read."""
    try:
        mode = file.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        content = os.fsencode(os.readlink(file))  # noqa: PTH115 - Path would tidy the target's spelling
        return File(Version(mode=store.LINK, blob=store.blob_id(content)), content)
    if not stat.S_ISREG(mode):
        return None
    content = file.read_bytes()
    git_mode = store.EXECUTABLE if mode & stat.S_IXUSR else store.PLAIN
    return File(Version(mode=git_mode, blob=store.blob_id(content)), content, stat.S_IMODE(mode))


def version_now(file: Path) -> Version | None:
    found = read(file)
    return found.version if found else None


def changed_at(file: Path) -> float:
    """By the time of its inode, as the gate notes it. 0 if it is not there."""
    try:
        return file.lstat().st_ctime
    except OSError:
        return 0


def is_behind_link(file: Path) -> bool:
    """Whether one of its folders has become a link, through which the path leads to some other file."""
    return any(map(os.path.islink, Path(os.path.normpath(file)).parents))
