"""Delegating in one line."""

import shlex

from orgos.core.signals import actions
from orgos.core.signals.drafts import Draft
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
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


def split_arguments(snap: Snapshot, role: str, words: tuple[str, ...]) -> tuple[str, str]:
    """The recipients and the text of `tell cpo cto 'some words'`, where further names come before the text."""
    *names, last = words
    team = snap.team
    if not names or not all(team.find(name) or name in team.departments for name in names):
        return role, " ".join(words)
    recipients = ",".join([role, *names])
    if len(last.split()) > 1 or last == "-":
        return recipients, last
    # Unquoted, `tell cto qa failed` could be either.
    to_all = command("tell", recipients, shlex.quote(last))
    to_one = command("tell", role, shlex.quote(" ".join(words)))
    raise OrgosError(
        f"'{names[0]}' could be a recipient or a word, so nothing was sent. Write {to_all}, or {to_one}"
    )


def tell(tx: Transaction, role: str, words: str) -> Signal:
    """Send the founder's words to a role and wake it."""
    tx.require_founder("tell a role what to do; a role sends a signal")
    signal, _ = actions.send(tx, draft_request(tx, list(text.between_commas(role)), words))
    return signal
