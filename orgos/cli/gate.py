"""The gate's commands. The hook itself is in hook.py."""

import os
import shlex
from pathlib import Path
from typing import TypedDict

import click

from orgos.cli import base
from orgos.cli.agents import install
from orgos.cli.base import Call
from orgos.cli.hook import respond
from orgos.features.gate import approvals
from orgos.features.gate.calls import shell_call
from orgos.features.gate.judge import Outcome, Verdict, judge_in_company


class FindingJson(TypedDict):
    rule: str
    action: Outcome
    reason: str


class VerdictJson(TypedDict):
    verdict: Outcome
    reasons: list[FindingJson]
    requires: dict[str, list[str]]  # the command that must pass first, by the name of its rule


class StandingRuleJson(TypedDict):
    id: str
    role: str | None
    folder: str
    command: str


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
def hook(call: Call, *, ask: bool, mark: str | None) -> None:
    """Judge one tool call, given as JSON on standard input.

    Exit 0 lets it run. Exit 2 blocks it, with the reason on standard error.

    Example:
      echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | orgos gate hook
    """
    # A real `orgos gate hook` goes straight to hook.py. This path serves --help, and callers inside a process.
    options = {"--root": call.root, "--as": call.identity, "--mark": mark}
    argv = [f"{name}={value}" for name, value in options.items() if value]
    if ask:
        argv.append("--ask")
    click.get_current_context().exit(respond(argv))


@gate.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="COMMAND", nargs=-1, required=True)
def explain(call: Call, words: tuple[str, ...]) -> None:
    """Show the verdict on a shell command, without running it.

    Quote the command, or give - to read it from standard input.

    Example:
      orgos gate explain 'cd site && git reset --hard' --as cto
    """
    written = base.text_or_stdin(words[0]) if len(words) == 1 else shlex.join(words)
    root = call.company.root
    cwd = Path.cwd()
    if call.root and not cwd.is_relative_to(root):
        cwd = root  # whoever names the company from outside means a command that is run in it
    role = os.environ.get("ORGOS_ROLE") or call.identity
    _, verdict = judge_in_company(str(root), shell_call(written, str(cwd)), role)
    explanation = _verdict_json(verdict)
    call.show(explanation, _verdict_text(explanation))


@gate.command()
def rules(call: Call) -> None:
    """List the standing rules, which `decision approve --always` makes.

    Example:
      orgos gate rules
    """
    with call.read() as snap:
        standing = [_rule_json(rule) for rule in approvals.standing_rules(snap)]
    rows = ((rule["id"], rule["role"], rule["folder"], rule["command"]) for rule in standing)
    listing = base.table(("id", "role", "folder", "command"), rows, "There are no standing rules.")
    if standing:
        listing += "\nEach covers any content in the files that its command is given."
    call.show(standing, listing)


@gate.command()
@click.argument("name", metavar="ID")
def revoke(call: Call, name: str) -> None:
    """End a standing rule, so that its action is held again.

    Example:
      orgos gate revoke let-cto-run-git-push
    """
    with call.act() as tx:
        rule = approvals.revoke(tx, name)
    call.show(_rule_json(rule), f"Revoked. This is held again: {rule.action.command}")


def _verdict_json(verdict: Verdict) -> VerdictJson:
    return VerdictJson(
        verdict=verdict.outcome,
        reasons=[
            FindingJson(rule=finding.rule, action=finding.outcome, reason=finding.reason)
            for finding in dict.fromkeys(verdict.findings)
        ],
        requires={check.rule.name: list(check.rule.require) for check in verdict.checks},
    )


def _verdict_text(explanation: VerdictJson) -> str:
    lines: list[str] = [explanation["verdict"]]
    for finding in explanation["reasons"]:
        lines.append(f"  {finding['action']} ({finding['rule']}): {finding['reason']}")
    for rule, required in explanation["requires"].items():
        lines.append(f"  first ({rule}): `{shlex.join(required)}` must pass")
    return "\n".join(lines)


def _rule_json(rule: approvals.Approval) -> StandingRuleJson:
    action = rule.action
    return StandingRuleJson(
        id=rule.decision, role=action.role or None, folder=action.folder, command=action.command
    )
