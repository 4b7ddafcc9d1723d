"""Starting a company from the example, overwriting nothing."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from orgos.core.state import settings
from orgos.files import folders, header, text, write

Template = Literal["small", "full"]

_PACKAGE = Path(__file__).parents[2]
# In a wheel the example is inside the package; in a checkout it is the repository's top level.
EXAMPLE = _PACKAGE / "example" if (_PACKAGE / "example").is_dir() else _PACKAGE.parent
# The small template is three of the example's roles, with a timetable and signal types of their own.
_SMALL = Path(__file__).with_name("small")
_SMALL_ROLES = ("cpo", "cto", "cmo")
# What the example has gathered by being run in a checkout is no part of a new company.
_HISTORY_FOLDERS = ("company/journal/", "company/briefs/", "company/sealed/", "signals/archive/")


class CopiedFiles(NamedTuple):
    written: list[str]
    kept: list[str]  # that were there already


def copy_example(root: Path, template: Template, *, name: str, zone: str) -> CopiedFiles:
    files = dict(_example_files() if template == "full" else _small_files())
    files[settings.PATH] = (
        files[settings.PATH]
        .replace("name: Example Company", f"name: {header.scalar(name)}")
        .replace("timezone: UTC", f"timezone: {zone}")
    )
    existing_roles = {role.casefold() for role in folders.stems(root, "roles", ".md", deep=True)}
    copied = CopiedFiles(written=[], kept=[])
    for path, content in files.items():
        # The same role in another department's folder would give two roles one id.
        role_exists = path.startswith("roles/") and Path(path).stem in existing_roles
        if not role_exists and write.create(root / path, content):
            copied.written.append(path)
        else:
            copied.kept.append(path)
    return copied


def _example_files() -> Iterator[tuple[str, str]]:
    """Each file's path and text."""
    for folder in ("company", "roles", "signals", "protocols"):
        for file in sorted((EXAMPLE / folder).rglob("*")):
            path = file.relative_to(EXAMPLE).as_posix()
            if file.is_file() and not path.startswith(_HISTORY_FOLDERS):
                yield path, text.read(EXAMPLE, path)


def _small_files() -> Iterator[tuple[str, str]]:
    for path, content in _example_files():
        name = Path(path).name
        if path.startswith("roles/"):
            if Path(path).stem in _SMALL_ROLES:
                yield f"roles/{name}", content
        elif path.startswith("company/goals/"):
            continue  # they belong to the full example's growth department
        elif (_SMALL / name).is_file():
            yield path, text.read(_SMALL, name)
        else:
            # It has no secretary. The spaces keep the line's comment in its column.
            yield path, re.sub(r"(?m)^triage: secretary", "triage: cpo      ", content)
