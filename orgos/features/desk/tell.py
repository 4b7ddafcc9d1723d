"""Delegating in one line."""

from orgos.core.signals import actions
from orgos.core.signals.drafts import Draft
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.errors import OrgosError


def draft_request(snap: Snapshot, roles: list[str], words: str) -> Draft:
    to = snap.team.recipients(roles)
    if FOUNDER in to:
        raise OrgosError("that is you. Name a role or a department: orgos role list")
    if not words.strip():
        raise OrgosError("the message is empty. Say what you want done.")
    title = text.one_line(words.strip().splitlines()[0], limit=120)
    return Draft(type="request", to=to, title=title, body=words, priority="high", sender=FOUNDER, wake=True)


def tell(tx: Transaction, role: str, words: str) -> Signal:
    """Send the founder's words to a role and wake it."""
    tx.require_founder("tell a role what to do; a role sends a signal")
    signal, _ = actions.send(tx, draft_request(tx, [role], words))
    return signal
