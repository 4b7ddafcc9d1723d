"""A tally of the verdicts on each role's recurring question, and the standing rules that approve such questions.

The standing rules for held actions are separate, in the gate's approvals.py.
"""

from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record
from orgos.features.decisions.events import DecisionApproved, DecisionRejected, DecisionRuled, RuleState
from orgos.features.decisions.record import Decision
from orgos.files.errors import OrgosError
from orgos.files.ledger import Topic

APPROVALS_FOR_A_RULE = 5  # with no rejection, before a rule is proposed


class Tally(NamedTuple):
    """The verdicts that one role has had on one question."""

    role: str
    last: str  # the id of the decision that was settled last
    approved: int = 0
    rejected: int = 0
    rule: RuleState | None = None


def ready_for_rule(snap: Snapshot) -> list[Tally]:
    """Those that were approved often and never rejected, and have had no rule."""
    return list(snap.ledger.live(_TALLIES).values())


def covers(snap: Snapshot, role: str, question_key: str) -> bool:
    """Whether a standing rule approves this role's question."""
    tally = snap.ledger.get(_TALLIES, _tally_key(role, question_key))
    return tally is not None and tally.rule == "standing"


def set_rule(tx: Transaction, decision: Decision, role: str, state: RuleState) -> None:
    tx.require_founder("make or end a standing rule")
    question = decision.question
    tx.record(DecisionRuled(key=question.key, askers=(role,), title=question.title, rule=state))


def revoke(tx: Transaction, name: str) -> Decision:
    """End the rule that covers this decision's question."""
    decision = record.find(tx, name)
    if decision.question.standing:
        raise OrgosError("the rules for held actions are the gate's. See: orgos gate rules")
    roles = [role for role in decision.askers if covers(tx, role, decision.question.key)]
    if not roles:
        raise OrgosError(f"no standing rule covers {decision.id}.")
    for role in roles:
        set_rule(tx, decision, role, "revoked")
    return decision


_TallyEvent = DecisionApproved | DecisionRejected | DecisionRuled


def _tally_key(role: str, question_key: str) -> str:
    return f"{role} {question_key}"


def _fold(tally: Tally | None, event: _TallyEvent, key: str) -> Tally | None:
    if isinstance(event, DecisionRuled):
        return tally._replace(rule=event.rule) if tally else None
    if tally is None:
        tally = Tally(role=key.removesuffix(f" {event.key}"), last="")
    if isinstance(event, DecisionRejected):
        return tally._replace(last=event.decision, rejected=tally.rejected + 1)
    if event.always:
        tally = tally._replace(rule="standing")
    if event.decision == tally.last:
        return tally  # the same decision, approved again on a second clone
    return tally._replace(last=event.decision, approved=tally.approved + 1)


def _is_ready_for_rule(tally: Tally) -> bool:
    return tally.approved >= APPROVALS_FOR_A_RULE and not tally.rejected and tally.rule is None


_TALLIES: Topic[Tally, _TallyEvent] = Topic(
    name="tallies",
    events=(DecisionApproved, DecisionRejected, DecisionRuled),
    keys=lambda event: [_tally_key(role, event.key) for role in event.askers],
    fold=_fold,
    live=_is_ready_for_rule,
)
