"""The files that only the founder changes."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from orgos.features.gate.place import fixed_part, is_glob, within
from orgos.features.gate.shell.command import UNKNOWN

COMPANY = (
    "company/kernel",
    "company/context",
    "company/sealed",
    "company/company.yaml",
    "protocols",
    "roles",
)
# orgos itself writes to these all the time, so the report after a run leaves them out.
RECORDS = ("company/journal", ".orgos")
# The hook's own settings, in whichever folder they are.
SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".openclaw/openclaw.json",
    ".openclaw/extensions",
)


def protected(path: str, root: str, extra: Sequence[str], *, recursive: bool = False) -> str | None:
    """The protected area that a change to this absolute path, or glob, would touch."""
    for spelling in dict.fromkeys([path, os.path.realpath(path)]):
        folded = spelling.casefold()  # macOS takes `Roles/` for `roles/`
        for setting in SETTINGS:
            folder, _, name = setting.partition("/")
            inside = (folded + "/").partition(f"/{folder}/")
            if inside[1] and (
                fnmatchcase(name, inside[2].partition("/")[0]) or (recursive and not inside[2])
            ):
                return setting
        for area in (*COMPANY, *RECORDS, *extra):
            if touches(spelling, os.path.realpath(root), area, recursive=recursive):
                return area
    return None


def touches(path: str, root: str, area: str, *, recursive: bool = False) -> bool:
    """Whether a change to the path, or glob, reaches `area`: a file, folder or glob under the root."""
    target = os.path.normpath(os.path.join(root, os.path.expanduser(area)))
    if matches(path, target) if is_glob(area) else within(path.casefold(), target.casefold()):
        return True
    start = fixed_part(target) if is_glob(area) else target
    if within(start, path) and not within(root, path):  # the root itself is a matter for the delete rule
        return recursive
    if is_glob(path) and not path.startswith(UNKNOWN):
        base = fixed_part(path)
        if within(start, base) or within(base, start):
            return not matches(root, path) and any(
                matches(file, path, below=recursive) for file in files(root, area)
            )
    return False


def files(root: str, area: str) -> Iterator[str]:
    """The files that are in an area now. Of `.orgos`, which is large and local, only the folder."""
    target = os.path.normpath(os.path.join(root, os.path.expanduser(area)))
    start = fixed_part(target) if is_glob(area) else target
    if area == ".orgos" or os.path.isfile(start):
        yield start
        return
    for folder, _, names in os.walk(start):
        paths = (os.path.join(folder, name) for name in names)
        yield from (path for path in paths if not is_glob(area) or matches(path, target))


def matches(path: str, glob: str, *, below: bool = True) -> bool:
    """Whether the glob names the path or, with `below`, a folder that holds it."""
    names, states = path.casefold().split("/"), {0}
    for part in glob.casefold().split("/"):
        if part == "**":
            states = set(range(min(states), len(names) + 1))
        else:
            part = "[!.]*" if part == "*" else part  # as in a shell, a bare star skips dot-files
            states = {at + 1 for at in states if at < len(names) and fnmatchcase(names[at], part)}
        if not states:
            return False
    return below or len(names) in states
