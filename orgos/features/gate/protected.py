"""The files that only the founder changes. An area is a file, a folder or a glob, relative to the root."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from orgos.features.gate.call_site import glob_base, is_glob, within
from orgos.features.gate.shell.command import UNKNOWN

FOUNDERS_AREAS = (
    "company/kernel",
    "company/context",
    "company/goals",  # an owner must not move its own target, and a `measure` runs outside the gate
    "company/sealed",
    "company/company.yaml",
    "protocols",
    "roles",
)
# orgos itself writes to these all the time, so the report after a run leaves them out.
RECORDS = ("company/journal", ".orgos")
# The hook's own settings, in whichever folder they are.
HOOK_SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".openclaw/openclaw.json",
    ".openclaw/extensions",
)


def protected_area(
    path: str, root: str, extra_areas: Sequence[str], *, recursive: bool = False
) -> str | None:
    """The protected area that a change to this absolute path, or glob, would touch."""
    real_root = os.path.realpath(root)
    # Either a link or its target may be the protected one.
    for spelling in dict.fromkeys([path, os.path.realpath(path)]):
        for setting in HOOK_SETTINGS:
            if _touches_setting(spelling, setting, recursive=recursive):
                return setting
        for area in (*FOUNDERS_AREAS, *RECORDS, *extra_areas):
            if touches(spelling, real_root, area, recursive=recursive):
                return area
    return None


def touches(path: str, root: str, area: str, *, recursive: bool = False) -> bool:
    """Whether a change to the path, or glob, reaches the area."""
    target, base = _locate(root, area)
    if is_glob(area):
        if glob_matches(target, path):
            return True
    elif within(path.casefold(), target.casefold()):  # macOS takes `Roles/` for `roles/`
        return True
    # A folder that holds the area reaches it only if the change is recursive. The root is left to the delete rule.
    if within(base, path) and not within(root, path):
        return recursive
    if not is_glob(path) or path.startswith(UNKNOWN):
        return False
    # What is left is a glob, which is tried on the files that the area has now.
    overlaps = within(base, glob_base(path)) or within(glob_base(path), base)
    if not overlaps or glob_matches(path, root):
        return False
    return any(glob_matches(path, file, or_parent=recursive) for file in files_in(root, area))


def files_in(root: str, area: str) -> Iterator[str]:
    """The files that are in an area now. Of `.orgos`, which is large and local, only the folder."""
    target, base = _locate(root, area)
    if area == ".orgos" or os.path.isfile(base):
        yield base
        return
    for folder, _, names in os.walk(base):
        for name in names:
            path = os.path.join(folder, name)
            if not is_glob(area) or glob_matches(target, path):
                yield path


def _locate(root: str, area: str) -> tuple[str, str]:
    """The area as an absolute path or glob, and the plain path that it starts from."""
    target = os.path.normpath(os.path.join(root, os.path.expanduser(area)))
    # Only the area is tested for being a glob, since the root's own name may have a `[` in it.
    base = glob_base(target) if is_glob(area) else target
    return target, base


def _touches_setting(path: str, setting: str, *, recursive: bool) -> bool:
    """Whether the path, or glob, reaches one of HOOK_SETTINGS, under any folder."""
    folder, _, name = setting.partition("/")
    _, in_folder, below = f"{path.casefold()}/".partition(f"/{folder}/")
    if not in_folder:
        return False
    if not below:  # the folder itself
        return recursive
    # The path is the pattern here, so that `.claude/*` is caught.
    return fnmatchcase(name, below.partition("/")[0])


def glob_matches(glob: str, path: str, *, or_parent: bool = True) -> bool:
    """Whether the glob names the path or, with `or_parent`, a folder that holds it."""
    names = path.casefold().split("/")
    # How many of the names the glob may have used up so far. With `**` there are several answers.
    positions = {0}
    for part in glob.casefold().split("/"):
        if part == "**":
            positions = set(range(min(positions), len(names) + 1))
        else:
            pattern = "[!.]*" if part == "*" else part  # as in a shell, a bare star skips dot-files
            positions = {at + 1 for at in positions if at < len(names) and fnmatchcase(names[at], pattern)}
        if not positions:
            return False
    return or_parent or len(names) in positions
