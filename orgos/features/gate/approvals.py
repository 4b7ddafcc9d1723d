"""Held actions whose approval is not yet spent, and the standing rules among them."""

from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record
from orgos.files.errors import OrgosError, unknown
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

KIND = "action"


class Action(NamedTuple):
    """What an approval covers, and the `data` of its decision."""

    role: str
    command: str
    folder: str  # relative to the root


class Approval(NamedTuple):
    decision: str
    action: Action
    always: bool


def approvals(snap: Snapshot) -> list[Approval]:
    found = [(record.get(snap, key), action) for key, (action, _) in snap.ledger.live(_HELD).items()]
    return [Approval(one.id, action, one.always) for one, action in found if one and one.state == "approved"]


def standing(snap: Snapshot) -> list[Approval]:
    return [approval for approval in approvals(snap) if approval.always]


def spend(tx: Transaction, action: Action) -> bool:
    """Use an approval of this action, if there is one."""
    for approval in approvals(tx):
        if approval.action == action:
            tx.untyped_record("gate.passed", decision=approval.decision, standing=approval.always or None)
            return True
    return False


def revoke(tx: Transaction, name: str) -> Approval:
    """End a standing rule, and any other approval of the same action."""
    tx.require_founder("revoke a standing rule")
    rules = standing(tx)
    found = [rule for rule in rules if name and rule.decision.startswith(name)]
    if len(found) != 1:
        raise OrgosError(unknown("standing rule", name, (rule.decision for rule in found or rules)))
    for approval in approvals(tx):
        if approval.action == found[0].action:
            tx.untyped_record("gate.revoked", decision=approval.decision)
    return found[0]


def _keys(event: Line) -> list[str]:
    other_kind = event.name == "decision.asked" and event.data.get("kind") != KIND
    unspent = event.name == "gate.passed" and "standing" in event.data
    return [] if other_kind or unspent else [event.data["decision"]]


def _fold(old: tuple[Action, bool] | None, event: Line, key: str) -> tuple[Action, bool] | None:
    """The action, and whether it is still open."""
    if event.name == "decision.asked":
        return old or (Action(*(str(event.data["data"][name]) for name in Action._fields)), True)
    return old and (old[0], False)


_EVENTS = ("decision.asked", "decision.rejected", "gate.passed", "gate.revoked")
_HELD = UntypedTopic("held actions", _EVENTS, _keys, _fold, lambda held: held[1])
