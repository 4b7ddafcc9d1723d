"""Paths that somebody else wrote. Unlike pathlib's methods of these names, none of these functions raises."""

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path


def expand_home(path: str | Path) -> Path:
    """The `~name` of an unknown user stays as it is."""
    return Path(os.path.expanduser(path))


def resolve(path: str | os.PathLike[str]) -> Path:
    """The absolute path, with `~` expanded and links followed. A circle of links stays as it is."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def exists(path: Path) -> bool:
    """False too where the path is too long, or closed to this user."""
    return os.path.exists(path)


def holds(folder: Path, path: str) -> bool:
    """`exists(folder / path)` in a third of the time. It is for `Feature.applies`, which is asked again and again."""
    return os.access(f"{folder}/{path}", os.F_OK)


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)


def numbered(path: str) -> Iterator[str]:
    """The names to try until one is free: `a.md`, `a-2.md`, `a-3.md`, ..."""
    yield path
    stem = path.rpartition(".")[0]
    for number in count(start=2):
        yield f"{stem}-{number}.md"
