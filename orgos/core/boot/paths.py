"""Paths in what others wrote, as they must be spelled for a role that works in another folder."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from orgos.core.boot.feature import BootFeature
from orgos.core.state.snapshot import Snapshot
from orgos.files import paths
from orgos.files.errors import OrgosError

# Between backticks a path may have spaces. Anywhere else it ends at one, and before a full stop.
_IN_BACKTICKS = r"(?<=`)[^`\n/~][^`\n]{0,300}(?=`)"
_BARE = r"(?<![\w/.~@+-])[\w.][\w@+./-]{0,300}[\w/]"
_LIVE_FOLDERS = ("company", "signals")


def workdir(snap: Snapshot, name: str) -> Path:
    """The folder in which a role works. For anyone else it is the company's."""
    role = snap.team.roles.get(snap.team.find(name) or "")
    if role is None or not role.header.workdir:
        return snap.root
    return Path(os.path.normpath(snap.root / paths.expand_home(role.header.workdir)))


def is_in_worktree(snap: Snapshot, name: str) -> bool:
    """Whether the text is for a run of this role, and that works in a checkout of its own."""
    role = snap.team.roles.get(name)
    if role is None or snap.shell_environment.get("ORGOS_ROLE") != name:
        return False
    return any(snap.features.each(BootFeature, lambda feature: feature.has_worktree(snap, role)))


def for_reader(snap: Snapshot, reader: str, words: str, author: str = "") -> str:
    """The text, with each path in full that opens from its author's folder or the root, but not the reader's."""
    own = workdir(snap, reader)
    folders = list(dict.fromkeys((workdir(snap, author), snap.root, own)))
    if is_in_worktree(snap, reader):
        opens = partial(_opens_in_worktree, snap.root, own)
    elif folders == [own]:
        return words
    else:
        opens = partial(_opens_in, own)
    in_full = partial(_in_full, opens, folders)
    return re.sub(_BARE, in_full, re.sub(_IN_BACKTICKS, in_full, words))


def _in_full(opens_for_reader: Callable[[str], bool], folders: list[Path], found: re.Match[str]) -> str:
    written = found[0]
    # A plain word such as "company" is no path, although a folder has that name.
    looks_like_path = "/" in written or "." in written
    if not looks_like_path or opens_for_reader(written):
        return written
    folder = next((folder for folder in folders if _opens_in(folder, written)), None)
    return os.path.normpath(folder / written) if folder else written


def _opens_in(folder: Path, written: str) -> bool:
    return paths.exists(folder / written)


def _opens_in_worktree(root: Path, own: Path, written: str) -> bool:
    """Committed work keeps its relative path, or the role would edit it outside its worktree."""
    from orgos.files.git import git

    file = Path(os.path.normpath(own / written))
    # A worktree's copy of these is as old as the last commit, and nobody reads what is written to it.
    if not paths.exists(file) or any(file.is_relative_to(root / folder) for folder in _LIVE_FOLDERS):
        return False
    try:
        return bool(git(own, "ls-tree", "--name-only", "HEAD", "--", str(file)))
    except OrgosError:  # it lies outside the repository
        return False
