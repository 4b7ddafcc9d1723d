"""Delegating in one line."""

from orgos.core.signals import actions
from orgos.core.signals.drafts import Draft
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.errors import OrgosError

TYPE = "request"


def draft(snap: Snapshot, roles: list[str], words: str) -> Draft:
    to = snap.team.recipients(roles)
    if FOUNDER in to:
        raise OrgosError("that is you. Name a role or a department: orgos role list")
    if not words.strip():
        raise OrgosError("the message is empty. Say what you want done.")
    title = text.one_line(words.strip().splitlines()[0], 120)
    return Draft(TYPE, to, title, words, "high", FOUNDER, wake=True)


def tell(tx: Transaction, role: str, words: str, key: str = "") -> Signal:
    """Send the founder's words to a role and wake it."""
    tx.require_founder("tell a role what to do; a role sends a signal")
    return actions.send(tx, draft(tx, [role], words)._replace(key=key))[0]
