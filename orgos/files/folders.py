"""What counts as a user's file. Whatever reads a folder of the company asks here.

Editors, file managers and services such as Dropbox leave files of their own beside people's. Litter is passed over.
A conflicted copy holds somebody's work, so `orgos check` names it, but it is never a second signal, task or role.
"""

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path

# The patterns are compiled only when a name calls for them, which most companies' names never do.
_LITTER = r"""(?xi)
    ^\.\# | ^\#.*\#$ | ~$                                 # Emacs
    | \.sw[a-p]$ | ^4913$                                 # Vim, which tests a folder with that number
    | ^~\$ | ^\.~lock\. | ___jb_                          # Word, LibreOffice, JetBrains
    | \.(bak|orig|rej|tmp|crswap|crdownload|!sync)$       # backups, and files on their way
    | ^(\.DS_Store|\._.*|Icon\r)$                         # macOS
    | ^(thumbs\.db|desktop\.ini|@eaDir)$ | :Zone\.Identifier$    # Windows, Synology
"""
# What a program adds to a name when it keeps a second version of the file.
_COPY_MARK = r"""(?x)
    \ ?\( [^()]* (?i:                                     # Dropbox in several languages, Nextcloud, Obsidian
        conflicted\ copy | in\ konflikt\ stehende\ kopie | copie\ en\ conflit | copia\ en\ conflicto
        | copia\ in\ conflitto | cópia\ em\ conflito | 冲突副本 | 競合コピー
    ) [^()]* (\(\d+\))? \)
    | \ \( (?i: (case|selective\ sync|unicode\ encoding|white\ ?space)\ conflict ) (\ \d+)? \)    # Dropbox
    | \ ?[(\[] conflicted (\ \d+)? [)\]] | \ ?\[Conflict (\ \d+)? \]    # pCloud, Google Drive
    | \ \( (SFConflict\  | conflict\ (\#\d+_)?on[ _]\d{4}) [^()]* \)    # Seafile, Unison
    | [._] (sync-)? conflict-\d{8}-\d{6} (-[A-Z0-9]{7})?                # Syncthing, ownCloud
    | _[^_]+ _[A-Z][a-z]{2}-\d\d-\d{6}-\d{4} _\w*Conflict               # Synology
    | -(DESKTOP|LAPTOP)-[A-Z0-9]{7,8} (?=\.|$)                          # OneDrive, with Windows' own name
    | _(BACKUP|BASE|LOCAL|REMOTE)_\d+ (?=\.|$)                          # git mergetool
"""
# Each `_COPY_MARK` has a "(", the word "conflict", or one of these. "TOP-" is in DESKTOP- and LAPTOP-.
_SIGNS_OF_COPY = ("_", "[", "TOP-")
_SIMPLE_NAME = re.compile(r"[a-z0-9-]+\.md")  # as most are, and it is told in a third of the time
_HIDDEN = (".", "#")


def is_litter(name: str) -> bool:
    """Whether a program left this file for itself, with nobody's work in it."""
    return re.search(_LITTER, name) is not None


def original_of(name: str) -> str:
    """The name of the file of which this is a conflicted copy, or "" if it is none."""
    if _is_plainly_users(name):
        return ""
    original = re.sub(_COPY_MARK, "", name)
    return "" if original == name else original


def is_users(name: str) -> bool:
    """Whether a file or folder of this name is somebody's own: not hidden, not litter and not a copy."""
    if _SIMPLE_NAME.fullmatch(name):
        return True
    if name.startswith(_HIDDEN):
        return False
    return _is_plainly_users(name) or not (is_litter(name) or original_of(name))


def is_readme(name: str) -> bool:
    """A README explains its folder, and is no item of it."""
    return name[0] in "Rr" and name.partition(".")[0].lower() == "readme"  # the first test is only for speed


def listing(
    root: Path, folder: str, *, deep: bool, skip: str = "", known: Container[str] = ()
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The user's files in a folder with their paths, without READMEs and the entry named `skip`.

    Use each entry before asking for the next, since it can be stat-ed only while its folder is open.
    The `known` paths were listed before, so their names need no second look.
    """
    for entry in _entries(root / folder):
        name = entry.name
        path = f"{folder}/{name}"
        if path in known or (name != skip and is_users(name) and not is_readme(name)):
            if deep and entry.is_dir(follow_symlinks=False):
                yield from listing(root, path, deep=True, known=known)
            else:
                yield path, entry


def stems(root: Path, folder: str, suffix: str, *, deep: bool = False) -> list[str]:
    """The names of the user's files that end in `suffix`, without it, in order."""
    names = (entry.name for _, entry in listing(root, folder, deep=deep))
    return sorted(name.removesuffix(suffix) for name in names if name.endswith(suffix))


def journal_machines(root: Path, folder: str) -> list[str]:
    """The machines that have a folder in the journal's."""
    entries = _entries(root / folder)
    return [entry.name for entry in entries if not entry.name.startswith(_HIDDEN) and entry.is_dir()]


def journal_files(root: Path, folder: str) -> list[str]:
    """The path of each machine's months. A conflicted copy is among them: it may have events that no other has."""
    return sorted(
        f"{folder}/{machine}/{entry.name}"
        for machine in journal_machines(root, folder)
        for entry in _entries(root / folder / machine)
        if entry.name.endswith(".jsonl") and not entry.name.startswith((*_HIDDEN, "~")) and not entry.is_dir()
    )


def strays(root: Path, folder: str, *, skip: str) -> Iterator[str]:
    """The paths of all that is not the user's, at any depth, but for what lies in folders named `skip`."""
    for entry in _entries(root / folder):
        if not is_users(entry.name):
            yield f"{folder}/{entry.name}"
        elif entry.is_dir(follow_symlinks=False) and entry.name != skip:
            try:
                yield from strays(root, f"{folder}/{entry.name}", skip=skip)
            except OSError:
                continue  # a folder that is closed to us is named by whatever needs to read it


def _is_plainly_users(name: str) -> bool:
    """Whether neither `_LITTER` nor `_COPY_MARK` can match. Nearly every name passes, and is spared the patterns."""
    if name.islower():
        is_usual = name.endswith((".md", ".yaml", ".jsonl")) or "." not in name
    else:  # such as MISSION.md
        is_usual = name.endswith(".md") and not any(sign in name for sign in _SIGNS_OF_COPY)
    if not is_usual or name[0] == "~" or name[-1] == "~":
        return False
    return "___" not in name and "(" not in name and "conflict" not in name


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    """A missing folder has none. Listed by its descriptor, each entry is stat-ed without a walk from the root."""
    try:
        opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError):
        return
    try:
        with os.scandir(opened) as entries:
            yield from entries
    finally:
        os.close(opened)
