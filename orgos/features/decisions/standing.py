"""How the founder has answered each role's recurring question, and whether a standing rule now does."""

from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record
from orgos.features.decisions.record import Decision
from orgos.files.errors import OrgosError
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

ENOUGH = 5  # approvals, with no rejection, before a rule is proposed


class Tally(NamedTuple):
    role: str
    last: str  # the decision that was settled last
    approved: int = 0
    rejected: int = 0
    rule: str = ""  # standing, declined or revoked


def ready_for_rule(snap: Snapshot) -> list[Tally]:
    """Those that were always approved, and have had no rule."""
    return list(snap.ledger.live(_TALLIES).values())


def covers(snap: Snapshot, role: str, key: str) -> bool:
    tally = snap.ledger.get(_TALLIES, f"{role} {key}")
    return bool(tally and tally.rule == "standing")


def set_rule(tx: Transaction, decision: Decision, role: str, state: str) -> None:
    tx.require_founder("make or end a standing rule")
    question = decision.question
    tx.untyped_record("decision.ruled", key=question.key, askers=[role], title=question.title, rule=state)


def revoke(tx: Transaction, name: str) -> Decision:
    """End the rule that covers this decision's question."""
    decision = record.find(tx, name)
    if decision.question.standing:
        raise OrgosError("the rules for held actions are the gate's. See: orgos gate rules")
    if not (roles := [role for role in decision.askers if covers(tx, role, decision.question.key)]):
        raise OrgosError(f"no standing rule covers {decision.id}.")
    for role in roles:
        set_rule(tx, decision, role, "revoked")
    return decision


def _keys(event: Line) -> list[str]:
    return [f"{role} {event.data['key']}" for role in event.data.get("askers", ())]


def _fold(old: Tally | None, event: Line, key: str) -> Tally | None:
    data = event.data
    if event.name == "decision.ruled":
        return old and old._replace(rule=str(data["rule"]))
    tally = (old or Tally(key.removesuffix(f" {data['key']}"), ""))._replace(last=str(data["decision"]))
    if event.name == "decision.rejected":
        return tally._replace(rejected=tally.rejected + 1)
    again = old is not None and old.last == tally.last  # on a second clone
    return tally._replace(
        approved=tally.approved + (not again), rule="standing" if "always" in data else tally.rule
    )


def _is_ripe(tally: Tally) -> bool:
    return tally.approved >= ENOUGH and not (tally.rejected or tally.rule)


_TALLIES = UntypedTopic(
    "tallies", ("decision.approved", "decision.rejected", "decision.ruled"), _keys, _fold, _is_ripe
)
