"""The skills that a role names, as text for its prompt. Every CLI can take them that way."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from orgos.files import text
from orgos.files.errors import OrgosError

# These are looked for in the company, and then in the workdir.
FOLDERS = ("skills", "company/skills", ".claude/skills", ".agents/skills")
HOME_FOLDERS = (".claude/skills", ".agents/skills", ".codex/skills", ".openclaw/skills")
ROOM = 60_000  # characters for all of a role's skills; past it, a skill is named and not quoted


class QuotedSkills(NamedTuple):
    text: str  # to add to the prompt
    warnings: list[str]  # one for each skill that could not be read


def find(name: str, root: Path, workdir: Path) -> Path | None:
    if "/" in name or name.startswith("."):
        return None  # a name, and never a path that leads elsewhere
    folders = [base / folder for base in (root, workdir) for folder in FOLDERS]
    folders += [Path.home() / folder for folder in HOME_FOLDERS]
    files = (folder / name / "SKILL.md" for folder in folders)
    return next((file for file in files if file.is_file()), None)


def not_found_message(name: str) -> str:
    return f"the skill '{name}' was not found. Put it in skills/{name}/SKILL.md, or take it out of 'skills'."


def quote(names: Sequence[str], root: Path, workdir: Path) -> QuotedSkills:
    sections = []
    warnings = []
    room = ROOM
    for name in dict.fromkeys(names):
        try:
            file, body = _read(name, root, workdir)
        except OrgosError as error:
            warnings.append(str(error))
            sections.append(f"## Skill: {name}\nThis skill is not available in this run.")
            continue
        if len(body) > room:
            body = f"It is too long to quote here. Read {file} before you use it."
        room -= len(body)
        sections.append(f"## Skill: {name}\nIts files are in {file.parent}.\n\n{body}")
    return QuotedSkills(text="".join(f"\n\n{section}" for section in sections), warnings=warnings)


def _read(name: str, root: Path, workdir: Path) -> tuple[Path, str]:
    file = find(name, root, workdir)
    if not file:
        raise OrgosError(not_found_message(name))
    return file, text.read(root, str(file)).strip()
