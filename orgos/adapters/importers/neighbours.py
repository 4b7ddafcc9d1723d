"""What else a folder holds, beside the source that was read from it."""

import os
import shlex
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice
from pathlib import Path

from orgos.adapters.importers import beads, openclaw_home, paperclip
from orgos.adapters.importers.bundle import Bundle, Item
from orgos.adapters.importers.folder import MAX_FILES, is_never_opened
from orgos.files import paths

_UNREAD = "is no part of what was read here. If it holds subagents, import it by itself."


class _Format(Enum):
    OPENCLAW = "an OpenClaw team"
    PACKAGE = "an Agent Companies package"
    SUBAGENTS = "Claude Code subagents"
    BEADS = "a Beads export"


def teams_below(top: Path) -> set[Path]:
    """The OpenClaw teams and the packages below a folder."""
    sources = _find_sources(top.resolve(), opened=set())
    return {path for path, kind in sources if kind in (_Format.OPENCLAW, _Format.PACKAGE)}


def account_for(top: Path, bundles: list[Bundle]) -> list[Item]:
    """Add to the account what no reader has mentioned. Returns those of its items that are sources themselves."""
    top = top.resolve()
    opened = _with_parents(file for bundle in bundles for file in bundle.opened)
    other_sources = dict(_find_sources(top, opened))
    source_items = [
        _skipped(top, path, f"holds {kind.value}. Run: orgos import {shlex.quote(str(path))}")
        for path, kind in other_sources.items()
    ]
    _drop_covered_items(top, bundles, other_sources)
    mentioned = _with_parents(top / item.source for bundle in bundles for item in bundle.account)
    known = opened | mentioned | _with_parents(other_sources)
    unread = [
        path for path in sorted(top.glob("*")) if path not in known and paths.resolve(path) not in known
    ]
    if bundles:
        bundles[-1].account += [_skipped(top, path, _UNREAD) for path in unread] + source_items
    return source_items


def _drop_covered_items(top: Path, bundles: list[Bundle], other_sources: Iterable[Path]) -> None:
    """One reader may call a file skipped that another has read, or that the line for its whole source covers."""
    read_exports = (file for bundle in bundles if bundle.kind == beads.KIND for file in bundle.opened)
    covered = {*other_sources, *read_exports}
    for bundle in bundles:
        bundle.account = [
            item for item in bundle.account if covered.isdisjoint(_with_parents([top / item.source]))
        ]


def _with_parents(files: Iterable[Path]) -> set[Path]:
    return {path for file in files for path in (file, *file.parents)}


def _skipped(top: Path, path: Path, reason: str) -> Item:
    if paths.is_folder(path):
        return Item(kind="folder", source=f"{path.relative_to(top)}/", outcome="skipped", reason=reason)
    return Item(kind="file", source=str(path.relative_to(top)), outcome="skipped", reason=reason)


def _find_sources(top: Path, opened: set[Path]) -> Iterator[tuple[Path, _Format]]:
    for name, subfolders, files in islice(os.walk(top), MAX_FILES):
        folder = Path(name)
        # os.walk goes on into just those that are left in its list.
        subfolders[:] = sorted(child for child in subfolders if not is_never_opened(folder / child))
        if folder != top and folder not in opened and (kind := _format_of(folder, files)):
            subfolders.clear()
            yield folder, kind
        else:
            exports = (folder / file for file in sorted(files) if file in beads.EXPORTS)
            yield from ((export, _Format.BEADS) for export in exports if export not in opened)


def _format_of(folder: Path, files: list[str]) -> _Format | None:
    try:
        if openclaw_home.is_home(folder) or openclaw_home.is_workspace(folder):
            return _Format.OPENCLAW
        if paperclip.is_package(folder):
            return _Format.PACKAGE
    except OSError:  # a folder in it is closed to this user
        return None
    holds_agents = folder.name in ("agents", "subagents") and any(file.endswith(".md") for file in files)
    if holds_agents or folder.parts[-2:] == (".claude", "agents"):
        return _Format.SUBAGENTS
    return None
