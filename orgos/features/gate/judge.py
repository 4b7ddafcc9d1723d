"""The verdict on a tool call. It looks at files, and changes and runs nothing."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from orgos.features.gate.calls import Call
from orgos.features.gate.changes import changes
from orgos.features.gate.place import Place, within
from orgos.features.gate.policy import Policy, Rule, Step, applies, load
from orgos.features.gate.protected import protected
from orgos.features.gate.rules import databases, deletes, git, identity, outside
from orgos.features.gate.rules.phrases import is_rehearsal
from orgos.features.gate.rules.tools import tool_finding
from orgos.features.gate.shell.command import Command


class Finding(NamedTuple):
    rule: str
    action: str  # hold or refuse
    reason: str


class Check(NamedTuple):
    """A rule whose `require` must pass before this step."""

    rule: Rule
    step: Step


class Verdict(NamedTuple):
    findings: list[Finding]
    checks: list[Check]
    steps: list[tuple[Step, bool]]  # in order, and whether each has a finding

    @property
    def action(self) -> str:
        """refuse, hold or pass."""
        actions = {finding.action for finding in self.findings}
        return "refuse" if "refuse" in actions else "hold" if actions else "pass"

    @property
    def reason(self) -> str:
        action = self.action
        reasons = dict.fromkeys(finding.reason for finding in self.findings if finding.action == action)
        return "; ".join(list(reasons)[:5])


def judge_in(root: str, call: Call, role: str | None) -> tuple[Place, Verdict]:
    """Judge a call by the company's own policy. Raises OrgosError if gates.yaml is broken."""
    place = Place(root, call.cwd, os.path.realpath(os.path.expanduser("~")), role)
    return place, judge(call, place, load(root))


def judge(call: Call, place: Place, policy: Policy) -> Verdict:
    verdict, role = Verdict([], [], []), policy.role_id(place.role)
    for step in _steps(call, place):
        rules = [rule for rule in policy.rules if applies(rule, step, place, role)]
        verdict.checks.extend(Check(rule, step) for rule in rules if rule.require)
        found = [*_refusals(step, place, policy), *_holds(step, rules)]
        verdict.findings.extend(found)
        verdict.steps.append((step, bool(found)))
    return verdict


def _steps(call: Call, place: Place) -> Iterator[Step]:
    whole = Command((), call.cwd, stdin=call.content)
    found = dict([finding]) if (finding := tool_finding(call)) else {}
    if removed := [change.word for change in call.changes if change.kind == "delete"]:
        found |= _built_in(whole._replace(words=("rm", "-r", "--", *removed)), place)
    if written := [change.word for change in call.changes if change.kind == "write"]:
        loss = deletes.overwrite(whole._replace(outputs=tuple(written)), place)
        found |= {"delete": loss} if loss else {}
    yield Step(call.tool, whole, call.changes, found)
    if call.shell is None:
        return
    from orgos.features.gate.shell.reader import read  # a file tool has no need of tree-sitter

    reading = read(call.shell, call.cwd, place.variables)
    for command in reading.commands:
        yield Step(call.tool, command, list(changes(command)), _built_in(command, place))
    for why in reading.unread[:1]:
        yield Step(call.tool, whole, (), {"unreadable": f"cannot be judged, because {why}"})


def _built_in(command: Command, place: Place) -> dict[str, str]:
    reasons = {"founder": identity.impersonates(command, place.role)}
    if not is_rehearsal(command):
        reasons["delete"] = deletes.wide_delete(command, place) or deletes.overwrite(command, place)
        if command.name == "git":
            reasons |= {"git-discard": git.discard(command), "force-push": git.force_push(command)}
        else:
            reasons["database"] = databases.dropped_database(command)
            reasons["publish"] = outside.publishes(command)
            reasons["destroy"] = outside.destroys(command, place)
    return {name: reason for name, reason in reasons.items() if reason}


def _refusals(step: Step, place: Place, policy: Policy) -> Iterator[Finding]:
    if "founder" in step.builtin:
        yield Finding("founder", "refuse", step.builtin["founder"])
    for change in () if step.command.remote else step.changes:
        path = step.command.path(change.word)
        if step.command.name == "mkdir" and os.path.isdir(path):
            continue
        if area := protected(path, place.root, policy.protect, recursive=change.recursive):
            yield Finding("protected", "refuse", f"changes {area}, which only the founder may change")
        if within(path, os.path.join(place.root, "signals")) and change.kind == "write":
            text = step.command.stdin or " ".join(step.command.args).replace("\\n", "\n")
            if identity.signed_by_founder(text):
                yield Finding("founder", "refuse", "writes a signal in the founder's name")


def _holds(step: Step, rules: list[Rule]) -> Iterator[Finding]:
    allowed = {name for rule in rules if rule.action == "allow" for name in rule.builtin or step.builtin}
    for name, reason in step.builtin.items():
        if name != "founder" and name not in allowed:
            yield Finding(name, "hold", reason)
    for rule in rules:
        if rule.action in ("hold", "refuse"):
            why = f" ({rule.why})" if rule.why else ""
            yield Finding(rule.name, rule.action, f"meets the rule {rule.name} in gates.yaml{why}")
