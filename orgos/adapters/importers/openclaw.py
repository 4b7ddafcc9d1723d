"""An OpenClaw home, or one workspace. Of its settings only named keys are read: they hold tokens too."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from orgos.adapters.importers import linked, openclaw_jobs, secrets, tools
from orgos.adapters.importers.bundle import Bundle, Item, Role, identifier, list_of, map_of, names_of, text_of
from orgos.adapters.importers.folder import Folder
from orgos.files import text
from orgos.files.errors import OrgosError

KIND = "openclaw"
SETTINGS = ("openclaw.json", "openclaw.json5", "clawdbot.json")
_TEXTS = ("IDENTITY.md", "SOUL.md", "AGENTS.md", "TOOLS.md")
_MEMORY = r"(?i:MEMORY)\.md|USER\.md|HEARTBEAT\.md|memory/.*\.md"
_MARKS = (*_TEXTS[:3], "USER.md", "HEARTBEAT.md", "MEMORY.md")


def is_workspace(path: Path) -> bool:
    """Any repository may have an AGENTS.md, so that alone is not enough."""
    found = {name for name in _MARKS if (path / name).is_file()}
    return "SOUL.md" in found or len(found) > 1 or (bool(found) and path.name.startswith("workspace"))


def is_home(path: Path) -> bool:
    return any((path / name).is_file() for name in (*SETTINGS, "cron/jobs.json")) or bool(_workspaces(path))


def read_workspace(path: Path, link: bool) -> Bundle:
    # Named as its home would be, so that importing both gives one role.
    bundle = Bundle(KIND, path.parent.name if path.name.startswith("workspace") else path.name)
    _agent(bundle, {}, {"id": _agent_of(path)}, path, "", link)
    return bundle


def read_home(home: Path, link: bool) -> Bundle:
    bundle = Bundle(KIND, home.name)
    top = Folder(home, bundle, only="skills")
    name = next(filter(top.claim, SETTINGS), "")
    settings = _settings(bundle, home, name) if name else {}
    variables = re.findall(r"""(?m)^(?:export )?(\w+)=["']?([^\s"']+)""", _variables(home))
    bundle.secrets |= set(secrets.held_in([settings, dict(variables)]))
    for skill in [] if link else top.matching(r"skills/.+/SKILL\.md"):
        top.skill(skill)
    roster = list(_roster(settings, home))
    default = next((agent for agent in roster if agent.get("default")), roster[0])
    for agent in roster:
        place = _workspace(home, settings, agent, agent is default)
        top.claim(f"{os.path.relpath(place, home).split('/')[0]}/")
        _agent(bundle, settings, agent, place, f"{os.path.relpath(place, home)}/", link)
        openclaw_jobs.heartbeat(bundle, settings, agent, place, default=agent is default)
    top.claim("cron/")
    openclaw_jobs.read_store(bundle, home, identifier(text_of(default.get("id"))))
    top.close("is OpenClaw's own, or belongs to no agent of the roster.")
    return bundle


def _settings(bundle: Bundle, home: Path, name: str) -> dict[str, Any]:
    """Settings that cannot be read stop the import: they may be what limits an agent's tools."""
    settings = map_of(_included(openclaw_jobs.load(home / name), home, 0))
    note = "only the roster, models, tool limits and heartbeats are read from it"
    bundle.account.append(Item("settings", name, "imported", notes=(note,)))
    return settings


def _included(value: Any, folder: Path, depth: int) -> Any:
    if depth > 40:
        raise OrgosError("the settings are nested too deep, or include each other.", str(folder))
    if isinstance(value, list):
        return [_included(item, folder, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    merged: Any = {}
    for file in (folder / os.path.expanduser(text_of(name)) for name in list_of(value.get("$include"))):
        merged = _merged(merged, _included(openclaw_jobs.load(file), file.parent, depth + 1))
    own = {key: _included(item, folder, depth + 1) for key, item in value.items() if key != "$include"}
    return _merged(merged, own) if own else merged


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return old + new if isinstance(old, list) and isinstance(new, list) else new


def _variables(home: Path) -> str:
    try:
        return text.read(home, ".env")
    except OrgosError:
        return ""


def _roster(settings: dict[str, Any], home: Path) -> Iterator[dict[str, Any]]:
    agents = map_of(settings, "agents")
    listed = [map_of(agent) for agent in list_of(agents.get("list"))]
    listed += [map_of(agent) | {"id": name} for name, agent in map_of(agents, "entries").items()]
    found = [] if map_of(agents, "defaults").get("workspace") else _workspaces(home)
    yield from listed or [{"id": _agent_of(p), "workspace": str(p)} for p in found] or [{"id": "main"}]


def _workspaces(home: Path) -> list[Path]:
    return sorted(filter(is_workspace, home.glob("workspace*")))


def _agent_of(workspace: Path) -> str:
    return re.sub(r"^workspace(-|$)", "", workspace.name) or "main"


def _workspace(home: Path, settings: dict[str, Any], agent: dict[str, Any], default: bool) -> Path:
    name = identifier(text_of(agent.get("id")))
    shared = text_of(map_of(settings, "agents", "defaults").get("workspace"))
    usual = ([f"{shared}/{name}"] if shared else []) + [f"workspace-{name}"]
    usual = [*usual[:-1], shared or "workspace", usual[-1]] if default else usual
    places: list[Path] = []
    for written in [given] if (given := text_of(agent.get("workspace"))) else usual:
        written = written.replace("\\", "/").replace("\0", "")
        # A home that was copied here still names the folders of the machine that it came from.
        inside = re.split(r"/\.(?:openclaw|clawdbot)[^/]*/", written)[1:]
        places += [*(home / tail for tail in inside), home / os.path.expanduser(written)]
        places.append(home / Path(written).name)
    return next(
        (place for place in places if is_workspace(place)), next(filter(Path.is_dir, places), places[0])
    )


def _agent(
    bundle: Bundle, settings: dict[str, Any], agent: dict[str, Any], place: Path, label: str, link: bool
) -> None:
    name = identifier(text_of(agent.get("id")))
    if not name or not place.is_dir():
        reason = f"its workspace {place} is not here." if name else "has no id in the roster."
        return bundle.skip("role", f"agent {name}", reason)
    folder = Folder(place, bundle, label, only="memory|skills")
    texts = {path: content for path in _TEXTS if (content := folder.take(path)) is not None}
    role = _described(
        Role(bundle.key(f"agent/{name}"), f"agent {name}", name, "", {}, cli=KIND), settings, agent
    )
    called = re.search(r"(?m)^[-* ]*Name:?[*: ]+([^\n_*(]+)$", texts.get("IDENTITY.md", ""))
    role.fields["name"] = role.fields["name"] or (called[1].strip() if called else "")
    if link:
        size = sum(map(text.tokens, texts.values()))
        role = role._replace(body=linked.BODY, fields=role.fields | linked.fields(place, size))
        used = [*texts, *filter(folder.claim, folder.matching(f"{_MEMORY}|skills/.*"))]
    else:
        own = [found for path in folder.matching(r"skills/.+/SKILL\.md") for found in folder.skill(path)]
        paths = folder.matching(_MEMORY)
        memory = [file for path in paths for file in folder.copy(path, _in_memory(path), 16 * text.MIB)]
        body, used = "\n\n".join(linked.without_line(content).strip() for content in texts.values()), [*texts]
        skills = tuple(map(identifier, names_of(agent["skills"]))) if "skills" in agent else tuple(own)
        role = role._replace(body=body.strip(), skills=skills, memory=tuple(memory), reads=("USER.md",))
    bundle.roles.append(role._replace(parts=tuple(label + path for path in used)))
    return folder.close("is not one of an agent's texts, memory or skills.")


def _in_memory(path: str) -> str:
    return "MEMORY.md" if path == "memory.md" else path.removeprefix("memory/")


def _described(role: Role, settings: dict[str, Any], agent: dict[str, Any]) -> Role:
    defaults, identity = map_of(settings, "agents", "defaults"), map_of(agent, "identity")
    shared, own = map_of(settings, "tools"), map_of(agent, "tools")
    if own.get("profile"):  # the one key of an agent's that replaces the shared one
        shared = shared | {"profile": ""}
    policies = [shared, map_of(defaults, "tools"), own]
    policies += [map_of(one) for policy in policies for one in map_of(policy, "byProvider").values()]
    sandbox = map_of(agent, "sandbox").get("mode") or map_of(defaults, "sandbox").get("mode")
    limits, model = tools.of_openclaw(policies, text_of(sandbox)), agent.get("model") or defaults.get("model")
    fields = {
        "name": text_of(agent.get("name") or identity.get("name")),
        "title": text_of(identity.get("theme")),
        "model": text_of(map_of(model).get("primary") or model),
    }
    return role._replace(fields=fields | limits.fields(), notes=tuple(limits.notes))
