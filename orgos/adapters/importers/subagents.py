"""Claude Code's subagents: one file, an `agents` folder, a project's `.claude`, or a whole collection."""

import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from orgos.adapters.importers import IMPORTS_FOLDER, tools
from orgos.adapters.importers.bundle import Bundle, Header, Role, identifier, not_carried_over
from orgos.adapters.importers.folder import ANY_NAME, SKILL_FILE, Folder
from orgos.adapters.importers.foreign import as_list, as_names, as_text
from orgos.adapters.importers.headers import Page
from orgos.files import header, text

KIND = "claude-subagents"
_AGENT_FOLDERS = ("agents", "subagents")
# These say nothing of whose agents they hold, so they name no source and no department.
_GENERIC_FOLDERS = (*_AGENT_FOLDERS, ".claude", "plugins", "categories", "")
_GENERIC_STEMS = ("agent", "agents", "readme", "index")
_FOLDERS_OF_OTHER_THINGS = ("commands", "skills", "output-styles", ".github")
_MANUAL_STEM = (
    r"(?i:readme|licen[cs]e)([._-].*)?|CLAUDE|AGENTS|GEMINI|CONTRIBUTING|CHANGELOG|CODE_OF_CONDUCT|SECURITY"
)
_IN_FOLDER_OF_MANUALS = (
    r"(?i)(^|/)(\d+[-_. ])?(docs?|guides?|tutorials?|how-?tos?|manuals?|handbook|wiki|notes|articles|_?posts|blog"
    r"|references?|playbooks?|runbooks?|adrs?|rfcs?|memory)/"
)
_ADDRESSES_A_MODEL = r"(?im)^\W*(you are (an?|the|my|our)\b|you're (an?|the)\b|act as\b|your role\b|你是)"
_KEY_DIGEST_LENGTH = 8
_OPENING_LENGTH = 1000  # characters
# A colour is not carried over either, but nobody needs to be told.
_UNREMARKED_KEYS = (
    "name title description tools allowedtools disallowedtools model skills mcpservers isolation license"
    " author reportsto department color"
).split()


def read_file(path: Path) -> Bundle:
    top = path.parent
    bundle = _new_bundle(top)
    if content := text.read(top, path.name).strip():
        bundle.roles.append(_as_role(top, path.name, Page(content), licence=""))
    _take_skills_beside(bundle, top)
    return bundle


def read_folder(top: Path, without: Collection[Path] = ()) -> Bundle:
    """`without` are folders in other formats, whose Markdown is no subagent."""
    bundle = _new_bundle(top)
    folder = Folder(top, bundle, only="agents|skills" if top.name == ".claude" else ANY_NAME, without=without)
    licences = folder.take_licences()
    licence = f"see {IMPORTS_FOLDER}/{bundle.origin}/{licences[0].name}" if licences else ""
    pages = _take_pages(folder)
    subagents = _find_subagents(top, pages, has_other_teams=bool(without))
    for path, page in pages.items():
        if not (page.body or page["description"]):
            bundle.skip("role", path, "is empty.")
        elif path in subagents:
            bundle.roles.append(_as_role(top, path, page, licence))
        else:
            bundle.skip("file", path, "is documentation, not a subagent.")
    _take_skills_inside(folder)
    _take_skills_beside(bundle, top)
    folder.skip_the_rest("is not a subagent, nor part of a skill that one names.")
    return bundle


def _new_bundle(top: Path) -> Bundle:
    origin = next((name for name in reversed(top.parts) if name not in _GENERIC_FOLDERS), "")
    return Bundle(KIND, origin=origin)


def _take_pages(folder: Folder) -> dict[str, Page]:
    """The Markdown files that could be subagents, by path."""
    skill_folders = tuple(path.removesuffix(SKILL_FILE) for path in folder.matching(r".+/SKILL\.md"))
    pages = {}
    for path in folder.matching(r"(?i)(.*/)?[^./#][^/]*\.(md|markdown)"):
        is_other_thing = _lies_in(path, _FOLDERS_OF_OTHER_THINGS) and not _lies_in(path, _AGENT_FOLDERS)
        if is_other_thing or path.startswith(skill_folders):
            continue
        if (content := folder.take_text(path, "role")) is not None:
            pages[path] = Page(content)
    return pages


def _find_subagents(top: Path, pages: dict[str, Page], *, has_other_teams: bool) -> set[str]:
    """Those whose header says that they are one, and those that lie where one would."""
    declared = {
        path for path, page in pages.items() if page["name"] and (page["description"] or page["tools"])
    }
    folders_of_declared = {PurePosixPath(path).parent for path in declared}
    has_agent_folders = any(_lies_in(path, _AGENT_FOLDERS) for path in pages)

    def lies_among_subagents(path: str) -> bool:
        is_beside_declared = PurePosixPath(path).parent in folders_of_declared
        if is_beside_declared or _lies_in(f"{top.name}/{path}", _AGENT_FOLDERS):
            return True
        if has_agent_folders or re.search(_IN_FOLDER_OF_MANUALS, path):
            return False
        # A collection with no folder for its agents may keep them anywhere. But where the team is
        # plainly elsewhere, a page must read like one.
        team_is_elsewhere = has_other_teams or bool(declared)
        return not team_is_elsewhere or _reads_like_a_role(pages[path])

    other_than_manuals = (path for path in pages if not re.fullmatch(_MANUAL_STEM, PurePosixPath(path).stem))
    return declared | set(filter(lies_among_subagents, other_than_manuals))


def _reads_like_a_role(page: Page) -> bool:
    return bool(page["tools"] or page["model"] or re.search(_ADDRESSES_A_MODEL, page.body[:_OPENING_LENGTH]))


def _lies_in(path: str, folder_names: Collection[str]) -> bool:
    """At any depth."""
    return any(name in folder_names for name in path.split("/")[:-1])


def _as_role(top: Path, path: str, page: Page, licence: str) -> Role:
    file = PurePosixPath(path)
    limits = tools.page_limits(page)
    servers = _allowed_servers(page, limits)
    own_name = as_text(page["name"])
    name = own_name if own_name and file.stem.casefold() in _GENERIC_STEMS else file.stem
    categories = [folder for folder in file.parts[:-1] if folder not in _GENERIC_FOLDERS]
    category = categories[-1] if categories else ""
    return Role(
        # Two projects may well have the same name and the same files, so only the whole path tells them apart.
        key=f"{file.name}#{text.digest(str(top.resolve() / path))[:_KEY_DIGEST_LENGTH]}",
        source=path,
        id=identifier(name),
        body=page.body,
        header=_copied_keys(page, licence) | limits.header() | {"mcp_servers": servers},
        department=as_text(page["department"]) or category,
        reports_to=identifier(as_text(page["reportsTo"])),
        # A plugin's skill is written as `plugin:skill`.
        skills=tuple(identifier(skill.rpartition(":")[2]) for skill in as_names(page["skills"])),
        runner_kind="claude",
        notes=(*limits.notes, *_notes(page, servers)),
    )


def _copied_keys(page: Page, licence: str) -> Header:
    return {
        **{key: as_text(page[key]) for key in ("name", "title", "description", "model", "author")},
        "license": as_text(page["license"]) or licence,
        "isolation": "worktree" if page["isolation"] == "worktree" else "",
    }


def _allowed_servers(page: Page, limits: tools.ToolLimits) -> list[str]:
    """The MCP servers that it names. Where it has a list of tools, only those of which the list has one."""
    names = [name for name in as_names(page["mcpServers"]) if re.fullmatch(r"[\w-]+", name, re.ASCII)]
    if limits.allowed is None:
        return names
    return [
        name for name in names if any(f"{rule}__".startswith(f"mcp__{name}__") for rule in limits.allowed)
    ]


def _notes(page: Page, allowed_servers: list[str]) -> list[str]:
    unread = [name for name in dict.fromkeys(page.names) if header.key(name) not in _UNREMARKED_KEYS]
    notes = not_carried_over(unread)
    # They are a list of names and definitions, or names between commas.
    server_count = max(len(as_list(page["mcpServers"])), len(as_names(page["mcpServers"])))
    if len(allowed_servers) < server_count:
        notes.append("an MCP server is left out. Define it in company.yaml, and name it under mcp_servers")
    return notes


def _take_skills_inside(folder: Folder) -> None:
    for name in _missing_skills(folder.bundle):
        if matches := folder.matching(rf"(?i)(.*/)?{re.escape(name)}/SKILL\.md"):
            folder.take_skill(matches[0])


def _take_skills_beside(bundle: Bundle, top: Path) -> None:
    """The skills of an `agents` folder lie next to it."""
    if top.name not in _AGENT_FOLDERS:
        return
    for name in _missing_skills(bundle):
        skill_folder = top.parent / "skills" / name
        if (skill_folder / SKILL_FILE).is_file():
            folder = Folder(skill_folder, bundle, label=f"../skills/{name}/")
            folder.take_skill(SKILL_FILE)
            folder.skip_the_rest("is not part of the skill.")


def _missing_skills(bundle: Bundle) -> list[str]:
    """Those that a role names, and that the bundle does not have yet."""
    named = {name for role in bundle.roles for name in role.skills if name}
    return sorted(named - {skill.id for skill in bundle.skills})
