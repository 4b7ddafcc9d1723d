"""What the founder is told about runners: faults in their keys, and what a run found amiss."""

import os
from collections.abc import Iterator
from typing import Any, cast

from orgos.adapters.agents import skills
from orgos.adapters.agents.limits import tool_of
from orgos.adapters.agents.options import TOOL_NAMES, CompanyKeys, RoleKeys
from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run
from orgos.core.state import alerts
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.errors import OrgosError, Problem, nearest

WORKTREE = "worktree"
GATE_REMEDY = "Check the CLI's version, 'args' and hook settings."


def ended(tx: Transaction, run: Run) -> None:
    if run.data.get("gate") == "missing":
        message = f"The gate did not load in run {run.id}, so nothing that {run.role} did was checked."
        alerts.raise_alert(tx, f"ungated-{run.role}", f"{message} {GATE_REMEDY}")
    if warnings := cast(Any, run.data).get("warnings"):
        alerts.raise_alert(
            tx, f"runner-{run.role}", f"In run {run.id}, {text.one_line('; '.join(warnings), 400)}"
        )
    elif run.role and run.outcome == "ok":
        alerts.clear(tx, f"runner-{run.role}")
    if (left := runs.folder(tx.clone.own, run.id) / WORKTREE).is_file():
        path = text.read(left.parent, left.name)
        alerts.raise_alert(
            tx, f"worktree-{run.id}", f"Run {run.id} left its worktree, with any unsaved work: {path}"
        )


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.config(CompanyKeys).problems
    for role, file in snap.role_keys(RoleKeys).items():
        yield from file.problems
        if file.record:
            yield from _role(snap, snap.team.roles[role], file.record)


def _role(snap: Snapshot, role: Role, keys: RoleKeys) -> Iterator[Problem]:
    for name in keys.skills:
        if not skills.find(name, snap.root, snap.root / os.path.expanduser(role.header.workdir)):
            yield Problem(role.path, keys.lines.get("skills"), "warning", skills.missing(name))
    rules = (*(keys.tools or ()), *keys.disallowed_tools)
    kind = kind_of(snap, role) if rules else None
    line = keys.lines.get("tools") or keys.lines.get("disallowed_tools")
    for name in map(tool_of, rules):
        if name.casefold() not in TOOL_NAMES and (near := nearest(name, TOOL_NAMES, 0.8)):
            yield Problem(
                role.path, line, "warning", f"no tool is called '{name}'. Did you mean '{TOOL_NAMES[near]}'?"
            )
    if kind == "command":
        message = (
            "a 'command' runner cannot be held to a list of tools. Use another kind, or remove the list."
        )
        yield Problem(role.path, line, "warning", message)
    elif kind in ("codex", "openclaw") and (partial := [rule for rule in rules if "(" in rule]):
        message = f"only Claude Code can apply {partial[0]}, so {kind} loses that tool. Name whole tools."
        yield Problem(role.path, line, "warning", message)


def kind_of(snap: Snapshot, role: Role) -> str | None:
    from orgos.core.runner.launch import find_runner

    try:
        return find_runner(snap, role)[1].kind
    except OrgosError:
        return None
