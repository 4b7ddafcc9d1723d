"""Decisions that go stale: telling the askers that the date has passed, and withdrawing the question."""

from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import SignalConsumed
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.decisions import UNDECIDED, pages, record
from orgos.features.decisions.events import DecisionOverdue, DecisionWithdrawn
from orgos.features.decisions.record import Decision
from orgos.files import text
from orgos.files.errors import OrgosError


def tell_overdue(tx: Transaction, decision: Decision, needed_by: float) -> None:
    """The decision itself stays as it is: nothing is approved by default."""
    roles = record.roles_to_tell(tx, decision)
    sends = tuple(_overdue_signal(tx, decision, needed_by, role) for role in roles)
    tx.record_housekeeping([DecisionOverdue(decision=decision.id, needed_by=needed_by, sends=sends)])


def withdraw(tx: Transaction, name: str, note: str = "") -> Decision:
    """The actor no longer asks. The decision leaves the queue unless another role asks it too."""
    decision = record.find(tx, name)
    if decision.state == "recorded":
        raise OrgosError(f"{decision.id} is a two-way door, so no question waits to be withdrawn.")
    if decision.settled:
        raise OrgosError(f"{decision.id} was {decision.state} already, on {tx.when(decision.settled)}.")
    if tx.actor == FOUNDER:
        rejection = command("decision reject", decision.id)
        raise OrgosError(f"a question is withdrawn by the role that asked it. To turn it down: {rejection}")
    asker = next((asker for asker in decision.askers if tx.team.find(asker) == tx.actor), None)
    if asker is None:
        raise OrgosError(f"{tx.actor} does not ask {decision.id}, and so cannot withdraw it.")
    tx.record(
        DecisionWithdrawn(
            decision=decision.id, asker=asker, title=decision.question.title, note=actions.checked_note(note)
        )
    )
    close_overdue_signals(tx, decision, roles=(tx.actor,))
    decision = record.find(tx, decision.id)
    if decision.settled:
        pages.add_verdict(tx, decision)
    return decision


def close_overdue_signals(tx: Transaction, decision: Decision, roles: tuple[str, ...]) -> None:
    """For these roles the decision waits no more, so a signal which says that it does would mislead them."""
    if not decision.needed_by:
        return
    for role in roles:
        if signal := inbox.with_key(tx, _signal_key(decision, role)):
            consumed = SignalConsumed(signal=signal.id, shares=signal.waiting, note="It waits no more.")
            tx.record_housekeeping([consumed])


def _signal_key(decision: Decision, role: str) -> str:
    return f"{UNDECIDED} {decision.id} {role}"


def _overdue_signal(tx: Transaction, decision: Decision, needed_by: float, role: str) -> Draft:
    title = decision.question.title
    withdraw_command = command("decision withdraw", decision.id, "--note 'Why it no longer matters'")
    paragraphs = [
        f"You needed this by {tx.when(needed_by)}, and the founder has not decided: {text.sentence(title)}",
        "Nothing is approved by default, so do not go ahead. It stays in the founder's queue.",
        f"If it no longer matters: `{withdraw_command}`. Otherwise consume this signal, and wait for the verdict.",
    ]
    return Draft(
        type=UNDECIDED,
        to=(role,),
        title=f"Not decided in time: {title}",
        body="\n\n".join(paragraphs),
        sender=HOUSEKEEPER,
        wake=True,
        key=_signal_key(decision, role),
        # The signal's id derives from these two, so every clone that sees the date pass sends the same one.
        cause=decision.id,
        rule=f"overdue {needed_by:.0f}",
        thread=decision.id,
    )
