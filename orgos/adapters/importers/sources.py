"""Telling which format a path holds."""

import os
from pathlib import Path

from orgos.adapters.importers import beads, neighbours, openclaw, openclaw_jobs, paperclip, subagents
from orgos.adapters.importers.bundle import Bundle
from orgos.files import text
from orgos.files.errors import OrgosError

_KNOWN = (
    "Name an Agent Companies package, a folder of Claude Code subagents, an OpenClaw home or workspace, "
    "or a Beads export (bd export -o FILE)."
)


def read(given: Path, *, link: bool = False) -> list[Bundle]:
    path = Path(os.path.abspath(os.path.expanduser(given)))
    if not os.path.exists(path):
        raise OrgosError(f"does not exist. {_KNOWN}", str(given))
    if path.name in ("COMPANY.md", ".paperclip.yaml", *openclaw.SETTINGS):
        path = path.parent
    found = _folder(path, link) if path.is_dir() else _file(path)
    others = neighbours.account(path, found) if path.is_dir() else []
    if not any(b.roles or b.tasks or b.jobs or b.skills or b.kind == openclaw.KIND for b in found):
        items = others or [item for b in found for item in b.account if item.reason][:3]
        skipped = [f"\n  {item.source}: {item.reason}" for item in items]
        raise OrgosError(
            f"holds nothing to import{' by itself' if others else ''}. {_KNOWN}{''.join(skipped)}", str(given)
        )
    if link and any(bundle.kind != openclaw.KIND for bundle in found):
        raise OrgosError("only an OpenClaw team can be linked. Import this one without --link.", str(given))
    return found


def _file(path: Path) -> list[Bundle]:
    if path.suffix.lower() in text.MARKDOWN:
        return [subagents.read(path)]
    issues = beads.read(path)
    return [issues if issues.tasks or path.suffix.lower() != ".json" else openclaw_jobs.read_listing(path)]


def _folder(path: Path, link: bool) -> list[Bundle]:
    if openclaw.is_home(path):
        return [openclaw.read_home(path, link)]
    if paperclip.is_package(path):
        return [paperclip.read(path)]
    if openclaw.is_workspace(path):
        return [openclaw.read_workspace(path, link)]
    if packages := sorted(file.parent for file in path.glob("*/COMPANY.md")):
        others = [
            child for child in sorted(path.iterdir()) if child not in packages and paperclip.is_package(child)
        ]
        return [paperclip.read(package) for package in (*packages, *others)]
    if openclaw.is_home(path / ".openclaw"):
        return [openclaw.read_home(path / ".openclaw", link)]
    return _project(path)


def _project(path: Path) -> list[Bundle]:
    """A project may have both subagents and issues. Its other Markdown is not a team."""
    found = [beads.read(path / name) for name in beads.EXPORTS if (path / name).is_file()][:1]
    collection = any(
        (path / name).is_dir() for name in ("agents", "subagents", "categories", ".claude-plugin")
    )
    if (path / ".claude/agents").is_dir() and not collection:
        return [subagents.read(path / ".claude"), *found]
    other = (
        found
        or path.name == ".beads"
        or any((path / name).is_dir() for name in (".beads", "company/context"))
    )
    return found if other and not collection else [subagents.read(path, neighbours.teams(path)), *found]
