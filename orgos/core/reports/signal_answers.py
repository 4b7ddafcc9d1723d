"""The answers that a signal to the founder offers, and what each does."""

from functools import lru_cache

from orgos.core.reports.items import Answer, Choice
from orgos.core.signals import actions, inbox, resolve, threads
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction


def choices(snap: Snapshot, signal: Signal) -> tuple[Choice, ...]:
    return _choices(_reply_recipient(snap, signal), _what_follows(snap, signal))


def apply_answer(signal_id: str, tx: Transaction, answer: Answer) -> str:
    signal = inbox.find(tx, signal_id)
    role = _reply_recipient(tx, signal)
    what_follows = _what_follows(tx, signal)
    if answer.verb == "done" and not answer.text:  # any more words are for the sender to read
        actions.done(tx, signal_id, "")
        return f"Marked done.{what_follows}"
    if not role:
        actions.done(tx, signal_id, answer.text if answer.verb == "done" else answer.words)
        return f"Marked done with your note, since no role sent it.{what_follows}"
    actions.reply(tx, signal_id, answer.words)
    return f"Replied to {role}.{what_follows}"


@lru_cache  # thousands of signals may wait, and they have few senders
def _choices(role: str, what_follows: str) -> tuple[Choice, ...]:
    unless = f" unless you add a note for {role}" if role else ""
    done = Choice(
        verb="done", label="Done", effect=f"Closes it for you, with no reply{unless}.{what_follows}"
    )
    if not role:
        effect = f"Closes it with your words as a note. No role sent it, so none gets a reply.{what_follows}"
        return done, Choice(verb="text", label="Close with note", effect=effect)
    return (
        done,
        Choice(
            verb="text", label="Reply", effect=f"Sends your words to {role}, and closes it.{what_follows}"
        ),
        Choice(
            verb="yes", label="Reply yes", effect=f"Replies 'yes' to {role}, and closes it.{what_follows}"
        ),
        Choice(verb="no", label="Reply no", effect=f"Replies 'no' to {role}, and closes it.{what_follows}"),
    )


def _reply_recipient(snap: Snapshot, signal: Signal) -> str:
    """Whom a reply would go to, or ""."""
    return ", ".join(threads.other_side(snap, FOUNDER, signal))


def _what_follows(snap: Snapshot, signal: Signal) -> str:
    """A sentence, after a space, for what any answer leads to. Even a `no` sets off the `then` of its type."""
    if others := [name for name in inbox.waiting_on(snap, signal) if name != FOUNDER]:
        names = ", ".join(others)
        return f" It stays open for {names}."
    rules = resolve.type_rules(snap, signal.type)
    if not (rules and rules.then):
        return ""
    follow_ups = ", ".join(_describe_follow_up(snap, kind) for kind in rules.then)
    return f" Whatever the answer, it is handed on as {follow_ups}."


def _describe_follow_up(snap: Snapshot, kind: str) -> str:
    rules = resolve.type_rules(snap, kind)
    recipients = " and ".join(rules.to) if rules else ""
    return f"{kind} to {recipients}" if recipients else kind
