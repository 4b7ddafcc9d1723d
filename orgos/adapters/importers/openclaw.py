"""An OpenClaw home, or one workspace. Of its settings only named keys are read: they hold tokens too."""

import os
import re
from pathlib import Path

from orgos.adapters.importers import linked, openclaw_home, openclaw_jobs, openclaw_tools, secrets
from orgos.adapters.importers.bundle import Bundle, File, Role, identifier
from orgos.adapters.importers.folder import Folder
from orgos.adapters.importers.foreign import Object, as_names, as_object, as_text
from orgos.adapters.importers.openclaw_home import Agent
from orgos.files import text

KIND = "openclaw"
_TEXTS = ("IDENTITY.md", "SOUL.md", "AGENTS.md", "TOOLS.md")
_MEMORY_FILES = r"(?i:MEMORY)\.md|USER\.md|HEARTBEAT\.md|memory/.*\.md"
_WORKSPACE_FOLDERS = "memory|skills"
_SKILL_FILES = r"skills/.+/SKILL\.md"
_NAME_LINE = r"(?m)^[-* ]*Name:?[*: ]+([^\n_*(]+)$"  # of IDENTITY.md
_LARGEST_MEMORY = 16 * text.MIB


def read_workspace(path: Path, *, link: bool) -> Bundle:
    bundle = Bundle(KIND, origin=_origin_of_workspace(path))
    _add_workspace(bundle, settings={}, agent=openclaw_home.lone_agent(path), label="", link=link)
    return bundle


def read_home(home: Path, *, link: bool) -> Bundle:
    is_workspace = openclaw_home.is_own_workspace(home)
    bundle = Bundle(KIND, origin=_origin_of_workspace(home) if is_workspace else home.name)
    folder = Folder(home, bundle, only=_WORKSPACE_FOLDERS if is_workspace else "skills")
    settings = _take_settings(folder, home)
    bundle.secrets.update(secrets.held_in([settings, openclaw_home.load_variables(home)]))
    agents = openclaw_home.roster(home, settings)
    # The skills in a home that is an agent's workspace are that agent's own.
    if not link and all(agent.workspace != home for agent in agents):
        folder.take_skills(_SKILL_FILES)
    for agent in agents:
        if agent.id and agent.workspace == home:
            _add_role(settings, agent, folder, link=link)
        else:
            workspace = os.path.relpath(agent.workspace, home)
            folder.claim(workspace.split("/")[0] + "/")  # its files are accounted for one by one
            _add_workspace(bundle, settings, agent, label=f"{workspace}/", link=link)
        openclaw_jobs.add_heartbeat(bundle, settings, agent)
    folder.claim("cron/")  # its jobs are accounted for one by one
    default_agent = next(agent for agent in agents if agent.is_default)
    openclaw_jobs.add_stored_jobs(bundle, home, default_agent.id)
    if default_agent.workspace == home and len(agents) == 1 and not settings:
        # With no settings the role is named after its folder, while its jobs still have the id from the roster.
        _give_jobs_to(bundle, default_agent.id)
    folder.skip_the_rest("is OpenClaw's own, or belongs to no agent of the roster.")
    return bundle


def _origin_of_workspace(path: Path) -> str:
    """As its home's would be, so that importing both gives one role."""
    return path.parent.name if path.name.startswith("workspace") else path.name


def _give_jobs_to(bundle: Bundle, role: str) -> None:
    """Those of the main agent, or all if they are one agent's. Other agents' jobs are skipped by name."""
    owners = {job.role for job in bundle.jobs} - {role}
    owner = owners.pop() if len(owners) == 1 else openclaw_home.MAIN_AGENT
    bundle.jobs[:] = [job._replace(role=role) if job.role == owner else job for job in bundle.jobs]


def _take_settings(folder: Folder, home: Path) -> Object:
    for name in openclaw_home.SETTINGS_FILES:
        if folder.claim(name):
            note = "only the roster, models, tool limits and heartbeats are read from it"
            folder.bundle.account_for_settings(name, note)
            return openclaw_home.load_settings(home / name)
    return {}


def _add_workspace(bundle: Bundle, settings: Object, agent: Agent, *, label: str, link: bool) -> None:
    if not agent.id:
        bundle.skip("role", "agent ", "has no id in the roster.")
        return
    if not agent.workspace.is_dir():
        bundle.skip("role", f"agent {agent.id}", f"its workspace {agent.workspace} is not here.")
        return
    folder = Folder(agent.workspace, bundle, label=label, only=_WORKSPACE_FOLDERS)
    _add_role(settings, agent, folder, link=link)
    folder.skip_the_rest("is not one of an agent's texts, memory or skills.")


def _add_role(settings: Object, agent: Agent, folder: Folder, *, link: bool) -> None:
    bundle = folder.bundle
    texts = {file.name: file.text for file in folder.take_files(_TEXTS)}
    role = _role_from_settings(bundle, settings, agent, identity_text=texts.get("IDENTITY.md", ""))
    if link:
        bundle.roles.append(_as_linked_role(role, agent, folder, texts))
    else:
        bundle.roles.append(_as_copied_role(role, agent, folder, texts))


def _role_from_settings(bundle: Bundle, settings: Object, agent: Agent, identity_text: str) -> Role:
    identity = as_object(agent.entry, "identity")
    name = as_text(agent.entry.get("name") or identity.get("name"))
    if not name and (name_line := re.search(_NAME_LINE, identity_text)):
        name = name_line[1].strip()
    model = agent.entry.get("model") or as_object(settings, "agents", "defaults").get("model")
    limits = openclaw_tools.agent_limits(settings, agent.entry)
    return Role(
        key=bundle.key(f"agent/{agent.id}"),
        source=f"agent {agent.id}",
        id=agent.id,
        body="",
        header={
            "name": name,
            "title": as_text(identity.get("theme")),
            "model": as_text(as_object(model).get("primary") or model),
            **limits.header(),
        },
        runner_kind=KIND,
        notes=tuple(limits.notes),
    )


def _as_linked_role(role: Role, agent: Agent, folder: Folder, texts: dict[str, str]) -> Role:
    """The role that reads its workspace in place."""
    text_tokens = sum(map(text.tokens, texts.values()))
    read_in_place = folder.matching(f"{_MEMORY_FILES}|skills/.*")
    for path in read_in_place:
        folder.claim(path)
    return role._replace(
        body=linked.BODY,
        header=role.header | linked.header(agent.workspace, text_tokens),
        other_sources=tuple(folder.label + path for path in (*texts, *read_in_place)),
    )


def _as_copied_role(role: Role, agent: Agent, folder: Folder, texts: dict[str, str]) -> Role:
    """The role with a copy of its texts, memory and skills."""
    skills = folder.take_skills(_SKILL_FILES)
    if "skills" in agent.entry:  # it then has only those that the roster lists
        skills = [identifier(name) for name in as_names(agent.entry["skills"])]
    memory = folder.take_files(folder.matching(_MEMORY_FILES), limit=_LARGEST_MEMORY)
    body = "\n\n".join(linked.without_boot_line(content).strip() for content in texts.values())
    return role._replace(
        body=body.strip(),
        skills=tuple(skills),
        memory=_as_memory_files(memory),
        reads=("USER.md",),
        other_sources=tuple(folder.label + path for path in texts),
    )


def _as_memory_files(files: list[File]) -> tuple[File, ...]:
    """Named as they will be in the role's memory folder. Of two that would share a name, the inner keeps its path."""
    by_name: dict[str, File] = {}
    outer_first = sorted(files, key=lambda file: "/" in file.name)
    for file in outer_first:
        name = file.name.removeprefix("memory/")
        if name.casefold() == "memory.md":
            name = "MEMORY.md"
        if name in by_name:
            name = file.name
        by_name[name] = file
    return tuple(file._replace(name=name) for name, file in by_name.items())
