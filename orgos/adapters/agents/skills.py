"""The skills that a role names, as text for its prompt. Every CLI can take them that way."""

from collections.abc import Sequence
from pathlib import Path

from orgos.files import text
from orgos.files.errors import OrgosError

SHELVES = ("skills", "company/skills", ".claude/skills", ".agents/skills")
HOME_SHELVES = (".claude/skills", ".agents/skills", ".codex/skills", ".openclaw/skills")
ROOM = 60_000  # characters for all of a role's skills; past it, a skill is named and not quoted


def find(name: str, root: Path, workdir: Path) -> Path | None:
    if "/" in name or name.startswith("."):
        return None
    shelves = [base / shelf for base in (root, workdir) for shelf in SHELVES]
    files = (shelf / name / "SKILL.md" for shelf in (*shelves, *(Path.home() / it for it in HOME_SHELVES)))
    return next((file for file in files if file.is_file()), None)


def missing(name: str) -> str:
    return f"the skill '{name}' was not found. Put it in skills/{name}/SKILL.md, or take it out of 'skills'."


def attach(names: Sequence[str], root: Path, workdir: Path) -> tuple[str, list[str]]:
    """The text to add to the prompt, and a warning for each skill that could not be read."""
    parts, warnings, room = [], [], ROOM
    for name in dict.fromkeys(names):
        try:
            if not (file := find(name, root, workdir)):
                raise OrgosError(missing(name))
            body = text.read(root, str(file)).strip()
        except OrgosError as error:
            warnings.append(str(error))
            parts.append(f"## Skill: {name}\nThis skill is not available in this run.")
            continue
        if len(body) > room:
            body = f"It is too long to quote here. Read {file} before you use it."
        room -= len(body)
        parts.append(f"## Skill: {name}\nIts files are in {file.parent}.\n\n{body}")
    return "".join(f"\n\n{part}" for part in parts), warnings
