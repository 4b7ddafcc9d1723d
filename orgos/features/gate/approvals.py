"""Held actions whose approval is not yet spent, and the standing rules among them."""

from collections.abc import Mapping
from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record
from orgos.features.decisions.events import DecisionAsked, DecisionRejected, DecisionWithdrawn
from orgos.features.decisions.record import Decision
from orgos.features.gate.events import GatePassed, GateRevoked
from orgos.files.errors import OrgosError, unknown
from orgos.files.ledger import Topic

QUESTION_KIND = "action"  # of the decisions that the gate asks for


class Action(NamedTuple):
    """What a standing rule covers. With `files`, it is the `data` of its decision.

    The question's stored key is a digest of these fields in this order, so the order must stay.
    """

    role: str
    command: str
    folder: str  # relative to the root


Digests = Mapping[str, str]  # of the files that an action is given, by their paths from the root


class Approval(NamedTuple):
    decision: str
    action: Action
    always: bool
    files: Digests | None  # None where an earlier release asked, which did not look at files

    def changed_files(self, files: Digests) -> list[str]:
        """Those that it does not cover as they are now."""
        if self.always or self.files is None:
            return []
        return sorted({name for name, _ in self.files.items() ^ files.items()})


def standing_rules(snap: Snapshot) -> list[Approval]:
    return [approval for approval in _unspent(snap) if approval.always]


def changed_since_approval(snap: Snapshot, action: Action, files: Digests) -> list[str]:
    """The files that keep the last approval of this action from covering it."""
    approvals = [approval for approval in _unspent(snap) if approval.action == action]
    return approvals[-1].changed_files(files) if approvals else []


def outdated(snap: Snapshot, action: Action, files: Digests) -> list[Decision]:
    """The decisions that wait for this action with other content."""
    held_actions = snap.ledger.live(_HELD_ACTIONS)
    return [
        decision
        for decision in record.waiting(snap)
        if (held := held_actions.get(decision.id)) and held.action == action and (held.files or {}) != files
    ]


def spend(tx: Transaction, action: Action, files: Digests) -> bool:
    """Use an approval of this action with these files, if there is one."""
    for approval in _unspent(tx):
        if approval.action == action and not approval.changed_files(files):
            standing = approval.always or None  # None leaves the key out of the journal
            tx.record(GatePassed(decision=approval.decision, standing=standing))
            return True
    return False


def revoke(tx: Transaction, name: str) -> Approval:
    """End a standing rule, and any other approval of the same action."""
    tx.require_founder("revoke a standing rule")
    rules = standing_rules(tx)
    matches = [rule for rule in rules if name and rule.decision.startswith(name)]
    if len(matches) != 1:
        raise OrgosError(unknown("standing rule", name, (rule.decision for rule in matches or rules)))
    [revoked] = matches
    for approval in _unspent(tx):
        if approval.action == revoked.action:
            tx.record(GateRevoked(decision=approval.decision))
    return revoked


def _unspent(snap: Snapshot) -> list[Approval]:
    approvals = []
    for decision_id, held in snap.ledger.live(_HELD_ACTIONS).items():
        decision = record.get(snap, decision_id)
        if decision and decision.state == "approved":
            approvals.append(
                Approval(decision=decision.id, action=held.action, always=decision.always, files=held.files)
            )
    return approvals


class _Held(NamedTuple):
    action: Action
    files: dict[str, str] | None
    is_open: bool  # until it is rejected, withdrawn, spent or revoked


_HeldEvent = DecisionAsked | DecisionRejected | DecisionWithdrawn | GatePassed | GateRevoked


def _keys(event: _HeldEvent) -> list[str]:
    if isinstance(event, DecisionAsked) and event.kind != QUESTION_KIND:
        return []
    if isinstance(event, GatePassed) and event.standing:
        return []  # a standing rule is never spent
    return [event.decision]


def _fold(held: _Held | None, event: _HeldEvent, decision_id: str) -> _Held | None:
    if not isinstance(event, DecisionAsked):
        return held._replace(is_open=False) if held else None
    if held:
        return held  # another clone asked the same, which must not open it again
    data = event.data
    role = event.asker or str(data["role"])  # the first follows a rename
    action = Action(role=role, command=str(data["command"]), folder=str(data["folder"]))
    files = data.get("files")
    return _Held(action=action, files=files if isinstance(files, dict) else None, is_open=True)


_HELD_ACTIONS: Topic[_Held, _HeldEvent] = Topic(
    name="held actions",
    events=(DecisionAsked, DecisionRejected, DecisionWithdrawn, GatePassed, GateRevoked),
    keys=_keys,
    fold=_fold,
    live=lambda held: held.is_open,
)
