"""A linked role, whose texts and memory stay in its OpenClaw workspace and are read there at each boot."""

import os
import re
import shlex
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from orgos.core.boot.parts import BootStep, Part
from orgos.core.schedule.runs import Run
from orgos.core.state import machines
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot, command
from orgos.files import text
from orgos.files.errors import OrgosError, Problem

BODY = "You are an OpenClaw agent. Your texts and your memory are in your workspace, and follow here."
_TEXTS = ("IDENTITY.md", "SOUL.md", "AGENTS.md", "TOOLS.md", "USER.md")
_LINE = "At the start of each session, unless you were just given a boot, run `%s` and follow it."


class Keys(NamedTuple):
    linked: bool = False
    imported_from: str = ""


def fields(workspace: Path, tokens: int) -> dict[str, Any]:
    """With `wake: never`, since OpenClaw decides when its agents run."""
    home = Path.home().resolve()
    workdir = Path("~", workspace.relative_to(home)) if workspace.is_relative_to(home) else workspace
    return {"linked": True, "workdir": str(workdir), "wake": "never", "boot_tokens": 16_000 + tokens}


def line(root: Path, role: str) -> str:
    """What its AGENTS.md needs."""
    return _LINE % command("boot", role, f"--root {shlex.quote(str(root))}")


def without_line(content: str) -> str:
    return re.sub(re.escape(_LINE).replace("%s", "orgos boot .*"), "", content)


def for_boot(snap: Snapshot, role: Role, run: Run | None) -> Iterator[Part]:
    keys = snap.role_keys(Keys)[role.id].record
    if not (keys and keys.linked):
        return
    from orgos.adapters.importers import secrets

    folder, today = _workspace(snap, role), datetime.fromtimestamp(snap.now, snap.zone).date()
    if not folder.is_dir():
        yield Part(BootStep.ROLE, f"Not read: your workspace {folder} is not on this machine.", required=True)
    for name in (*_TEXTS, "MEMORY.md", f"memory/{today}.md", f"memory/{today - timedelta(days=1)}.md"):
        if (file := folder / name).exists():
            try:
                content = secrets.scrubbed(without_line(text.read(folder, str(file)))).strip()
            except OrgosError as error:
                yield Part(BootStep.ROLE, f"Not read: {error}", required=True)
                continue
            shown = f"### {name} of your workspace\n\n{content if name in _TEXTS else text.quoted(content)}"
            yield Part(
                BootStep.ROLE, shown, str(file), f"cat {shlex.quote(str(file))}", required=name in _TEXTS
            )


def problems(snap: Snapshot) -> Iterator[Problem]:
    for name, file in snap.role_keys(Keys).items():
        yield from file.problems
        role = snap.team.roles[name]
        linked = file.record and file.record.linked and machines.is_here(snap, role.header.machine)
        if linked and not _workspace(snap, role).is_dir():
            message = "workdir: the linked workspace is not here. Mend the path."
            yield Problem(role.path, role.header.lines.get("workdir"), "warning", message)


def _workspace(snap: Snapshot, role: Role) -> Path:
    return snap.root / os.path.expanduser(role.header.workdir)
