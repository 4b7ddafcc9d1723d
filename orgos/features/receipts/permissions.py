"""Who may read and write each file and folder. Git's copy knows only whether a file can be run."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

USUAL_FOR_FILE = 0o644
USUAL_FOR_PROGRAM = 0o755  # and for a folder
_NEVER_ENTERED = (".git", ".orgos")


def find_unusual(folder: Path, top: Path, uncopied: Collection[str]) -> dict[str, int]:
    """The permissions that are not the usual ones. Paths start at `top`, and a folder's ends in a slash."""
    unusual = {}
    unvisited = ["" if folder == top else f"{folder.relative_to(top)}/"]
    while unvisited:
        inside = unvisited.pop()
        for name, mode in _entries(top / inside):
            if stat.S_ISDIR(mode):
                path = f"{inside}{name}/"
                if name in _NEVER_ENTERED or path in uncopied:
                    continue
                unvisited.append(path)
                if stat.S_IMODE(mode) != USUAL_FOR_PROGRAM:
                    unusual[path] = stat.S_IMODE(mode)
            elif stat.S_ISREG(mode) and stat.S_IMODE(mode) not in (USUAL_FOR_FILE, USUAL_FOR_PROGRAM):
                unusual[f"{inside}{name}"] = stat.S_IMODE(mode)
    return unusual


def of_files(permissions: Mapping[str, int], paths: Iterable[str]) -> dict[str, int]:
    """Only those of these files, and of the folders that hold them."""
    wanted = set()
    for path in paths:
        wanted.add(path)
        wanted.update(f"{folder}/" for folder in Path(path).parents)
    return {path: permissions[path] for path in sorted(wanted) if path in permissions}


def _entries(folder: Path) -> Iterator[tuple[str, int]]:
    """Each name with its mode. Another run may be removing them, or the whole folder."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return
    try:
        # By the open folder, which spares the kernel a walk along the whole path for each file.
        for entry in os.scandir(descriptor):
            try:
                yield entry.name, entry.stat(follow_symlinks=False).st_mode
            except OSError:
                continue
    finally:
        os.close(descriptor)
