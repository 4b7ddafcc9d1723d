"""Finding a company's root, and what is this clone's own: `.orgos/` and its name."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import tzinfo
from functools import cached_property
from pathlib import Path

from orgos.core.state.features import LoadFeatures
from orgos.files import paths, text, times, write
from orgos.files.errors import OrgosError

OWN = ".orgos"
_NAME_FILE = f"{OWN}/machine"
_MARKERS = ("company/COMPANY-STATE.md", "company/company.yaml")


class Clone:
    """One copy of a company: its folder, its machine's name, and the features and clock that it runs with."""

    def __init__(
        self, root: Path, load_features: LoadFeatures, clock: Callable[[tzinfo], float] = times.now
    ) -> None:
        self.root = root
        self.own = root / OWN
        self.load_features = load_features
        self.clock = clock

    @cached_property
    def machine(self) -> str:
        return name(self.root)


def find_root(named: str | os.PathLike[str] | None = None) -> Path:
    """`named`, else ORGOS_ROOT, else the nearest company upward; from a linked worktree, the main one's."""
    if named := named or os.environ.get("ORGOS_ROOT"):
        root = paths.resolve(named)
        if not (root / "company").is_dir():
            raise OrgosError(
                f"{root} is not a company: it has no {_MARKERS[0]}. Start one with: orgos init DIR"
            )
        return _in_main_worktree(root)
    try:
        here = Path.cwd()
    except FileNotFoundError:
        raise OrgosError(
            "the current folder has been deleted. Change to the company's folder, or pass --root DIR."
        ) from None
    for folder in (here, *here.parents):
        if _is_company(folder):
            return _in_main_worktree(folder)
    raise OrgosError(
        f"no company here: neither this folder nor one above it has {_MARKERS[0]}. "
        "Pass --root DIR, or start one with: orgos init DIR"
    )


def prepare(root: Path) -> None:
    """Make `.orgos/`, which ignores itself in git."""
    if not (root / OWN / ".gitignore").exists():
        if not root.exists():  # a process that lives long must not make a new company at the old path
            raise gone(root)
        write.create(root / OWN / ".gitignore", "*\n")


def gone(root: Path) -> OrgosError:
    """The error to raise where the root has vanished under a process that is running."""
    return OrgosError(
        f"the company's folder {root} was moved, replaced or deleted, so orgos stops. "
        "Start it again where the company is now, and mend the path in its service or crontab."
    )


def name(root: Path) -> str:
    """This clone's machine: ORGOS_MACHINE, else a name tied to the folder's inode, so a copy gets another."""
    if chosen := os.environ.get("ORGOS_MACHINE"):
        return check_name(chosen, "ORGOS_MACHINE: ")
    if stored := _read_name(root, root / _NAME_FILE) or _read_name(root, _spare_name_file(root)):
        return stored
    # Derived, not random, so that deleting .orgos/ does not rename the clone.
    host = os.uname().nodename
    short_host = text.slug(host.partition(".")[0], limit=20) or "machine"
    suffix = text.digest(f"{host} {root} {_inode(root)}")[:4]
    derived = f"{short_host}-{suffix}"
    with suppress(OrgosError):  # the folder may be read-only
        _write_name(root, root / _NAME_FILE, derived)
    return derived


def check_name(chosen: str, source: str = "") -> str:
    """`source` opens the error, and says where the name came from."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", chosen):
        raise OrgosError(f"{source}'{chosen}' cannot name a folder. Use letters, digits and dashes.")
    return chosen


def set_name(root: Path, chosen: str) -> None:
    _write_name(root, root / _NAME_FILE, chosen)
    keep_name(root)


def keep_name(root: Path) -> None:
    """Copy the name into git's own folder, where it outlives `.orgos/` and reaches no other clone."""
    spare = _spare_name_file(root)
    current = _read_name(root, root / _NAME_FILE)
    if spare and current and current != _read_name(root, spare):
        _write_name(root, spare, current)


def _write_name(root: Path, file: Path, machine: str) -> None:
    write.replace(file, f"{machine} {_inode(root)}\n")


def _read_name(root: Path, file: Path | None) -> str:
    """Empty unless the file was written for this very folder, and not copied with it."""
    with suppress(OrgosError):
        words = text.read(file.parent, file.name).split() if file else []
        # The file has the name, and then the inode of the folder that it was written for.
        if words[1:] == [_inode(root)] and re.fullmatch(r"\w[\w.-]*", words[0]):
            return words[0]
    return ""


def _inode(root: Path) -> str:
    return str(root.stat().st_ino)


def _spare_name_file(root: Path) -> Path | None:
    """Where `keep_name` puts its copy, if there is a repository. One for each company, as that may hold several."""
    with suppress(OrgosError):
        if top := _worktree_top(root):
            git_folder = top / ".git" if (top / ".git").is_dir() else _linked_git_folder(top)
            return git_folder / f"orgos-machine-{_inode(root)}"
    return None


def _worktree_top(root: Path) -> Path | None:
    return next((folder for folder in (root, *root.parents) if paths.exists(folder / ".git")), None)


def _linked_git_folder(top: Path) -> Path:
    """In a linked worktree or a submodule, `.git` is a file that names the real folder."""
    return top / text.read(top, ".git").removeprefix("gitdir:").strip()


def _is_company(folder: Path) -> bool:
    return any(paths.exists(folder / marker) for marker in _MARKERS)


def _in_main_worktree(root: Path) -> Path:
    """An agent in a worktree of its own must still reach the one journal and the one lock."""
    top = _worktree_top(root)
    if top and (top / ".git").is_file():
        with suppress(OrgosError):  # a submodule has no commondir
            linked = _linked_git_folder(top)
            common = (linked / text.read(linked, "commondir").strip()).resolve()
            main = common.parent / root.relative_to(top)
            if common.name == ".git" and _is_company(main):
                return main
    return root
