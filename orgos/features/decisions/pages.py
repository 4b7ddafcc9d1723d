"""A decision in Markdown, as its file and `decision show` have it.

What agents wrote is quoted, so that none of it can pass for a verdict.
"""

from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions.record import PLAIN_KIND, Decision, Question
from orgos.files import header, text


def file_text(snap: Snapshot, decision: Decision) -> str:
    fields = {
        "type": "decision",
        "door": decision.question.door,
        "author": decision.asker,
        "date": snap.iso(decision.asked),
    }
    return header.render(fields, page(snap, decision))


def page(snap: Snapshot, decision: Decision) -> str:
    question = decision.question
    by_whom = " by " + ", ".join(decision.askers) if decision.askers else ""
    opening = f"# {question.title}\n\nA {question.door} door, asked{by_whom} on {snap.when(decision.asked)}."
    contents = {
        "Why": text.quoted(question.why),
        "Options": "\n".join(f"{number}. {option}" for number, option in enumerate(question.options, 1)),
        "Recommendation": text.quoted(question.recommend),
        "Blocks": "\n".join(f"- {blocked}" for blocked in question.blocks),
        "Details": details(question),
        "Remarks": "\n".join(f"- {remark}" for remark in decision.remarks),
    }
    sections = [f"## {heading}\n{content}" for heading, content in contents.items() if content]
    return "\n\n".join([opening, *sections, verdict_section(snap, decision)]).strip()


def verdict_section(snap: Snapshot, decision: Decision) -> str:
    """Empty until the decision is settled."""
    if not decision.settled:
        return ""
    who = "the founder's standing rule" if decision.by_rule else "the founder"
    verdict = f"{decision.verdict_label} by {who} on {snap.when(decision.settled)}."
    if decision.option:
        verdict += f" Option {decision.option}: {decision.choice}"
    return f"## Verdict\n{verdict}\n{text.quoted(decision.note)}".strip()


def details(question: Question) -> str:
    if question.kind == PLAIN_KIND:
        return text.quoted(question.body)
    return question.body.strip()  # a feature wrote it, and has fenced what came from an agent
