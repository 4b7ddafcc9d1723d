"""Acting on a verdict: run the checks, ask the founder, and spend an approval."""

import json
import os
import re
import shlex
from pathlib import Path

from orgos.core.company import Company
from orgos.core.runner import logs
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import asking, record, stale
from orgos.features.decisions.record import Decision, Question
from orgos.features.deliverables import clearance
from orgos.features.gate import approvals, file_previews
from orgos.features.gate.approvals import Action, Digests
from orgos.features.gate.call_site import CallSite
from orgos.features.gate.calls import ToolCall
from orgos.features.gate.checks import first_failure
from orgos.features.gate.given_files import GivenFile, given_files
from orgos.features.gate.held_arguments import held_arguments
from orgos.features.gate.judge import PROTECTED, Verdict
from orgos.files import text, times

MAX_HELD = 20_000  # characters
QUIET_HOURS = 24  # after a rejection, the founder is not asked the same again for so long
_MAX_PROMPT = 4000  # characters
_MIN_SECRET = 12  # characters; a shorter value could be any word
# `cd FOLDER && REST`, where the folder is plain text, or starts at "$ORGOS_ROOT" as `_describe_folder` writes it.
_LEADING_CD = (
    r"""(?s)cd +(?P<from_root>"\$ORGOS_ROOT"/)?(?P<folder>'[^']*'|"[^"$`\\]*"|[\w/.+@-]+) *&& *(?P<rest>.+)"""
)


def objection_for_agent(company: Company, call: ToolCall, site: CallSite, verdict: Verdict) -> str | None:
    """What to tell the agent, or None if the call may run."""
    if verdict.outcome == "refuse":
        return _refusal(verdict)
    # Checks come first, so that no approval is spent on a call that one of them blocks.
    if failure := first_failure(verdict.checks, call, site):
        return f"Blocked by the gate: {failure}"
    if verdict.outcome == "pass":
        return None
    if len(call.text) > MAX_HELD:
        limit = f"At over {MAX_HELD} characters it is too long to review: run that part by itself."
        return f"Refused by the gate: this {verdict.reason}. {limit}"
    files = given_files(call, site, verdict)
    # The lock is taken only now, because it must not be held while a check runs or a large file is read.
    with company.write(site.role) as tx:
        return _hold(tx, call, verdict, files)


def prompt_for_person(call: ToolCall, site: CallSite, verdict: Verdict) -> str | None:
    """What to ask a person at the keyboard, or None if the call may run."""
    reasons = []
    if verdict.reason:
        reasons.append(f"this {verdict.reason}.")
    if failure := first_failure(verdict.checks, call, site):
        reasons.append(failure)
    if not reasons:
        return None
    prompt = "orgos: " + " And ".join(reasons)
    return prompt[:_MAX_PROMPT]


def _refusal(verdict: Verdict) -> str:
    advice = "Send the founder a signal."
    if any(finding.rule == PROTECTED for finding in verdict.findings):
        advice = "To ask for the change, see: orgos propose --help"
    return f"Refused by the gate: this {verdict.reason}. Do not try another way. {advice}"


def _hold(tx: Transaction, call: ToolCall, verdict: Verdict, files: list[GivenFile]) -> str | None:
    """Ask the founder, unless their approval, their rejection or a checklist has answered already."""
    action = _action_of(tx, call)
    digests = _digests(files)
    if approvals.spend(tx, action, digests):
        return None
    reason = verdict.reason
    if changed := approvals.changed_since_approval(tx, action, digests):
        names = text.one_line(", ".join(changed), limit=300)
        reason += f", and {names} changed after it was approved"
    question = _question(tx, call, action, files, reason=_without_secrets(reason))
    # The founder's rejection outranks a checklist's pass.
    if rejected := _recent_rejection(tx, question):
        return f"The founder rejected this ({rejected.id}). Do not try another way. {rejected.note}".strip()
    if _use_checklist_pass(tx, call, verdict):
        return None
    decision, _ = asking.ask(tx, question)
    if action.role:  # only a role can withdraw a question
        for outdated in approvals.outdated(tx, action, digests):
            stale.withdraw(tx, outdated.id, note=f"Its files have changed, so {decision.id} takes its place.")
    what_next = "A signal will bring you the verdict."
    if not action.role:  # only a role has an inbox
        what_next = "Once it is approved, try it again."
    return (
        f"Held for the founder as decision {decision.id}: this {reason}. "
        f"Do not try another way; go on with other work. {what_next}"
    )


def _recent_rejection(tx: Transaction, question: Question) -> Decision | None:
    earlier = record.with_key(tx, question.key)
    if not earlier:
        return None
    last = earlier[-1]
    if last.state != "rejected":
        return None
    seconds_since = tx.now - (last.settled or 0)
    return last if seconds_since < QUIET_HOURS * times.HOUR else None


def _use_checklist_pass(tx: Transaction, call: ToolCall, verdict: Verdict) -> bool:
    """A deliverable that passed its checklist may be published once without the founder, if the checklist says so."""
    held = held_arguments(call, verdict)
    if held is None or not (tx.root / "protocols/checklists").exists():
        return False
    return bool(clearance.use_pass(tx, tx.actor, held.rule, held.words, held.cwd))


def _question(
    tx: Transaction, call: ToolCall, action: Action, files: list[GivenFile], reason: str
) -> Question:
    asker = action.role or "an agent"
    blocked = action.role or "the agent"
    folder, cd_target = _describe_folder(tx, action.folder)
    command = asking.fenced(action.command)
    permission = f"The gate now lets exactly this through, in {folder}."
    if call.input is None:  # it is shell
        permission += f" From another folder, put `cd {cd_target} && ` before it."
    if files:
        permission += " Unless it was approved always, it is held again if a file that it is given changes."
    details = f"In {text.inline(folder, limit=500)}:\n\n{command}\n\n{file_previews.describe(tx, files)}"
    return Question(
        title=f"Let {asker} run: {text.one_line(action.command, limit=120)}",
        why=text.one_line(f"The gate held this, because it {reason}.", limit=1000),
        recommend="Approve only if you expected this. It cannot be undone.",
        blocks=(f"{blocked}'s next step",),
        body=details.strip(),
        key=_key(action, _digests(files)),
        kind=approvals.QUESTION_KIND,
        data={**action._asdict(), "files": _digests(files)},
        on_approval=f"{permission}\n\n{command}",
        standing=True,
    )


def _digests(files: list[GivenFile]) -> Digests:
    return {file.name: file.digest for file in files}


def _key(action: Action, digests: Digests) -> str:
    """The same action with the same content has the same key, so a retry joins the decision that waits."""
    content = json.dumps(digests, sort_keys=True) if digests else ""
    return text.digest(json.dumps(action) + content)


def _describe_folder(tx: Transaction, folder: str) -> tuple[str, str]:
    """The folder in words and for `cd`. Within the company, neither holds a path of this machine."""
    if folder.partition("/")[0] == "..":
        outside = os.path.normpath(tx.root / folder)
        return outside, shlex.quote(outside)
    words = "the company's root" if folder == "." else f"the company's folder {folder}"
    return words, f'"$ORGOS_ROOT"/{shlex.quote(folder)}'


def _action_of(tx: Transaction, call: ToolCall) -> Action:
    command = _without_secrets(call.text.strip())
    folder = call.cwd
    # A role that is woken starts in its own folder, and has to get back to where it was.
    # So `cd site && X` is the same action as X in that folder.
    while cd := re.fullmatch(_LEADING_CD, command):
        start = tx.root if cd["from_root"] else Path(folder)
        folder = os.path.realpath(start / cd["folder"].strip("'\""))
        command = cd["rest"]
    return Action(role=tx.actor, command=command, folder=os.path.relpath(folder, tx.root))


def _without_secrets(written: str) -> str:
    """With each secret of the environment as its variable, because the command goes into files."""
    named = logs.named_secrets()
    for name, value in os.environ.items():
        is_secret = name in named or name.endswith(("TOKEN", "KEY", "SECRET", "PASSWORD"))
        if len(value) >= _MIN_SECRET and is_secret:
            written = written.replace(value, "${" + name + "}")
    return written.encode(errors="replace").decode()  # as the journal will have it
