"""A decision in Markdown, as its file and `decision show` have it.

What agents wrote is quoted, so that none of it can pass for a verdict.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from orgos.core.boot.parts import Subject
from orgos.core.reports.items import Turn
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record
from orgos.features.decisions.record import PLAIN_KIND, Decision, Question
from orgos.files import header, text
from orgos.files.errors import OrgosError


def file_text(snap: Snapshot, decision: Decision) -> str:
    fields = {
        "type": "decision",
        "door": decision.question.door,
        "author": decision.asker,
        "date": snap.iso(decision.asked),
    }
    return header.render(fields, page(snap, decision))


def add_verdict(tx: Transaction, decision: Decision) -> None:
    """Bring the file of a decision that has just been settled up to date."""
    with suppress(OrgosError):  # the file is only a copy, and the verdict stands without it
        if not tx.create(decision.path, file_text(tx, decision)):
            tx.edit(decision.path, lambda old: f"{old}\n{verdict_section(tx, decision)}\n")


def page(snap: Snapshot, decision: Decision, exchange: Sequence[Turn] = ()) -> str:
    question = decision.question
    by_whom = " by " + ", ".join(decision.askers) if decision.askers else ""
    opening = f"# {question.title}\n\nA {question.door} door, asked{by_whom} on {snap.when(decision.asked)}."
    if decision.needed_by:
        opening += f" It is needed by {snap.when(decision.needed_by)}."
    contents = {
        "Why": text.quoted(question.why),
        "Options": "\n".join(f"{number}. {option}" for number, option in enumerate(question.options, 1)),
        "Recommendation": text.quoted(question.recommend),
        "Blocks": "\n".join(f"- {blocked}" for blocked in question.blocks),
        "Details": details(question),
        "Remarks": "\n".join(f"- {remark}" for remark in decision.remarks),
        "Questions": "\n\n".join(f"{turn.speaker}:\n{text.quoted(turn.text)}" for turn in exchange),
    }
    sections = [f"## {heading}\n{content}" for heading, content in contents.items() if content]
    return "\n\n".join([opening, *sections, verdict_section(snap, decision)]).strip()


def subjects(snap: Snapshot, decision_id: str) -> Iterator[Subject]:
    """The question that a verdict answers, for a role that has forgotten it."""
    if decision := record.get(snap, decision_id):
        yield Subject(title="The question", text=page(snap, decision), path=decision.path)


def verdict_section(snap: Snapshot, decision: Decision) -> str:
    """Empty until the decision is settled."""
    if not decision.settled:
        return ""
    who = "the founder's standing rule" if decision.by_rule else "the founder"
    if decision.state == "withdrawn":
        who = decision.asker
    verdict = f"{decision.verdict_label} by {who} on {snap.when(decision.settled)}."
    if decision.option:
        verdict += f" Option {decision.option}: {decision.choice}"
    return f"## Verdict\n{verdict}\n{text.quoted(decision.note)}".strip()


def details(question: Question) -> str:
    if question.kind == PLAIN_KIND:
        return text.quoted(question.body)
    return question.body.strip()  # a feature wrote it, and has fenced what came from an agent
