"""What `orgos check` finds wrong in the keys that say how agents are run."""

from collections.abc import Iterator

from orgos.adapters.agents import harness, options, skills
from orgos.adapters.agents.kinds import runner_kinds
from orgos.adapters.agents.limits import is_partial, tool_of
from orgos.adapters.agents.options import TOOL_NAMES, CompanyKeys, RoleKeys
from orgos.core.state import settings
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import paths
from orgos.files.errors import Problem, nearest, unknown

_TYPO_LIKENESS = 0.8  # a name less like a known tool's may be that of a tool which orgos does not know


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.config(CompanyKeys).problems
    yield from _fallback_problems(snap)
    for role_id, file in snap.role_keys(RoleKeys).items():
        yield from file.problems
        if file.record:
            role = snap.team.roles[role_id]
            yield from _missing_skills(snap, role, file.record)
            yield from _tool_problems(snap, role, file.record)


def _fallback_problems(snap: Snapshot) -> Iterator[Problem]:
    runners = snap.settings.runners
    for name, runner in runners.items():
        if not runner or not runner.fallback:
            continue
        line = runner.lines.get("fallback")
        if runner.fallback == name:
            yield Problem(settings.PATH, line, "error", f"{name} is its own fallback. Name another runner.")
        elif runner.fallback not in runners:
            others = [other for other in runners if other != name]
            mistake = f"no runner is called '{runner.fallback}'. Add it under 'runners'."
            if others:
                mistake = unknown("runner", runner.fallback, others)
            yield Problem(settings.PATH, line, "error", f"fallback: {mistake}")


def _missing_skills(snap: Snapshot, role: Role, keys: RoleKeys) -> Iterator[Problem]:
    workdir = snap.root / paths.expand_home(role.header.workdir)
    for name in keys.skills:
        if not skills.find(name, snap.root, workdir):
            yield Problem(role.path, keys.lines.get("skills"), "warning", skills.not_found_message(name))


def _tool_problems(snap: Snapshot, role: Role, keys: RoleKeys) -> list[Problem]:
    rules = (*(keys.tools or ()), *keys.disallowed_tools)
    if not rules:
        return []
    messages = list(_mistyped_tools(rules))
    has_shell = options.limits(keys, servers=[]).rounded_down().permits("Bash")
    for kind in runner_kinds(snap, role):
        messages += _unenforceable_rules(rules, kind)
        if kind == "codex" and not has_shell and not harness.has_mcp_extra():
            messages.append(
                "without a shell, Codex reads files only with the `mcp` extra of orgos. Install it."
            )
    line = keys.lines.get("tools") or keys.lines.get("disallowed_tools")
    return [Problem(role.path, line, "warning", message) for message in messages]


def _mistyped_tools(rules: tuple[str, ...]) -> Iterator[str]:
    for name in map(tool_of, rules):
        if name.casefold() not in TOOL_NAMES and (near := nearest(name, TOOL_NAMES, _TYPO_LIKENESS)):
            yield f"no tool is called '{name}'. Did you mean '{TOOL_NAMES[near]}'?"


def _unenforceable_rules(rules: tuple[str, ...], kind: str) -> Iterator[str]:
    partial = [rule for rule in rules if is_partial(rule)]
    if kind == "command":
        yield "a 'command' runner cannot be held to a list of tools. Use another kind, or remove the list."
    elif kind in ("codex", "openclaw", "acp") and partial:
        yield f"only Claude Code can apply {partial[0]}, so {kind} loses that tool. Name whole tools."
