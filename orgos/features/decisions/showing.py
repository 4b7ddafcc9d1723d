"""Decisions in the founder's queue and in the evening report. Every brief imports this."""

from collections.abc import Iterator
from functools import partial

from orgos.core.reports.items import Answer, Item
from orgos.core.reports.page import Rank, Section
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import pages, record
from orgos.features.decisions.record import Question
from orgos.files import text, times
from orgos.files.queries import Bookmark

_OPTIONS_WIDTH = 200  # characters, which a decision's options share


def queue_items(snap: Snapshot) -> Iterator[Item]:
    for decision in record.waiting(snap):
        question = decision.question
        from_whom = ", from " + ", ".join(decision.askers) if decision.askers else ""
        yield Item(
            kind="decision",
            id=decision.id,
            title=question.title,
            since=decision.asked,
            command=command("decision approve", decision.id),
            apply_answer=partial(_apply_answer, decision.id),
            role=decision.asker,
            facts=f"one-way{from_whom}, waiting {times.span(snap.now - decision.asked)}",
            detail=(*_summary_lines(question), *decision.remarks),
            options=question.options,
            blocks=len(question.blocks) + len(decision.askers),  # each asker waits too
            path=decision.path,
            data={"door": question.door, "why": question.why, "recommendation": question.recommend or None},
            verbs=("yes", "no", "always") if question.standing else ("yes", "no"),
            body=pages.details(question),
            irreversible=True,
        )


def two_way_section(snap: Snapshot, since: Bookmark) -> Section:
    """What went ahead without the founder, newest first."""
    entries = []
    for decision in reversed(record.history(snap, since.at)):
        if decision.state == "recorded":
            question = decision.question
            who = text.inline(decision.asker or "you")
            entries.append(f"**{text.inline(question.title)}** ({who}): {text.inline(question.why)}")
    return Section(
        title="Two-way decisions", entries=entries, see_more="orgos decision list --all", rank=Rank.TO_CHECK
    )


def _summary_lines(question: Question) -> list[str]:
    options = [text.one_line(option, _OPTIONS_WIDTH // len(question.options)) for option in question.options]
    recommendation = question.recommend
    if question.recommended:
        recommendation = f"option {question.recommended}, {question.recommend}"
    contents = {
        "Why": question.why,
        "Options": "; ".join(f"{number}. {option}" for number, option in enumerate(options, 1)),
        "Recommended": recommendation,
        "Blocks": "; ".join(question.blocks),
    }
    return [f"{label}: {content}" for label, content in contents.items() if content]


def _apply_answer(decision_id: str, tx: Transaction, answer: Answer) -> str:
    from orgos.features.decisions import verdicts  # here, so that a brief does not load it

    return verdicts.apply_answer(tx, decision_id, answer)
