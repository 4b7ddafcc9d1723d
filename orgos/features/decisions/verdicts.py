"""The founder's verdict, and its way back to those who asked."""

from orgos.core.reports.items import Answer
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import choices, exchange, pages, record, stale
from orgos.features.decisions.events import DecisionApproved, DecisionRejected
from orgos.features.decisions.extension import DecisionFeature
from orgos.features.decisions.record import Decision, Question
from orgos.files import text
from orgos.files.errors import OrgosError

MAX_NOTE = 20_000  # characters

SIGNAL_TYPE = "verdict"


def approve(
    tx: Transaction, name: str, *, option: str = "", note: str = "", always: bool = False
) -> Decision:
    """`option` is a number or an option's text. Without one, the recommended option is chosen."""
    decision = _find_unsettled(tx, name)
    if decision.state == "recorded":
        raise OrgosError(f"{decision.id} is a two-way door, and went ahead without approval.")
    if always and not decision.question.standing:
        raise OrgosError(
            "only an action that the gate held can be approved always. Approve this one plainly."
        )
    chosen = _choose_option(decision.question, option.strip())
    approved = decision._replace(state="approved", option=chosen, note=note.strip(), always=always)
    return _give_verdict(tx, approved)


def reject(tx: Transaction, name: str, note: str = "") -> Decision:
    """A two-way decision can be rejected too, which tells its role to undo it."""
    decision = _find_unsettled(tx, name)
    return _give_verdict(tx, decision._replace(state="rejected", note=note.strip()))


def apply_answer(tx: Transaction, name: str, answer: Answer) -> str:
    """Do what the founder answered in the queue, and say what was done."""
    decision = _find_unsettled(tx, name)
    question = decision.question
    if answer.verb == "ask":
        return exchange.ask(tx, decision, answer.text)
    if answer.verb == "no":
        return describe(tx, reject(tx, name, note=answer.text))
    if answer.verb == "yes" and question.recommend and choices.is_yes_unclear(question):
        recommendation = text.sentence(text.one_line(question.recommend))
        raise OrgosError(
            f"a bare yes is unclear here, so nothing was changed. The recommendation is: {recommendation} "
            f"{_how_to_choose(question)}"
        )
    if answer.verb in ("yes", "option", "always"):
        option = "" if answer.option is None else str(answer.option)
        approved = approve(tx, name, option=option, note=answer.text, always=answer.verb == "always")
        return describe(tx, approved)
    offered, _ = choices.offered(tx, decision)
    listed = ", ".join(choice.words for choice in offered)
    raise OrgosError(
        f"this decision takes a plain {listed} or snooze 2d. Nothing was changed. "
        "A note can follow a colon, as in 'no: ask legal first'."
    )


def describe(snap: Snapshot, decision: Decision) -> str:
    """A line that tells the founder what their verdict did."""
    chosen = f" option {decision.option} ({decision.choice}) of" if decision.option else ""
    sentences = [f"{decision.verdict_label}{chosen}: {text.sentence(decision.question.title)}"]
    if decision.state == "approved" and (outcome := choices.outcome(snap, decision)):
        sentences.append(f"Now {outcome}.")
    if roles := ", ".join(record.roles_to_tell(snap, decision)):
        to_undo = " to undo it" if decision.question.door == record.TWO_WAY else ""
        sentences.append(f"Told {roles}{to_undo}.")
    return " ".join(sentences)


def _find_unsettled(tx: Transaction, name: str) -> Decision:
    tx.require_founder("approve or reject a decision")
    decision = record.find(tx, name)
    if decision.settled:
        raise OrgosError(f"{decision.id} was {decision.state} already, on {tx.when(decision.settled)}.")
    return decision


def _choose_option(question: Question, option: str) -> int | None:
    if not option:
        if len(question.options) > 1 and not question.recommend:
            raise OrgosError(f"no option is recommended. {_how_to_choose(question)}")
        return question.recommended
    if not question.options:
        raise OrgosError("this decision has no options. Approve or reject it as it is.")
    if number := question.option_number(option):
        return number
    raise OrgosError(f"there is no option '{option[:60]}'. {_how_to_choose(question)}")


def _how_to_choose(question: Question) -> str:
    numbered = enumerate(question.options, 1)
    listed = ", ".join(f"option {number} ({text.one_line(option, limit=60)})" for number, option in numbered)
    return f"Choose {listed}, or answer no."


def _give_verdict(tx: Transaction, decision: Decision) -> Decision:
    if len(decision.note) > MAX_NOTE:
        raise OrgosError(
            f"the note is over the limit of {MAX_NOTE:,} characters. Put it in a file, and name that."
        )
    decision = decision._replace(settled=tx.now)
    # Features act first, so that the decision still waits if one refuses, or if a crash cuts it short.
    for feature in tx.features.applicable(DecisionFeature):
        feature.apply_verdict(tx, decision)
    _journal(tx, decision)
    stale.close_overdue_signals(tx, decision, record.roles_to_tell(tx, decision))
    pages.add_verdict(tx, decision)
    return decision


def _journal(tx: Transaction, decision: Decision) -> None:
    roles = record.roles_to_tell(tx, decision)
    event_type = DecisionApproved if decision.state == "approved" else DecisionRejected
    tx.record(
        event_type(
            decision=decision.id,
            title=decision.question.title,
            key=decision.question.key,
            askers=decision.askers,
            option=decision.option,
            note=decision.note or None,
            always=decision.always or None,
            sends=tuple(_verdict_signal(decision, role) for role in roles),
        )
    )


def _verdict_title(decision: Decision) -> str:
    """The title of the signal that tells an asker."""
    return f"{decision.state.capitalize()}{_of_option(decision)}: {decision.question.title}"


def _of_option(decision: Decision) -> str:
    # "Approved: Charge from May?" would mislead a role whose option "Wait" was chosen.
    return f" option {decision.option} of" if decision.option else ""


def _verdict_signal(decision: Decision, role: str) -> Draft:
    paragraphs = [f"The founder {decision.state}{_of_option(decision)}: {decision.question.title}"]
    if decision.choice:
        paragraphs.append(f"Option {decision.option}: {decision.choice}")
    if decision.note:
        paragraphs.append(f"Their note: {decision.note}")
    paragraphs.append(_next_step(decision))
    return verdict_draft(decision, role, paragraphs)


def verdict_draft(decision: Decision, role: str, paragraphs: list[str]) -> Draft:
    """The signal that tells a role of the verdict that stands."""
    show_command = command("decision show", decision.id)
    paragraphs = [*paragraphs, f"The record, which no signal can change: `{show_command}`"]
    return Draft(
        type=SIGNAL_TYPE,
        to=(role,),
        title=_verdict_title(decision),
        body="\n\n".join(paragraphs),
        priority="high",
        sender=FOUNDER,
        wake=True,
        # The signal's id derives from these two, so two clones that give the same verdict send one signal.
        cause=decision.id,
        rule=decision.state,
        hops=1,
    )


def _next_step(decision: Decision) -> str:
    if decision.option:
        return "Go ahead with that option, and no other."
    if decision.state == "approved":
        return decision.question.on_approval or "Go ahead."
    return "Do not go ahead." if decision.question.door == record.ONE_WAY else "Undo it."
