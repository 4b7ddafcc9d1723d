"""The founder's verdict, and its way back to those who asked."""

from contextlib import suppress

from orgos.core.reports.items import Answer
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record, showing
from orgos.features.decisions.extension import DecisionFeature
from orgos.features.decisions.record import Decision
from orgos.files import text
from orgos.files.errors import OrgosError


def approve(
    tx: Transaction, name: str, *, option: str = "", note: str = "", always: bool = False
) -> Decision:
    """`option` is a number or an option's text. Without one, the recommended option is chosen."""
    decision = _open(tx, name, "waiting")
    if always and not decision.question.standing:
        raise OrgosError(
            "only an action that the gate held can be approved always. Approve this one plainly."
        )
    chosen = _choose(decision, option.strip())
    return _settle(tx, decision._replace(state="approved", option=chosen, note=note.strip(), always=always))


def reject(tx: Transaction, name: str, note: str = "") -> Decision:
    """A two-way decision can be rejected too, which tells its role to undo it."""
    decision = _open(tx, name, "waiting", "recorded")
    return _settle(tx, decision._replace(state="rejected", note=note.strip()))


def answer(tx: Transaction, name: str, said: Answer) -> str:
    if said.verb == "no":
        return outcome(reject(tx, name, said.text))
    if said.verb in ("yes", "option", "always"):
        option = "" if said.option is None else str(said.option)
        return outcome(approve(tx, name, option=option, note=said.text, always=said.verb == "always"))
    choices = ", option N" if record.find(tx, name).question.options else ""
    raise OrgosError(
        f"a decision takes a plain yes, no{choices} or snooze 2d. Nothing was changed. "
        "A note can follow a colon, as in 'no: ask legal first'."
    )


def outcome(decision: Decision) -> str:
    chosen = f" (option {decision.option}: {decision.choice})" if decision.option else ""
    told = f". Told {', '.join(decision.askers)}." if decision.askers else ""
    return f"{decision.said}{chosen}: {decision.question.title}{told}"


def _open(tx: Transaction, name: str, *states: str) -> Decision:
    tx.require_founder("approve or reject a decision")
    decision = record.find(tx, name)
    if decision.settled:
        raise OrgosError(f"{decision.id} was {decision.state} already, on {tx.when(decision.settled)}.")
    if decision.state not in states:
        raise OrgosError(f"{decision.id} is a two-way door, and went ahead without approval.")
    return decision


def _choose(decision: Decision, option: str) -> int | None:
    options, recommend = decision.question.options, decision.question.recommend
    number = showing.option_number(options, option) if option else decision.question.recommended
    if option and not options:
        raise OrgosError("this decision has no options. Approve or reject it as it is.")
    if not number and (option or (len(options) > 1 and not recommend)):
        listed = "; ".join(f"{n}: {text.one_line(words, 60)}" for n, words in enumerate(options, 1))
        fault = f"there is no option '{option[:60]}'" if option else "no option is recommended"
        raise OrgosError(f"{fault}. Choose one by its number ({listed}).")
    return number


def _settle(tx: Transaction, decision: Decision) -> Decision:
    if len(decision.note) > 20_000:
        raise OrgosError("the note is over the limit of 20,000 characters. Put it in a file, and name that.")
    decision = decision._replace(settled=tx.now)
    for feature in tx.features.applicable(DecisionFeature):
        feature.apply_verdict(tx, decision)
    tx.untyped_record(
        f"decision.{decision.state}",
        [_signal(tx, decision, role) for asker in decision.askers if (role := tx.team.find(asker))],
        decision=decision.id,
        title=decision.question.title,
        key=decision.question.key,
        askers=decision.askers,
        option=decision.option,
        note=decision.note or None,
        always=decision.always or None,
    )
    with suppress(OrgosError):  # the file is only a copy, and the verdict stands without it
        if not tx.create(decision.path, showing.file(tx, decision)):
            tx.edit(decision.path, lambda page: f"{page}\n{showing.verdict(tx, decision)}\n")
    return decision


def _signal(tx: Transaction, decision: Decision, role: str) -> Draft:
    question = decision.question
    refusal = "Do not go ahead." if question.door == record.ONE_WAY else "Undo it."
    lines = [
        f"The founder {decision.state}: {question.title}",
        decision.choice and f"Option {decision.option}: {decision.choice}",
        decision.note and f"Their note: {decision.note}",
        (question.on_approval or "Go ahead.") if decision.state == "approved" else refusal,
        f"The record, which no signal can change: `{command('decision show', decision.id)}`",
    ]
    return Draft(
        "verdict",
        (role,),
        f"{decision.state.capitalize()}: {question.title}",
        "\n\n".join(filter(None, lines)),
        "high",
        FOUNDER,
        wake=True,
        cause=decision.id,
        rule=decision.state,
        hops=1,
    )
