"""OpenClaw's policies on tools, as a role's limits."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from orgos.adapters.importers.foreign import Object, as_names, as_object, as_text
from orgos.adapters.importers.tools import CHANGING_TOOLS, ToolLimits

_CLAUDE_NAMES = {
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "exec": "Bash",
    "bash": "Bash",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "sessions_spawn": "Task",
}
_GROUPS = {
    "group:fs": "read write edit apply_patch",
    "group:runtime": "exec process",
    "group:web": "web_search web_fetch",
    "group:memory": "memory_search memory_get",
    "group:sessions": "sessions_list sessions_history sessions_send sessions_spawn session_status",
    "group:ui": "browser canvas",
    "group:automation": "cron gateway",
    "group:messaging": "message",
    "group:nodes": "nodes",
}
_PROFILES = {
    "minimal": "session_status",
    "coding": "group:fs group:runtime group:sessions group:memory image",
    "messaging": "message sessions_list sessions_history sessions_send session_status",
    "full": "*",
}
_EXEC_WITHOUT_APPROVAL = ("", "full", "off", "on-miss")


def agent_limits(settings: Object, agent: Object) -> ToolLimits:
    """`agent` is its entry in the roster."""
    defaults = as_object(settings, "agents", "defaults")
    limits = ToolLimits()
    for policy in _policies(settings, agent):
        _apply_policy(limits, policy)
    sandbox = as_text(as_object(agent, "sandbox").get("mode") or as_object(defaults, "sandbox").get("mode"))
    if sandbox not in ("", "off"):
        limits.deny(CHANGING_TOOLS, why="it ran in OpenClaw's sandbox")
    if "Edit" in limits.denied:
        limits.deny(["NotebookEdit"])  # which edits too, and which OpenClaw does not know
    return limits


def _policies(settings: Object, agent: Object) -> list[Object]:
    shared = as_object(settings, "tools")
    own = as_object(agent, "tools")
    if own.get("profile"):  # the one key of an agent's that replaces the shared one
        shared = shared | {"profile": ""}
    policies = [shared, as_object(settings, "agents", "defaults", "tools"), own]
    # Those for every provider hold, since the role may get another model here.
    by_provider = [
        as_object(entry) for policy in policies for entry in as_object(policy, "byProvider").values()
    ]
    return policies + by_provider


def _apply_policy(limits: ToolLimits, policy: Object) -> None:
    """Each policy can only take away from the one before."""
    also_allowed = as_names(policy.get("alsoAllow"))
    if profile := as_text(policy.get("profile")):
        limits.allow_only(_translated([*_PROFILES.get(profile, "").split(), *also_allowed]))
    if allowed := as_names(policy.get("allow")):
        limits.allow_only(_translated([*allowed, *also_allowed]))
    denied = as_names(policy.get("deny"))
    limits.deny(_translated(denied))
    if unknown := [name for name in denied if not _translated([name])]:
        limits.allow_nothing(f"orgos does not know what '{unknown[0]}' denies")
    shell = as_object(policy, "exec")
    if any(as_text(shell.get(key)) not in _EXEC_WITHOUT_APPROVAL for key in ("security", "mode", "ask")):
        limits.deny(["Bash"], why="its commands needed OpenClaw's approval")


def _translated(names: Iterable[str]) -> list[str]:
    """With Claude Code's names where it has the tool. OpenClaw's others keep their own."""
    patterns = [member for name in map(str.casefold, names) for member in _GROUPS.get(name, name).split()]
    translated: list[str] = []
    for pattern in patterns:
        for openclaw_name, claude_name in _CLAUDE_NAMES.items():
            if fnmatchcase(openclaw_name, pattern):
                translated.append(claude_name)
        if pattern not in _CLAUDE_NAMES and re.fullmatch(r"[\w*.-]+", pattern):
            translated.append(pattern)
    return translated
