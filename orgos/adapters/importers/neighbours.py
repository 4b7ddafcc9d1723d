"""What else a folder holds, beside the source that was read from it."""

import os
import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from orgos.adapters.importers import beads, openclaw, paperclip
from orgos.adapters.importers.bundle import Bundle, Item
from orgos.adapters.importers.folder import LIMIT, is_closed

_SUBAGENTS, _EXPORT = "Claude Code subagents", "a Beads export"


def teams(top: Path) -> set[Path]:
    """The OpenClaw teams and the packages below a folder."""
    return {path for path, what in _sources(top.resolve(), set()) if what not in (_SUBAGENTS, _EXPORT)}


def account(top: Path, bundles: list[Bundle]) -> list[Item]:
    """Adds what no reader has mentioned to the account, and gives the sources among it."""
    top = top.resolve()
    opened = {place for bundle in bundles for file in bundle.opened for place in (file, *file.parents)}
    others = dict(_sources(top, opened))
    items = [
        _skipped(top, path, f"holds {what}. Run: orgos import {shlex.quote(str(path))}")
        for path, what in others.items()
    ]
    told = {*others, *(file for bundle in bundles if bundle.kind == beads.KIND for file in bundle.opened)}
    for bundle in bundles:
        bundle.account = [item for item in bundle.account if told.isdisjoint(_lineage(top, item.source))]
    named = {place for bundle in bundles for item in bundle.account for place in _lineage(top, item.source)}
    known = opened | named | {place for path in others for place in (path, *path.parents)}
    rest = [path for path in sorted(top.glob("*")) if path not in known and path.resolve() not in known]
    if bundles:
        reason = "is no part of what was read here. If it holds subagents, import it by itself."
        bundles[-1].account += [*(_skipped(top, path, reason) for path in rest), *items]
    return items


def _lineage(top: Path, source: str) -> tuple[Path, ...]:
    return top / source, *(top / source).parents


def _skipped(top: Path, path: Path, reason: str) -> Item:
    kind, slash = ("folder", "/") if os.path.isdir(path) else ("file", "")
    return Item(kind, f"{path.relative_to(top)}{slash}", "skipped", reason=reason)


def _sources(top: Path, opened: set[Path]) -> Iterator[tuple[Path, str]]:
    for name, folders, files in islice(os.walk(top), LIMIT):
        here = Path(name)
        folders[:] = sorted(folder for folder in folders if not is_closed(here / folder))
        if here != top and here not in opened and (what := _format(here, files)):
            folders.clear()
            yield here, what
        else:
            exports = (here / file for file in sorted(files) if file in beads.EXPORTS)
            yield from ((file, _EXPORT) for file in exports if file not in opened)


def _format(folder: Path, files: list[str]) -> str:
    try:
        if openclaw.is_home(folder) or openclaw.is_workspace(folder):
            return "an OpenClaw team"
        if paperclip.is_package(folder):
            return "an Agent Companies package"
    except OSError:  # a folder in it is closed to this user
        return ""
    agents = folder.name in ("agents", "subagents") and any(file.endswith(".md") for file in files)
    return _SUBAGENTS if agents or folder.parts[-2:] == (".claude", "agents") else ""
