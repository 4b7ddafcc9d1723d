"""Decisions in the founder's queue and in the evening report. Every brief imports this."""

from collections.abc import Iterator
from functools import partial

from orgos.core.reports import page
from orgos.core.reports.items import Answer, Item
from orgos.core.reports.page import Entry, Rank, Section, Subject
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import pages, record
from orgos.features.decisions.events import DecisionWithdrawn
from orgos.features.decisions.record import Decision, Question
from orgos.files import text, times
from orgos.files.queries import Bookmark

_OPTIONS_WIDTH = 200  # characters, which a decision's options share


def queue_items(snap: Snapshot) -> Iterator[Item]:
    for decision in record.waiting(snap):
        item = _item(snap, decision)
        if decision.queries:
            from orgos.features.decisions import exchange  # here, since few decisions have any

            facts = f"{item.facts}, {exchange.standing(snap, decision)}"
            item = item._replace(facts=facts, exchange=exchange.turns(snap, decision))
        yield item


def withdrawn_section(snap: Snapshot, since: Bookmark) -> Section:
    """The questions that left the queue with no verdict, newest first."""
    entries = []
    for event in reversed(snap.journal.since(since, DecisionWithdrawn, newest=page.LINES)):
        decision = record.get(snap, event.decision)
        if decision and decision.state == "withdrawn" and decision.asker == event.asker:
            entry = f"**{text.inline(event.title)}** ({text.inline(event.actor)})"
            words = f"{entry}: {text.inline(event.note, limit=200)}" if event.note else entry
            entries.append(Entry(words, subject=Subject("file", decision.path)))
    return Section(
        title="Withdrawn questions", entries=entries, see_more="orgos decision list --all", rank=Rank.NOTICES
    )


def two_way_section(snap: Snapshot, since: Bookmark) -> Section:
    """What went ahead without the founder, newest first."""
    entries = []
    for decision in reversed(record.history(snap, since.at)):
        if decision.state == "recorded":
            question = decision.question
            who = text.inline(decision.asker or "you")
            words = f"**{text.inline(question.title)}** ({who}): {text.inline(question.why)}"
            entries.append(Entry(words, subject=Subject("file", decision.path)))
    return Section(
        title="Two-way decisions", entries=entries, see_more="orgos decision list --all", rank=Rank.TO_CHECK
    )


def _item(snap: Snapshot, decision: Decision) -> Item:
    from orgos.features.decisions import choices  # here, so that a brief with no decision does not load it

    question = decision.question
    offered, obstacle = choices.offered(snap, decision)
    detail = [*_summary_lines(question), *decision.remarks]
    if obstacle:
        detail.insert(0, f"It cannot be approved: {obstacle}")
    return Item(
        kind="decision",
        id=decision.id,
        title=question.title,
        since=decision.asked,
        command=command("decision approve", decision.id),
        apply_answer=partial(_apply_answer, decision.id),
        role=decision.asker,
        facts=_facts(snap, decision),
        detail=tuple(detail),
        options=question.options,
        blocks=len(question.blocks) + len(decision.askers),  # each asker waits too
        path=decision.path,
        data={"door": question.door, "why": question.why, "recommendation": question.recommend or None},
        choices=offered,
        needed_by=decision.needed_by,
        body=pages.details(question),
        irreversible=True,
    )


def _facts(snap: Snapshot, decision: Decision) -> str:
    facts = ["one-way"]
    if decision.askers:
        facts.append("from " + ", ".join(decision.askers))
    facts.append(f"waiting {times.span(snap.now - decision.asked)}")
    if decision.needed_by:
        needed = "was needed" if decision.needed_by <= snap.now else "needed"
        facts.append(f"{needed} by {snap.when(decision.needed_by)}")
    return ", ".join(facts)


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
