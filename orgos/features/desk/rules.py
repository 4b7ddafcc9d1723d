"""Rules that the record suggests, each an item of the queue that one answer applies."""

from collections.abc import Iterator
from functools import partial

from orgos.core.reports.items import Answer, Item
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import asking, record, standing, verdicts
from orgos.features.decisions.record import Decision
from orgos.features.desk import RULE, RULE_ANSWERS
from orgos.files import text
from orgos.files.errors import OrgosError


def items(snap: Snapshot) -> Iterator[Item]:
    for tally in standing.ready_for_rule(snap):
        last = record.get(snap, tally.last)
        if last and (last.question.standing or asking.allows_standing_rule(snap, last.question)):
            title, count = last.question.title, tally.approved
            yield Item(
                RULE,
                text.digest(f"{tally.role} {last.question.key}"),
                f"Approved {count} times of {count}: make it standing? {title}",
                last.settled or last.asked,
                "orgos review",
                partial(_answer, last, tally.role),
                role=tally.role,
                facts=f"a rule for {tally.role}",
                detail=(
                    f"With yes, {tally.role} no longer waits for you on this. With no, it is not proposed again.",
                ),
                priority="low",
                path=last.path,
                data={"approved": count, "asked": count},
                verbs=("yes", "no"),
            )


def _answer(last: Decision, role: str, tx: Transaction, said: Answer) -> str:
    question = last.question
    if said.verb == "no":
        standing.set_rule(tx, last, role, "declined")
        return "It stays your decision each time."
    if said.verb not in ("yes", "always"):
        raise OrgosError(RULE_ANSWERS)
    if question.standing:
        # The gate keeps its own rules, from approvals with `always`. With no asker, nobody is told to run it now.
        held, _ = asking.ask(tx, question, asker="")
        verdicts.approve(tx, held.id, note=said.text, always=True)
        undo = f"orgos gate revoke {held.id}"
    else:
        undo = f"orgos decision revoke {last.id}"
        for waiting in record.with_key(tx, question.key):
            if waiting.state == "waiting" and waiting.askers == (role,) and not waiting.question.options:
                verdicts.approve(tx, waiting.id, note=said.text)
    standing.set_rule(tx, last, role, "standing")
    return f"Now standing: {question.title}. To end it: {undo}"
