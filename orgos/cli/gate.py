"""The gate's commands. The hook itself is in hook.py."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from orgos.cli import base
from orgos.cli.agents import install
from orgos.cli.base import Call
from orgos.cli.hook import respond
from orgos.features.gate import approvals
from orgos.features.gate.calls import shell_call
from orgos.features.gate.judge import judge_in


@base.group()
def gate() -> None:
    """Hold what cannot be undone, before an agent does it.

    Example:
      orgos gate explain 'git push --force'
    """


gate.add_command(install)


@gate.command()
@click.option("--ask", is_flag=True, help="Have Claude Code ask its user, instead of blocking.")
@click.option("--mark", metavar="FILE", help="Create this file, to show that the hook loaded.")
def hook(call: Call, ask: bool, mark: str | None) -> None:
    """Judge one tool call, given as JSON on standard input.

    Exit 0 lets it run. Exit 2 blocks it, with the reason on standard error.

    Example:
      echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | orgos gate hook
    """
    given = {"--root": call.root, "--as": call.identity, "--mark": mark}
    flags = [f"{name}={value}" for name, value in given.items() if value]
    click.get_current_context().exit(respond([*flags, "--ask"] if ask else flags))


@gate.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="COMMAND", nargs=-1, required=True)
def explain(call: Call, words: tuple[str, ...]) -> None:
    """Show the verdict on a shell command, without running it.

    Quote the command, or give - to read it from standard input.

    Example:
      orgos gate explain 'cd site && git reset --hard' --as cto
    """
    written = base.text_or_stdin(words[0]) if len(words) == 1 else shlex.join(words)
    root, role = call.company.root, os.environ.get("ORGOS_ROLE") or call.identity
    cwd = str(root) if call.root and not Path.cwd().is_relative_to(root) else os.getcwd()
    _, verdict = judge_in(str(root), shell_call(written, cwd), role)
    checks = {check.rule.name: list(check.rule.require) for check in verdict.checks}
    findings = dict.fromkeys(verdict.findings)
    lines = [f"  {found.action} ({found.rule}): {found.reason}" for found in findings]
    lines += [f"  first ({name}): `{shlex.join(words)}` must pass" for name, words in checks.items()]
    reasons = [finding._asdict() for finding in findings]
    data = {"verdict": verdict.action, "reasons": reasons, "requires": checks}
    call.show(data, "\n".join([verdict.action, *lines]))


@gate.command()
def rules(call: Call) -> None:
    """List the standing rules, which `decision approve --always` makes.

    Example:
      orgos gate rules
    """
    with call.read() as snap:
        found = [_as_json(held) for held in approvals.standing(snap)]
    rows = (list(rule.values()) for rule in found)
    call.show(found, base.table(("id", "role", "folder", "command"), rows, "There are no standing rules."))


@gate.command()
@click.argument("name", metavar="ID")
def revoke(call: Call, name: str) -> None:
    """End a standing rule, so that its action is held again.

    Example:
      orgos gate revoke let-cto-run-git-push
    """
    with call.act() as tx:
        held = approvals.revoke(tx, name)
    call.show(_as_json(held), f"Revoked. This is held again: {held.action.command}")


def _as_json(held: approvals.Approval) -> dict[str, Any]:
    role, command, folder = held.action
    return {"id": held.decision, "role": role or None, "folder": folder, "command": command}
