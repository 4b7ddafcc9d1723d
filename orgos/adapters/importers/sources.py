"""Telling which format a path holds, and reading it."""

import os
from pathlib import Path

from orgos.adapters.importers import (
    beads,
    neighbours,
    openclaw,
    openclaw_home,
    openclaw_jobs,
    paperclip,
    subagents,
)
from orgos.adapters.importers.bundle import Bundle, Item
from orgos.files import paths, text
from orgos.files.errors import OrgosError

_FORMATS = (
    "Name an Agent Companies package, a folder of Claude Code subagents, an OpenClaw home or workspace, "
    "or a Beads export (bd export -o FILE)."
)
# Whoever names one of these files means the folder that it describes.
_TOP_FILES = (*paperclip.TOP_FILES, *openclaw_home.SETTINGS_FILES)
_COLLECTION_FOLDERS = ("agents", "subagents", "categories", ".claude-plugin")
_REASONS_SHOWN = 3


def read(typed_path: Path, *, link: bool = False) -> list[Bundle]:
    path = Path(os.path.abspath(paths.expand_home(typed_path)))
    if not paths.exists(path):
        raise OrgosError(f"does not exist. {_FORMATS}", str(typed_path))
    if path.name in _TOP_FILES:
        path = path.parent
    if path.is_dir():
        bundles = _read_folder(path, link=link)
        other_sources = neighbours.account_for(path, bundles)
    else:
        bundles = [_read_file(path)]
        other_sources = []
    if not any(map(_has_content, bundles)):
        raise OrgosError(_why_nothing_is_imported(bundles, other_sources), str(typed_path))
    if link and any(bundle.kind != openclaw.KIND for bundle in bundles):
        message = "only an OpenClaw team can be linked. Import this one without --link."
        raise OrgosError(message, str(typed_path))
    return bundles


def _has_content(bundle: Bundle) -> bool:
    # An OpenClaw home is known by its settings, and its account says why each agent was skipped.
    return any((bundle.roles, bundle.tasks, bundle.jobs, bundle.skills)) or bundle.kind == openclaw.KIND


def _why_nothing_is_imported(bundles: list[Bundle], other_sources: list[Item]) -> str:
    opening = "holds nothing to import by itself" if other_sources else "holds nothing to import"
    skipped = [item for bundle in bundles for item in bundle.account if item.reason]
    shown = other_sources or skipped[:_REASONS_SHOWN]
    reasons = "".join(f"\n  {item.source}: {item.reason}" for item in shown)
    return f"{opening}. {_FORMATS}{reasons}"


def _read_file(path: Path) -> Bundle:
    suffix = path.suffix.lower()
    if suffix in text.MARKDOWN:
        return subagents.read_file(path)
    issues = beads.read(path)
    if suffix == ".json" and not issues.tasks:
        return openclaw_jobs.read_listing(path)
    return issues


def _read_folder(path: Path, *, link: bool) -> list[Bundle]:
    if openclaw_home.is_home(path):
        return [openclaw.read_home(path, link=link)]
    if paperclip.is_package(path):
        return [paperclip.read(path)]
    if openclaw_home.is_workspace(path):
        return [openclaw.read_workspace(path, link=link)]
    if packages := _packages_in(path):
        return [paperclip.read(package) for package in packages]
    if openclaw_home.is_home(path / ".openclaw"):
        return [openclaw.read_home(path / ".openclaw", link=link)]
    return _read_project(path)


def _packages_in(path: Path) -> list[Path]:
    """The packages of a catalogue, which is a folder in which at least one has a COMPANY.md."""
    companies = sorted(file.parent for file in path.glob("*/COMPANY.md"))
    if not companies:
        return []
    others = [
        child for child in sorted(path.iterdir()) if child not in companies and paperclip.is_package(child)
    ]
    return companies + others


def _read_project(path: Path) -> list[Bundle]:
    """A project may have both subagents and issues. Its other Markdown is not a team."""
    exports = [path / name for name in beads.EXPORTS if (path / name).is_file()]
    issues = [beads.read(export) for export in exports[:1]]
    # A collection of subagents is read whole. So is a folder that shows no sign of being anything else.
    if not _has_folder(path, *_COLLECTION_FOLDERS):
        if _has_folder(path, ".claude/agents"):
            return [subagents.read_folder(path / ".claude"), *issues]
        if issues or path.name == ".beads" or _has_folder(path, ".beads", "company/context"):
            return issues
    return [subagents.read_folder(path, without=neighbours.teams_below(path)), *issues]


def _has_folder(path: Path, *names: str) -> bool:
    return any((path / name).is_dir() for name in names)
