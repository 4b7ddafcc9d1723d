"""Starting a company from the example, overwriting nothing."""

import re
from collections.abc import Iterator
from pathlib import Path

from orgos.core.state import settings
from orgos.files import header, text, write

_PACKAGE = Path(__file__).parents[2]
# In a wheel the example is inside the package; in a checkout it is the repository's top level.
EXAMPLE = _PACKAGE / "example" if (_PACKAGE / "example").is_dir() else _PACKAGE.parent
_SMALL = Path(__file__).with_name("small")
_SMALL_ROLES = ("cpo", "cto", "cmo")
_RECORDS = ("company/journal/", "company/briefs/", "company/sealed/", "signals/archive/")


def create(root: Path, template: str, name: str, zone: str) -> tuple[list[str], list[str]]:
    """The paths that were written, and those that were there already."""
    written: list[str] = []
    kept: list[str] = []
    taken = {role.stem.casefold() for role in (root / "roles").rglob("*.md")}
    for path, content in _files(template):
        if path == settings.PATH:
            content = content.replace("name: Example Company", f"name: {header.scalar(name)}")
            content = content.replace("timezone: UTC", f"timezone: {zone}")
        twin = path.startswith("roles/") and Path(path).stem in taken
        (written if not twin and write.create(root / path, content) else kept).append(path)
    return written, kept


def _files(template: str) -> Iterator[tuple[str, str]]:
    for folder in ("company", "roles", "signals", "protocols"):
        for file in sorted((EXAMPLE / folder).rglob("*")):
            path = file.relative_to(EXAMPLE).as_posix()
            if file.is_file() and not path.startswith(_RECORDS):
                yield from [(path, text.read(EXAMPLE, path))] if template == "full" else _small(path)


def _small(path: str) -> Iterator[tuple[str, str]]:
    """Three of the example's roles, with a timetable and signal types of their own."""
    name, content = Path(path).name, text.read(EXAMPLE, path)
    if path.startswith("roles/"):
        yield from [(f"roles/{name}", content)] if Path(path).stem in _SMALL_ROLES else []
    elif (_SMALL / name).is_file():
        yield path, text.read(_SMALL, name)
    else:
        yield path, re.sub(r"(?m)^triage: secretary", "triage: cpo      ", content)
