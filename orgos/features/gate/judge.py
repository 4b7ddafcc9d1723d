"""The verdict on a tool call. It looks at files, and changes and runs nothing."""

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from orgos.features.gate.call_site import CallSite, within
from orgos.features.gate.calls import ToolCall
from orgos.features.gate.changes import changes_of
from orgos.features.gate.policy import Policy, Rule, Step
from orgos.features.gate.policy_cache import load_policy
from orgos.features.gate.protected import protected_area
from orgos.features.gate.rules import BuiltInRule, Reasons, databases, deletes, git, identity, outside
from orgos.features.gate.rules.phrases import is_dry_run
from orgos.features.gate.rules.tools import judge_mcp_tool
from orgos.features.gate.shell.command import Command

PROTECTED = "protected"  # the name of the rule that refuses a change to a protected file
_MAX_REASONS = 5

Outcome = Literal["pass", "hold", "refuse"]


class Finding(NamedTuple):
    rule: str
    outcome: Literal["hold", "refuse"]
    reason: str  # it completes the sentence "This ..."


class Check(NamedTuple):
    """A rule whose `require` must pass before this step."""

    rule: Rule
    step: Step


class Verdict(NamedTuple):
    findings: list[Finding]
    checks: list[Check]
    steps: list[Step]
    steps_until_finding: list[Step]  # the first step that has a finding is the last of them

    @property
    def outcome(self) -> Outcome:
        if any(finding.outcome == "refuse" for finding in self.findings):
            return "refuse"
        return "hold" if self.findings else "pass"

    @property
    def reason(self) -> str:
        """The reasons for the outcome. A refused call does not list what would only be held."""
        outcome = self.outcome
        reasons = dict.fromkeys(finding.reason for finding in self.findings if finding.outcome == outcome)
        return "; ".join(list(reasons)[:_MAX_REASONS])


def judge_in_company(root: str, call: ToolCall, role: str | None) -> tuple[CallSite, Verdict]:
    """Judge a call by the company's own policy. Raises OrgosError if gates.yaml is broken."""
    site = CallSite(root=root, cwd=call.cwd, home=os.path.realpath(os.path.expanduser("~")), role=role)
    return site, judge(call, site, load_policy(root))


def judge(call: ToolCall, site: CallSite, policy: Policy) -> Verdict:
    role = policy.role_id(site.role)
    verdict = Verdict(findings=[], checks=[], steps=list(_steps(call, site)), steps_until_finding=[])
    for step in verdict.steps:
        if not verdict.findings:
            verdict.steps_until_finding.append(step)
        rules = [rule for rule in policy.rules if rule.applies(step, site, role)]
        verdict.checks.extend(Check(rule=rule, step=step) for rule in rules if rule.require)
        verdict.findings.extend(_refusals(step, site, policy))
        verdict.findings.extend(_findings_under(rules, step))
    return verdict


def _steps(call: ToolCall, site: CallSite) -> Iterator[Step]:
    """The call as a whole, and then each command of its shell text."""
    whole = Command(words=(), cwd=call.cwd, stdin=call.content)
    reasons = judge_mcp_tool(call) | _judge_file_tool(call, whole, site)
    yield Step(tool=call.tool, command=whole, changes=call.changes, reasons=reasons)
    if call.shell is None:
        return
    from orgos.features.gate.shell.reader import read_commands  # a file tool has no need of tree-sitter

    reading = read_commands(call.shell, call.cwd, site.variables)
    for command in reading.commands:
        reasons = _judge_command(command, site)
        yield Step(tool=call.tool, command=command, changes=list(changes_of(command)), reasons=reasons)
    if reading.unread:
        reasons = {"unreadable": f"cannot be judged, because {reading.unread[0]}"}
        yield Step(tool=call.tool, command=whole, changes=(), reasons=reasons)


def _judge_file_tool(call: ToolCall, whole: Command, site: CallSite) -> Reasons:
    """Its changes are judged as the shell commands that would make them."""
    deleted = [change.word for change in call.changes if change.kind == "delete"]
    written = [change.word for change in call.changes if change.kind == "write"]
    reasons: Reasons = {}
    if deleted:
        reasons |= _judge_command(whole._replace(words=("rm", "-r", "--", *deleted)), site)
    if written and (loss := deletes.overwrite(whole._replace(outputs=tuple(written)), site)):
        reasons["delete"] = loss
    return reasons


def _judge_command(command: Command, site: CallSite) -> Reasons:
    reasons: dict[BuiltInRule, str | None] = {}
    reasons["founder"] = identity.impersonates(command, site.role)
    if is_dry_run(command):
        # The shell makes its redirects all the same.
        reasons["delete"] = deletes.overwrite(command._replace(words=()), site)
    else:
        reasons["delete"] = deletes.wide_delete(command, site) or deletes.overwrite(command, site)
        if command.name == "git":
            reasons["git-discard"] = git.discard(command)
            reasons["force-push"] = git.force_push(command)
            reasons["unreadable"] = git.unknown_verb(command)
        else:
            reasons["database"] = databases.drops_database(command)
            reasons["publish"] = outside.publishes(command)
            reasons["destroy"] = outside.destroys(command, site)
    return {name: reason for name, reason in reasons.items() if reason}


def _refusals(step: Step, site: CallSite, policy: Policy) -> Iterator[Finding]:
    """What no rule of gates.yaml can allow."""
    command = step.command
    if "founder" in step.reasons:
        yield Finding(rule="founder", outcome="refuse", reason=step.reasons["founder"])
    if command.remote:
        return  # its paths are another machine's, whatever they are called
    for change in step.changes:
        path = command.path(change.word)
        if command.name == "mkdir" and os.path.isdir(path):
            continue  # `mkdir -p roles` changes nothing
        if area := protected_area(path, site.root, policy.protect, recursive=change.recursive):
            reason = f"changes {area}, which only the founder may change"
            yield Finding(rule=PROTECTED, outcome="refuse", reason=reason)
        if change.kind == "write" and within(path, os.path.join(site.root, "signals")):
            # The signal's text is the input of `cat > file`, or the arguments of `echo` or `printf`.
            signal = command.stdin or " ".join(command.args).replace("\\n", "\n")
            if identity.signed_by_founder(signal):
                yield Finding(
                    rule="founder", outcome="refuse", reason="writes a signal in the founder's name"
                )


def _findings_under(rules: list[Rule], step: Step) -> Iterator[Finding]:
    """The built-in holds that none of these rules allows, and the rules' own holds and refusals."""
    allowed: set[BuiltInRule] = set()
    for rule in rules:
        if rule.action == "allow":
            # A rule that names no built-in rule lifts every hold on the step.
            allowed.update(rule.builtin or step.reasons)
    for name, reason in step.reasons.items():
        # `_refusals` has reported the founder rule already.
        if name != "founder" and name not in allowed:
            yield Finding(rule=name, outcome="hold", reason=reason)
    for rule in rules:
        if rule.action in ("hold", "refuse"):
            reason = f"meets the rule {rule.name} in gates.yaml{rule.why_in_brackets}"
            yield Finding(rule=rule.name, outcome=rule.action, reason=reason)
