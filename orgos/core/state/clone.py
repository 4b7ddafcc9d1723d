"""Finding a company's root, and what is this clone's own: `.orgos/` and its name."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import tzinfo
from functools import cached_property
from pathlib import Path

from orgos.core.state.features import BaseFeature
from orgos.files import text, times, write
from orgos.files.errors import OrgosError

OWN = ".orgos"
_MARKERS = ("company/COMPANY-STATE.md", "company/company.yaml")


class Clone:
    """One copy of a company: its folder, its machine's name, and the features and clock that it runs with."""

    def __init__(
        self, root: Path, features: Sequence[BaseFeature], clock: Callable[[tzinfo], float] = times.now
    ) -> None:
        self.root = root
        self.own = root / OWN
        self.features = features
        self.clock = clock

    @cached_property
    def machine(self) -> str:
        return name(self.root)


def find_root(given: str | os.PathLike[str] | None = None) -> Path:
    """`given`, else ORGOS_ROOT, else the nearest company upward; from a linked worktree, the main one's."""
    if given := given or os.environ.get("ORGOS_ROOT"):
        root = Path(given).expanduser().resolve()
        if not (root / "company").is_dir():
            raise OrgosError(
                f"{root} is not a company: it has no {_MARKERS[0]}. Start one with: orgos init DIR"
            )
        return _in_main_worktree(root)
    here = Path.cwd()
    for folder in (here, *here.parents):
        if _is_company(folder):
            return _in_main_worktree(folder)
    raise OrgosError(
        f"no company here: neither this folder nor one above it has {_MARKERS[0]}. "
        "Pass --root DIR, or start one with: orgos init DIR"
    )


def prepare(root: Path) -> None:
    if not (root / OWN / ".gitignore").exists():
        write.create(root / OWN / ".gitignore", "*\n")


def name(root: Path) -> str:
    """ORGOS_MACHINE, else a name tied to the folder's inode, so that a copy gets another."""
    if given := os.environ.get("ORGOS_MACHINE"):
        return check_name(given, "ORGOS_MACHINE: ")
    inode, host = str(root.stat().st_ino), os.uname().nodename
    if stored := _stored(root / OWN / "machine", inode) or _stored(_spare(root), inode):
        return stored
    # Derived, not random, so that deleting .orgos/ does not rename the clone.
    fresh = (
        f"{text.slug(host.partition('.')[0], 20) or 'machine'}-{text.digest(f'{host} {root} {inode}')[:4]}"
    )
    with suppress(OrgosError):
        write.replace(root / OWN / "machine", f"{fresh} {inode}\n")
    return fresh


def check_name(given: str, source: str = "") -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", given):
        raise OrgosError(f"{source}'{given}' cannot name a folder. Use letters, digits and dashes.")
    return given


def set_name(root: Path, given: str) -> None:
    write.replace(root / OWN / "machine", f"{given} {root.stat().st_ino}\n")
    keep_name(root)


def keep_name(root: Path) -> None:
    """Copy the name into git's own folder, where it outlives `.orgos/` and reaches no other clone."""
    inode, spare = str(root.stat().st_ino), _spare(root)
    if spare and (given := _stored(root / OWN / "machine", inode)) and given != _stored(spare, inode):
        write.replace(spare, f"{given} {inode}\n")


def _stored(file: Path | None, inode: str) -> str:
    with suppress(OrgosError):
        stored = text.read(file.parent, file.name).split() if file else []
        if len(stored) == 2 and stored[1] == inode and re.fullmatch(r"\w[\w.-]*", stored[0]):
            return stored[0]
    return ""


def _spare(root: Path) -> Path | None:
    """One for each company, as a repository may hold several."""
    with suppress(OrgosError):
        if top := _top(root):
            folder = top / ".git" if (top / ".git").is_dir() else _linked(top)
            return folder / f"orgos-machine-{root.stat().st_ino}"
    return None


def _top(root: Path) -> Path | None:
    return next((folder for folder in (root, *root.parents) if os.path.exists(folder / ".git")), None)


def _linked(top: Path) -> Path:
    return top / text.read(top, ".git").removeprefix("gitdir:").strip()


def _is_company(folder: Path) -> bool:
    return any(os.path.exists(folder / marker) for marker in _MARKERS)


def _in_main_worktree(root: Path) -> Path:
    top = _top(root)
    if top and (top / ".git").is_file():
        with suppress(OrgosError):  # a submodule has no commondir
            linked = _linked(top)
            common = (linked / text.read(linked, "commondir").strip()).resolve()
            if common.name == ".git" and _is_company(main := common.parent / root.relative_to(top)):
                return main
    return root
