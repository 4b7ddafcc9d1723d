"""The layout of an OpenClaw home: its settings, its roster of agents, and where each one's workspace is."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import json5

from orgos.adapters.importers.bundle import identifier
from orgos.adapters.importers.foreign import Object, as_list, as_object, as_objects, as_text
from orgos.files import paths, text
from orgos.files.errors import OrgosError

SETTINGS_FILES = ("openclaw.json", "openclaw.json5", "clawdbot.json")
JOBS_FILE = "cron/jobs.json"
MAIN_AGENT = "main"
_WORKSPACE_FILES = (
    "IDENTITY.md",
    "SOUL.md",
    "AGENTS.md",
    "USER.md",
    "HEARTBEAT.md",
    "MEMORY.md",
    "memory/MEMORY.md",
)
_LARGEST_JSON = 16 * text.MIB
_MAX_DEPTH = 40


class Agent(NamedTuple):
    id: str  # "" if its entry has none
    entry: Object  # in the roster
    workspace: Path
    is_default: bool


def is_workspace(path: Path) -> bool:
    present = {name for name in _WORKSPACE_FILES if (path / name).is_file()}
    if "SOUL.md" in present or len(present) > 1:
        return True
    # Any repository may have an AGENTS.md, so one such file alone is not enough.
    return bool(present) and path.name.startswith("workspace")


def is_home(path: Path) -> bool:
    return has_settings(path) or (path / JOBS_FILE).is_file() or bool(_workspaces_in(path))


def has_settings(home: Path) -> bool:
    return any((home / name).is_file() for name in SETTINGS_FILES)


def is_own_workspace(home: Path) -> bool:
    """Whether an agent's texts lie beside the jobs or the settings, as in many a backup of a workspace."""
    # Any repository around a workspace may have an AGENTS.md and a MEMORY.md of its own.
    return (home / "SOUL.md").is_file() or (is_workspace(home) and not _workspaces_in(home))


def load_json5(file: Path) -> object:
    content = text.read(file.parent, str(file), _LARGEST_JSON)
    with suppress(ValueError, RecursionError):
        return json.loads(content)  # most are plain JSON, whose parser is a hundred times quicker
    try:
        return json5.loads(content)
    except (ValueError, RecursionError) as error:
        line = re.match(r"<string>:(\d+)", str(error))
        raise OrgosError("is not JSON5. Mend it first.", str(file), int(line[1]) if line else None) from None


def load_settings(file: Path) -> Object:
    """Settings that cannot be read stop the import: they may be what limits an agent's tools."""
    return as_object(_with_includes(load_json5(file), file.parent, depth=0))


def _with_includes(value: object, folder: Path, depth: int) -> object:
    """With each `$include` replaced by the files that it names."""
    if depth > _MAX_DEPTH:
        raise OrgosError("the settings are nested too deep, or include each other.", str(folder))
    if isinstance(value, list):
        return [_with_includes(entry, folder, depth + 1) for entry in value]
    if not isinstance(value, dict):
        return value
    included: object = {}
    for name in as_list(value.get("$include")):
        file = folder / paths.expand_home(as_text(name))
        included = _merged(included, _with_includes(load_json5(file), file.parent, depth + 1))
    own = {key: _with_includes(entry, folder, depth + 1) for key, entry in value.items() if key != "$include"}
    return _merged(included, own) if own else included


def _merged(old: object, new: object) -> object:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return old + new
    return new


def load_variables(home: Path) -> dict[str, str]:
    """Those of its `.env` file."""
    try:
        content = text.read(home, ".env")
    except OrgosError:
        return {}
    return dict(re.findall(r"""(?m)^(?:export )?(\w+)=["']?([^\s"']+)""", content))


def roster(home: Path, settings: Object) -> list[Agent]:
    """At least one agent. Just one of them is the default."""
    entries = listed_agents(settings) or _unlisted_agents(home, settings)
    default = next((entry for entry in entries if entry.get("default")), entries[0])
    return [
        Agent(
            id=_agent_id(entry),
            entry=entry,
            workspace=_find_workspace(home, settings, entry, is_default=entry is default),
            is_default=entry is default,
        )
        for entry in entries
    ]


def lone_agent(workspace: Path) -> Agent:
    """The agent of a workspace that is imported without its home."""
    entry = _entry_for(workspace)
    return Agent(id=_agent_id(entry), entry=entry, workspace=workspace, is_default=True)


def listed_agents(settings: Object) -> list[Object]:
    """A roster is a `list`, or `entries` by id."""
    agents = as_object(settings, "agents")
    by_id = [as_object(entry) | {"id": name} for name, entry in as_object(agents, "entries").items()]
    return as_objects(agents.get("list")) + by_id


def _unlisted_agents(home: Path, settings: Object) -> list[Object]:
    names_a_workspace = as_object(settings, "agents", "defaults").get("workspace")
    workspaces = [] if names_a_workspace else _workspaces_in(home)
    if is_own_workspace(home) and not has_settings(home):
        workspaces.insert(0, home)
    return [_entry_for(workspace) for workspace in workspaces] or [{"id": MAIN_AGENT}]


def _entry_for(workspace: Path) -> Object:
    name = re.sub(r"^workspace(-|$)", "", workspace.name) or MAIN_AGENT
    return {"id": name, "workspace": str(workspace)}


def _agent_id(entry: Object) -> str:
    return identifier(as_text(entry.get("id")))


def _workspaces_in(home: Path) -> list[Path]:
    return sorted(filter(is_workspace, home.glob("workspace*")))


def _find_workspace(home: Path, settings: Object, entry: Object, *, is_default: bool) -> Path:
    """The first place that holds one, else the first that is a folder, else where it should be."""
    written_paths = _workspace_paths(settings, entry, is_default=is_default)
    places = [place for written in written_paths for place in _places_for(home, written)]
    if is_default and is_own_workspace(home):
        places.append(home)
    folders = [place for place in places if place.is_dir()]
    workspaces = list(filter(is_workspace, folders))
    return (workspaces or folders or places)[0]


def _workspace_paths(settings: Object, entry: Object, *, is_default: bool) -> list[str]:
    """The one that the roster names, or else those that OpenClaw's versions use by default."""
    if own := as_text(entry.get("workspace")):
        return [own]
    shared = as_text(as_object(settings, "agents", "defaults").get("workspace"))
    usual = []
    if shared:
        usual.append(f"{shared}/{_agent_id(entry)}")
    if is_default:
        usual.append(shared or "workspace")
    return [*usual, f"workspace-{_agent_id(entry)}"]


def _places_for(home: Path, written: str) -> list[Path]:
    """A home that was copied here still names the folders of the machine that it came from."""
    written = written.replace("\\", "/").replace("\0", "")
    below_old_home = re.split(r"/\.(?:openclaw|clawdbot)[^/]*/", written)[1:]
    return [
        *(home / tail for tail in below_old_home),
        home / paths.expand_home(written),
        home / Path(written).name,
    ]
