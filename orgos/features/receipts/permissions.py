"""Who may read and write each file and folder. Git's copy knows only whether a file can be run.

They must be known before the run, and reading all would take a walk of its own. So they are kept from one
capture to the next, and read again for the files that git found touched, and for every folder.
"""

import json
import os
import posixpath
import stat
import time
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from orgos.files import write
from orgos.files.stored import Stored

USUAL_FOR_FILE = 0o644
USUAL_FOR_PROGRAM = 0o755
USUAL_FOR_FOLDER = 0o755
# Git compares whole seconds, so it misses a `chmod` that follows another change as closely as this.
_SETTLES_IN = 2  # seconds


class Known(Stored):
    """Paths are as in a capture, and a folder's ends in a slash."""

    unusual: Mapping[str, int] = {}
    read_again: tuple[str, ...] = ()  # every folder, and the files of which git might miss a `chmod`


def load(file: Path) -> Known | None:
    try:
        return Known.load(json.loads(file.read_bytes()))
    except (OSError, ValueError, AttributeError):
        return None


def save(file: Path, known: Known) -> None:
    write.replace(file, json.dumps(known.dump()))


def refresh(known: Known, top: Path, touched: Collection[str]) -> Known:
    """Call it before git takes the touched files in."""
    settled_before = time.time() - _SETTLES_IN
    unusual = dict(known.unusual)
    read_again = []
    for path in sorted({*known.read_again, *touched, *_folders_of(touched)}):
        unusual.pop(path, None)
        try:
            status = os.lstat(f"{top}/{path}")
        except OSError:
            continue
        if not _is_usual(status.st_mode):
            unusual[path] = stat.S_IMODE(status.st_mode)
        # A touched file may have a `chmod` between now and when git looks at it.
        if path.endswith("/") or path in touched or status.st_ctime > settled_before:
            read_again.append(path)
    return Known(unusual=unusual, read_again=tuple(read_again))


def of_files(permissions: Mapping[str, int], paths: Collection[str]) -> dict[str, int]:
    """Only those of these files, and of the folders that hold them."""
    wanted = {*paths, *_folders_of(paths)}
    return {path: permissions[path] for path in sorted(wanted) if path in permissions}


def _folders_of(paths: Iterable[str]) -> set[str]:
    folders = set()
    for path in paths:
        folder = posixpath.dirname(path)
        while folder and f"{folder}/" not in folders:
            folders.add(f"{folder}/")
            folder = posixpath.dirname(folder)
    return folders


def _is_usual(mode: int) -> bool:
    if stat.S_ISDIR(mode):
        return stat.S_IMODE(mode) == USUAL_FOR_FOLDER
    return not stat.S_ISREG(mode) or stat.S_IMODE(mode) in (USUAL_FOR_FILE, USUAL_FOR_PROGRAM)
