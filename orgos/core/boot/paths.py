"""Paths in what others wrote, as they must be spelled for a role that works in another folder."""

import os
import re
from functools import partial
from pathlib import Path

from orgos.core.state.snapshot import Snapshot
from orgos.files import paths

# Between backticks a path may have spaces. Anywhere else it ends at one, and before a full stop.
_IN_BACKTICKS = re.compile(r"(?<=`)[^`\n/~][^`\n]{0,300}(?=`)")
_BARE = re.compile(r"(?<![\w/.~@+-])[\w.][\w@+./-]{0,300}[\w/]")


def workdir(snap: Snapshot, name: str) -> Path:
    """The folder in which a role works. For anyone else it is the company's."""
    role = snap.team.roles.get(snap.team.find(name) or "")
    if role is None or not role.header.workdir:
        return snap.root
    return Path(os.path.normpath(snap.root / paths.expand_home(role.header.workdir)))


def for_reader(snap: Snapshot, reader: str, words: str, author: str = "") -> str:
    """The text, with each path in full that opens from its author's folder or the root, but not the reader's."""
    own = workdir(snap, reader)
    others = [folder for folder in dict.fromkeys((workdir(snap, author), snap.root)) if folder != own]
    if not others:
        return words
    in_full = partial(_in_full, own, others)
    return _BARE.sub(in_full, _IN_BACKTICKS.sub(in_full, words))


def _in_full(own: Path, others: list[Path], found: re.Match[str]) -> str:
    written = found[0]
    # A plain word such as "company" is no path, although a folder has that name.
    looks_like_path = "/" in written or "." in written
    if not looks_like_path or paths.exists(own / written):
        return written
    folder = next((folder for folder in others if paths.exists(folder / written)), None)
    return os.path.normpath(folder / written) if folder else written
