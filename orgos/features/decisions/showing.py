"""A decision as a file, as an item of the founder's queue, and in a boot. Every boot imports this."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from orgos.core.boot.parts import MAX_NAMED, BootStep, Part
from orgos.core.reports.items import Answer, Item
from orgos.core.reports.page import Rank, Section
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.decisions import record
from orgos.features.decisions.record import Decision
from orgos.files import header, text, times

if TYPE_CHECKING:
    from orgos.core.state.transaction import Transaction
    from orgos.files.queries import Bookmark


def option_number(options: tuple[str, ...], named: str) -> int | None:
    """The option with this number, or else this text."""
    numbers, texts = [str(n + 1) for n in range(len(options))], [option.casefold() for option in options]
    for wanted in (named.casefold(), named.casefold().removeprefix("option ")):
        for names in (numbers, texts):
            if wanted in names:
                return names.index(wanted) + 1
    return None


def file(snap: Snapshot, decision: Decision) -> str:
    fields = {"type": "decision", "door": decision.question.door, "author": decision.asker}
    return header.render({**fields, "date": snap.iso(decision.asked)}, page(snap, decision))


def page(snap: Snapshot, decision: Decision) -> str:
    """What agents wrote is quoted, so that none of it can pass for a verdict."""
    question = decision.question
    parts = {
        "Why": text.quoted(question.why),
        "Options": "\n".join(f"{n}. {option}" for n, option in enumerate(question.options, 1)),
        "Recommendation": text.quoted(question.recommend),
        "Blocks": "\n".join(f"- {blocked}" for blocked in question.blocks),
        "Details": _details(question),
        "Remarks": "\n".join(f"- {remark}" for remark in decision.remarks),
    }
    asked = f"A {question.door} door, asked{decision.asker and ' by '}{', '.join(decision.askers)}"
    sections = (f"## {name}\n{words}" for name, words in parts.items() if words)
    opening = f"# {question.title}\n\n{asked} on {snap.when(decision.asked)}."
    return "\n\n".join([opening, *sections, verdict(snap, decision)]).strip()


def verdict(snap: Snapshot, decision: Decision) -> str:
    if not decision.settled:
        return ""
    chosen = f" Option {decision.option}: {decision.choice}" if decision.option else ""
    by = "the founder's standing rule" if decision.by_rule else "the founder"
    said = f"{decision.said} by {by} on {snap.when(decision.settled)}.{chosen}"
    return f"## Verdict\n{said}\n{text.quoted(decision.note)}".strip()


def items(snap: Snapshot) -> Iterator[Item]:
    for decision in record.waiting(snap):
        question, who = decision.question, ", ".join(decision.askers)
        advised = question.recommended
        options = "; ".join(
            f"{n}. {text.one_line(option, 200 // len(question.options))}"
            for n, option in enumerate(question.options, 1)
        )
        detail = {
            "Why": question.why,
            "Options": options,
            "Recommended": f"option {advised}, {question.recommend}" if advised else question.recommend,
            "Blocks": "; ".join(question.blocks),
        }
        yield Item(
            "decision",
            decision.id,
            question.title,
            decision.asked,
            command("decision approve", decision.id),
            partial(_settle, decision.id),
            role=decision.asker,
            facts=f"one-way{who and f', from {who}'}, waiting {times.span(snap.now - decision.asked)}",
            detail=(*(f"{name}: {words}" for name, words in detail.items() if words), *decision.remarks),
            options=question.options,
            blocks=len(question.blocks) + len(decision.askers),
            path=decision.path,
            data={"door": question.door, "why": question.why, "recommendation": question.recommend or None},
            verbs=("yes", "no", "always") if question.standing else ("yes", "no"),
            irreversible=True,
            body=_details(question),
        )


def boot(snap: Snapshot, role: Role, run: object) -> Iterator[Part]:
    ask = snap.command(role.id, "decision ask", "", "'What you decide' --door two-way --why 'The reason'")
    yield Part(
        BootStep.WORK,
        f"Record a choice that can be undone, and go ahead: `{ask}`. For one that cannot, say `--door one-way`, "
        "add `--option`, `--recommend` and `--blocks`, and wait for the verdict signal.",
        required=True,
    )
    if mine := [decision for decision in record.waiting(snap) if role.id in decision.askers]:
        listed = "".join(f"\n- {d.id}: {text.one_line(d.question.title)}" for d in mine[-MAX_NAMED:])
        head = f"The founder has yet to settle {text.count(len(mine), 'decision')} of yours. Do not go ahead with:"
        yield Part(BootStep.WORK, head + listed, required=True)


def evening(snap: Snapshot, since: "Bookmark") -> Iterator[Section]:
    taken = [decision for decision in record.history(snap, since.at) if decision.state == "recorded"]
    entries = [
        f"**{text.inline(d.question.title)}** ({text.inline(d.asker or 'you')}): {text.inline(d.question.why)}"
        for d in reversed(taken)
    ]
    yield Section("Two-way decisions", entries, "orgos decision list --all", Rank.TO_CHECK)


def _details(question: record.Question) -> str:
    return text.quoted(question.body) if question.kind == "question" else question.body.strip()


def _settle(name: str, tx: "Transaction", said: Answer) -> str:
    from orgos.features.decisions import verdicts

    return verdicts.answer(tx, name, said)
