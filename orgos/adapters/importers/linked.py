"""A linked role, whose texts and memory stay in its OpenClaw workspace and are read there at each boot."""

import re
import shlex
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from orgos.core.boot.parts import BootStep, Part
from orgos.core.state import machines
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot, command
from orgos.files import paths, text
from orgos.files.errors import OrgosError, Problem

BODY = "You are an OpenClaw agent. Your texts and your memory are in your workspace, and follow here."
_TEXTS = ("IDENTITY.md", "SOUL.md", "AGENTS.md", "TOOLS.md", "USER.md")
_BOOT_LINE = "At the start of each session, unless you were just given a boot, run `%s` and follow it."
_BOOT_TOKENS_BESIDE_TEXTS = 16_000


class RoleKeys(NamedTuple):
    linked: bool = False
    imported_from: str = ""


def header(workspace: Path, text_tokens: int) -> dict[str, object]:
    """The keys that link a role to its workspace."""
    home = Path.home().resolve()
    workdir = Path("~", workspace.relative_to(home)) if workspace.is_relative_to(home) else workspace
    return {
        "linked": True,
        "workdir": str(workdir),
        "wake": "never",  # OpenClaw decides when its agents run
        "boot_tokens": _BOOT_TOKENS_BESIDE_TEXTS + text_tokens,
    }


def boot_line(root: Path, role: str) -> str:
    """What its AGENTS.md needs, so that it boots when OpenClaw starts it."""
    return _BOOT_LINE % command("boot", role, f"--root {shlex.quote(str(root))}")


def without_boot_line(content: str) -> str:
    """A boot that held the line would ask for another boot."""
    for_any_role = re.escape(_BOOT_LINE).replace("%s", "orgos boot .*")
    return re.sub(for_any_role, "", content)


def boot_parts(snap: Snapshot, role: Role) -> Iterator[Part]:
    keys = snap.role_keys(RoleKeys)[role.id].record
    if not (keys and keys.linked):
        return
    workspace = _workspace(snap, role)
    if not workspace.is_dir():
        yield _not_read(f"your workspace {workspace} is not on this machine.")
    today = datetime.fromtimestamp(snap.now, snap.zone).date()
    yesterday = today - timedelta(days=1)
    # A daily note may have a subject after its date: 2026-04-05-pricing.md.
    daily_notes = [
        f"memory/{file.name}"
        for day in (today, yesterday)
        for file in sorted(workspace.glob(f"memory/{day}*.md"))
    ]
    for name in (*_TEXTS, "MEMORY.md", "memory/MEMORY.md", *daily_notes):
        if (workspace / name).exists():
            yield _file_part(workspace, name)


def _file_part(workspace: Path, name: str) -> Part:
    from orgos.adapters.importers import secrets  # here, so that only a linked role's boot loads it

    path = str(workspace / name)
    try:
        content = secrets.scrubbed(without_boot_line(text.read(workspace, path))).strip()
    except OrgosError as error:
        return _not_read(str(error))
    is_memory = name not in _TEXTS
    if is_memory:
        content = text.quoted(content)  # so that no line of it passes for a part of the boot
    return Part(
        step=BootStep.ROLE,
        text=f"### {name} of your workspace\n\n{content}",
        name=path,
        command=f"cat {shlex.quote(path)}",
        required=not is_memory,
    )


def _not_read(reason: str) -> Part:
    return Part(step=BootStep.ROLE, text=f"Not read: {reason}", required=True)


def problems(snap: Snapshot) -> Iterator[Problem]:
    for name, file in snap.role_keys(RoleKeys).items():
        yield from file.problems
        role = snap.team.roles[name]
        is_linked = file.record and file.record.linked
        if is_linked and machines.is_here(snap, role.header.machine) and not _workspace(snap, role).is_dir():
            message = "workdir: the linked workspace is not here. Mend the path."
            yield Problem(role.path, role.header.lines.get("workdir"), "warning", message)


def _workspace(snap: Snapshot, role: Role) -> Path:
    return snap.root / paths.expand_home(role.header.workdir)
