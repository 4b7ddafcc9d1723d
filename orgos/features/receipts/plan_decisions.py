"""What an undo does to decisions: it withdraws the questions that only the run asked, and that still wait."""

from orgos.core.state.snapshot import command
from orgos.features.decisions.events import DecisionAsked, DecisionWithdrawn
from orgos.features.decisions.record import Decision
from orgos.features.receipts.plan import Plan
from orgos.features.receipts.receipt import Receipt


def add_decisions(plan: Plan, receipt: Receipt) -> None:
    first_askers = {event.decision: event.asker for event in receipt.trail.own(DecisionAsked)}
    for decision in (*receipt.decisions, *receipt.held):
        if why := _reason_to_keep(decision, first_askers.get(decision.id)):
            plan.keep(decision.id, why)
            plan.settled_paths.add(decision.path)
            continue
        plan.certain_paths.add(decision.path)
        if decision.state == "waiting":
            withdrawal = DecisionWithdrawn(
                decision=decision.id,
                asker=decision.asker,
                title=decision.question.title,
                note=f"The run {receipt.run.id} was undone.",
            )
            plan.events.append(withdrawal)
            plan.undo("decision", decision.id, "question withdrawn")


def _reason_to_keep(decision: Decision, asker: str | None) -> str:
    """`asker` is None where the run only joined a question that was waiting."""
    rejecting = command("decision reject", decision.id)
    if decision.state == "withdrawn":
        return ""
    if decision.state == "recorded":
        return f"this choice went ahead. To have its role take it back: {rejecting}"
    if decision.state != "waiting":
        return f"this question has been {decision.state}"
    if asker is None:
        return "this question was waiting before the run"
    if not asker:
        return f"no role asked this question, so it cannot be withdrawn. To turn it down: {rejecting}"
    if others := [other for other in decision.askers if other != asker]:
        return f"{', '.join(others)} asked this question too"
    return ""
