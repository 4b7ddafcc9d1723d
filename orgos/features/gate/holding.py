"""Acting on a verdict: run the checks, ask the founder, and spend an approval."""

import json
import os
import re
import shlex

from orgos.core.company import Company
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import asking, record
from orgos.features.deliverables import clearance
from orgos.features.gate import approvals
from orgos.features.gate.approvals import Action
from orgos.features.gate.calls import Call
from orgos.features.gate.checks import first_failure
from orgos.features.gate.given import given
from orgos.features.gate.judge import Verdict
from orgos.features.gate.place import Place
from orgos.files import text, times

MAX_HELD = 20_000  # characters
QUIET_HOURS = 24  # after a rejection
_CD = r"""(?s)cd +("\$ORGOS_ROOT"/)?('[^']*'|"[^"$`\\]*"|[\w/.+@-]+) *&& *(.+)"""


def objection(company: Company, call: Call, place: Place, verdict: Verdict) -> str | None:
    """What to tell the agent, or None if the call may run."""
    if verdict.action == "refuse":
        propose = any(finding.rule == "protected" for finding in verdict.findings)
        advice = (
            "To ask for the change, see: orgos propose --help" if propose else "Send the founder a signal."
        )
        return f"Refused by the gate: this {verdict.reason}. Do not try another way. {advice}"
    if failure := first_failure(verdict.checks, call, place):
        return f"Blocked by the gate: {failure}"
    if verdict.action == "pass":
        return None
    if len(call.text) > MAX_HELD:
        limit = f"At over {MAX_HELD} characters it is too long to review: run that part by itself."
        return f"Refused by the gate: this {verdict.reason}. {limit}"
    with company.write(place.role) as tx:
        return _hold(tx, call, verdict)


def question(call: Call, place: Place, verdict: Verdict) -> str | None:
    """What to ask a person at the keyboard, or None if the call may run."""
    reasons = [f"this {verdict.reason}."] if verdict.reason else []
    if failure := first_failure(verdict.checks, call, place):
        reasons.append(failure)
    return f"orgos: {' And '.join(reasons)}"[:4000] if reasons else None


def _hold(tx: Transaction, call: Call, verdict: Verdict) -> str | None:
    action = _action(call, tx)
    if approvals.spend(tx, action):
        return None
    question = _question(tx, call, action, _without_secrets(verdict.reason))
    for last in record.with_key(tx, question.key)[-1:]:
        if last.state == "rejected" and tx.now - (last.settled or 0) < QUIET_HOURS * times.HOUR:
            return f"The founder rejected this ({last.id}). Do not try another way. {last.note}".strip()
    sent = given(call, verdict)
    if (
        sent
        and (tx.root / "protocols/checklists").exists()
        and clearance.use_pass(tx, action.role, verdict.findings[0].rule, *sent)
    ):
        return None
    decision, _ = asking.ask(tx, question)
    then = "A signal will bring you the verdict." if action.role else "Once it is approved, try it again."
    return (
        f"Held for the founder as decision {decision.id}: this {verdict.reason}. "
        f"Do not try another way; go on with other work. {then}"
    )


def _question(tx: Transaction, call: Call, action: Action, reason: str) -> record.Question:
    folder, target = _whereabouts(tx, action.folder)
    block = asking.fenced(action.command)
    back = f" From another folder, put `cd {target} && ` before it." if call.input is None else ""
    return record.Question(
        title=f"Let {action.role or 'an agent'} run: {text.one_line(action.command, 120)}",
        why=text.one_line(f"The gate held this, because it {reason}.", 1000),
        recommend="Approve only if you expected this. It cannot be undone.",
        blocks=(f"{action.role or 'the agent'}'s next step",),
        body=f"In {text.inline(folder, 500)}:\n\n{block}",
        key=text.digest(json.dumps(action)),
        kind=approvals.KIND,
        data=action._asdict(),
        on_approval=f"The gate now lets exactly this through, in {folder}.{back}\n\n{block}",
        standing=True,
    )


def _whereabouts(tx: Transaction, folder: str) -> tuple[str, str]:
    """The folder in words and for `cd`. Within the company, neither holds a path of this machine."""
    if folder.partition("/")[0] == "..":
        outside = os.path.normpath(tx.root / folder)
        return outside, shlex.quote(outside)
    words = "the company's root" if folder == "." else f"the company's folder {folder}"
    return words, f'"$ORGOS_ROOT"/{shlex.quote(folder)}'


def _action(call: Call, tx: Transaction) -> Action:
    command, folder = _without_secrets(call.text.strip()), call.cwd
    # A role that is woken starts in its own folder, and has to get back to where it was.
    while match := re.fullmatch(_CD, command):
        start = str(tx.root) if match[1] else folder
        command, folder = match[3], os.path.realpath(os.path.join(start, match[2].strip("'\"")))
    return Action(tx.actor, command, os.path.relpath(folder, tx.root))


def _without_secrets(written: str) -> str:
    """With each secret of the environment as its variable, because the command goes into files."""
    for name, value in os.environ.items():
        if len(value) >= 12 and re.search("(TOKEN|KEY|SECRET|PASSWORD)$", name):
            written = written.replace(value, f"${{{name}}}")
    return written.encode(errors="replace").decode()  # as the journal will have it
