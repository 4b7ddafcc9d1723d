"""Claude Code's subagents: one file, an `agents` folder, a project's `.claude`, or a whole collection."""

import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from orgos.adapters.importers import SHELF, tools
from orgos.adapters.importers.bundle import Bundle, File, Role, identifier, list_of, names_of, text_of
from orgos.adapters.importers.folder import Folder
from orgos.adapters.importers.headers import Page
from orgos.files import header, text

KIND = "claude-subagents"
_AGENTS = ("agents", "subagents")
_GENERIC = (*_AGENTS, ".claude", "plugins", "categories", "")
_NAMELESS = ("agent", "agents", "readme", "index")
_OTHER_THINGS = ("commands", "skills", "output-styles", ".github")
_MANUALS = (
    r"(?i:readme|licen[cs]e)([._-].*)?|CLAUDE|AGENTS|GEMINI|CONTRIBUTING|CHANGELOG|CODE_OF_CONDUCT|SECURITY"
)
_CARRIED = (
    "name title description tools allowedtools disallowedtools model skills mcpservers isolation license"
    " author reportsto department"
)


def read(path: Path, without: Collection[Path] = ()) -> Bundle:
    """`without` are folders in other formats, whose Markdown is no subagent."""
    top = path if path.is_dir() else path.parent
    bundle = Bundle(KIND, next((part for part in reversed(top.parts) if part not in _GENERIC), ""))
    if not path.is_dir():
        if content := text.read(top, path.name).strip():
            bundle.roles.append(_role(bundle, top, path.name, Page(content), ""))
        _skills_beside(bundle, top)
        return bundle
    folder = Folder(top, bundle, only="agents|skills" if top.name == ".claude" else ".*", without=without)
    licence = _licence(bundle, folder.licences())
    pages = _pages(folder)
    beside = {PurePosixPath(path).parent for path, page in pages.items() if _declared(page)}
    sorted_out = any(_in_agents(path) for path in pages)
    for name, page in pages.items():
        place = PurePosixPath(name)
        unsorted = not (sorted_out or "docs" in place.parts[:-1]) or place.parent in beside
        if not (page.body or page["description"]):
            bundle.skip("role", name, "is empty.")
        elif _declared(page) or (
            not re.fullmatch(_MANUALS, place.stem) and (unsorted or _in_agents(f"{top.name}/{name}"))
        ):
            bundle.roles.append(_role(bundle, top, name, page, licence))
        else:
            bundle.skip("file", name, "is documentation, not a subagent.")
    _named_skills(folder)
    _skills_beside(bundle, top)
    folder.close("is not a subagent, nor part of a skill that one names.")
    return bundle


def _pages(folder: Folder) -> dict[str, Page]:
    skills = tuple(path.removesuffix("SKILL.md") for path in folder.matching(r".+/SKILL\.md"))
    found = {}
    for path in folder.matching(r"(?i)(.*/)?[^./#][^/]*\.(md|markdown)"):
        other = any(part in _OTHER_THINGS for part in path.split("/")[:-1]) and not _in_agents(path)
        if not (other or path.startswith(skills)) and (content := folder.take(path, "role")) is not None:
            found[path] = Page(content)
    return found


def _in_agents(path: str) -> bool:
    return any(part in _AGENTS for part in path.split("/")[:-1])


def _declared(page: Page) -> bool:
    return bool(page["name"] and (page["description"] or page["tools"]))


def _servers(page: Page, limits: tools.Limits) -> list[str]:
    """An attached server is allowed whole, unless `tools` names some of it."""
    names = [name for name in names_of(page["mcpServers"]) if re.fullmatch(r"[\w-]+", name, re.ASCII)]
    if limits.allowed is None:
        return names
    return [
        name for name in names if any(f"{rule}__".startswith(f"mcp__{name}__") for rule in limits.allowed)
    ]


def _role(bundle: Bundle, top: Path, path: str, page: Page, licence: str) -> Role:
    place, limits = PurePosixPath(path), tools.of_page(page)
    servers = _servers(page, limits)
    fields = {key: text_of(page[key]) for key in ("name", "title", "description", "model", "author")}
    fields |= {
        "license": text_of(page["license"]) or licence,
        "isolation": ("worktree" if page["isolation"] == "worktree" else ""),
    }
    left = [name for name, _ in page.pairs if header.key(name) not in (*_CARRIED.split(), "color")]
    notes = [*limits.notes, *([f"not carried over: {', '.join(dict.fromkeys(left))}"] if left else [])]
    if len(servers) < max(len(list_of(page["mcpServers"])), len(names_of(page["mcpServers"]))):
        notes.append("an MCP server is left out. Define it in company.yaml, and name it under mcp_servers")
    folders = [part for part in place.parts[:-1] if part not in _GENERIC]
    return Role(
        # Two projects may well have the same name and the same files, so only the whole path tells them apart.
        f"{place.name}#{text.digest(str(top.resolve() / path))[:8]}",
        path,
        identifier((place.stem.casefold() in _NAMELESS and fields["name"]) or place.stem),
        page.body,
        fields | limits.fields() | {"mcp_servers": servers},
        department=text_of(page["department"]) or (folders[-1] if folders else ""),
        boss=identifier(text_of(page["reportsTo"])),
        skills=tuple(identifier(name.rpartition(":")[2]) for name in names_of(page["skills"])),
        cli="claude",
        notes=tuple(notes),
    )


def _named_skills(folder: Folder) -> None:
    for name in _wanted(folder.bundle):
        for path in folder.matching(rf"(?i)(.*/)?{re.escape(name)}/SKILL\.md")[:1]:
            folder.skill(path)


def _skills_beside(bundle: Bundle, top: Path) -> None:
    for name in _wanted(bundle) if top.name in _AGENTS else ():
        if (top.parent / "skills" / name / "SKILL.md").is_file():
            folder = Folder(top.parent / "skills" / name, bundle, f"../skills/{name}/")
            folder.skill("SKILL.md")
            folder.close("is not part of the skill.")


def _wanted(bundle: Bundle) -> list[str]:
    named = {name for role in bundle.roles for name in role.skills}
    return sorted(named - {skill.id for skill in bundle.skills} - {""})


def _licence(bundle: Bundle, files: list[File]) -> str:
    return next((f"see {SHELF}/{bundle.origin}/{file.name}" for file in files), "")
