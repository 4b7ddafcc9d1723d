"""Rules that the record suggests, each an item of the queue that one answer applies."""

from collections.abc import Iterator
from functools import partial

from orgos.core.reports.items import Answer, Choice, Item
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import asking, record, standing, verdicts
from orgos.features.decisions.record import Decision
from orgos.features.desk import RULE, RULE_ANSWERS
from orgos.files import text
from orgos.files.errors import OrgosError


def propose_standing_rules(snap: Snapshot) -> Iterator[Item]:
    """One item for each question that the founder has approved every time that a role asked it."""
    for tally in standing.ready_for_rule(snap):
        last = record.get(snap, tally.last)
        if last and (last.question.standing or asking.allows_standing_rule(snap, last.question)):
            yield _proposal(last, tally.role, approvals=tally.approved)


def _proposal(last: Decision, role: str, approvals: int) -> Item:
    effect = f"Approves this for {role} from now on, without asking you. That includes any that waits now."
    if last.question.standing:
        effect += " It covers any content in the files that the command is given."
    make = Choice(verb="yes", label="Make it standing", effect=effect)
    effect = f"Leaves {role} to ask you each time, and this is not proposed again."
    decline = Choice(verb="no", label="Keep asking me", effect=effect)
    return Item(
        kind=RULE,
        id=text.digest(f"{role} {last.question.key}"),
        title=f"Approved {approvals} times of {approvals}: make it standing? {last.question.title}",
        since=last.settled or last.asked,
        command="orgos review",
        apply_answer=partial(_apply_answer, last, role),
        role=role,
        facts=f"a rule for {role}",
        priority="low",
        path=last.path,
        data={"approved": approvals, "asked": approvals},
        choices=(make, decline),
    )


def _apply_answer(last: Decision, role: str, tx: Transaction, answer: Answer) -> str:
    question = last.question
    if answer.verb == "no":
        standing.set_rule(tx, last, role, "declined")
        return "It stays your decision each time."
    if answer.verb not in ("yes", "always"):
        raise OrgosError(RULE_ANSWERS)
    if question.standing:
        # The gate keeps its own rules, from approvals with `always`. With no asker, nobody is told to run it now.
        held, _ = asking.ask(tx, question, asker="")
        verdicts.approve(tx, held.id, note=answer.text, always=True)
        undo = f"orgos gate revoke {held.id}"
    else:
        _approve_waiting(tx, question.key, role, note=answer.text)
        undo = f"orgos decision revoke {last.id}"
    standing.set_rule(tx, last, role, "standing")
    return f"Now standing: {text.sentence(question.title)} To end it: {undo}"


def _approve_waiting(tx: Transaction, key: str, role: str, note: str) -> None:
    """The new rule also covers the same question where this role alone is asking it now."""
    for decision in record.with_key(tx, key):
        if decision.state == "waiting" and decision.askers == (role,) and not decision.question.options:
            verdicts.approve(tx, decision.id, note=note)
