"""What people and agents do with meetings: call one, speak out of turn, and end one."""

import os
from typing import NamedTuple

from orgos.core.runner import logs, tick
from orgos.core.state import settings
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.meetings import WHY, order, record, turns
from orgos.features.meetings.events import MeetingStarted, MeetingStopped, RemarkMade
from orgos.features.meetings.record import Meeting
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.queries import Where

DEFAULT_ROUNDS = 3
MAX_ROUNDS = 20
MAX_CALLS_A_DAY = 5  # by one role, which could otherwise answer each conclusion with another meeting
_FEWEST_MEMBERS = 2
_ID_BYTES = 3


class Invitation(NamedTuple):
    """A meeting as someone asked for it."""

    topic: str
    members: tuple[str, ...]  # roles or departments, by any of their names
    chair: str = ""
    rounds: int = DEFAULT_ROUNDS


def start(tx: Transaction, invitation: Invitation) -> Meeting:
    """Call a meeting as the actor, who gets its conclusion."""
    if tx.actor != FOUNDER:
        _require_free_to_call(tx)
    stem = text.slug(invitation.topic) or WHY
    meeting_id = f"{stem}-{os.urandom(_ID_BYTES).hex()}"
    return record_start(tx, started_event(tx, invitation, meeting_id=meeting_id, caller=tx.actor))


def started_event(snap: Snapshot, invitation: Invitation, *, meeting_id: str, caller: str) -> MeetingStarted:
    """The event that would start it. Raises for whatever is wrong with the invitation."""
    topic = _checked_words(invitation.topic, "topic")
    if not 1 <= invitation.rounds <= MAX_ROUNDS:
        raise OrgosError(f"a meeting has 1 to {MAX_ROUNDS} rounds, not {invitation.rounds}.")
    members = _members(snap, invitation, caller)
    chair = snap.team.role(invitation.chair).id if invitation.chair else members[0]
    return MeetingStarted(
        meeting=meeting_id, title=topic, members=members, chair=chair, rounds=invitation.rounds, caller=caller
    )


def record_start(tx: Transaction, started: MeetingStarted) -> Meeting:
    tx.settings_file.need()
    if not tx.settings.runners:
        example = "runners: {default: {kind: claude}}"
        raise OrgosError(f"no runner can start the members. Add one, such as '{example}'.", settings.PATH)
    tx.record(started)
    return _brought_up_to_date(tx, started.meeting)


def say(tx: Transaction, name: str, words: str) -> Meeting:
    """Add a remark, which every later turn reads. A member that it mentions speaks next."""
    meeting = _find_open(tx, name)
    _require_one_of(tx, meeting.members, meeting, doing="speak in")
    if any(tx.team.find(speaker.member) == tx.actor for speaker in meeting.speakers):
        raise OrgosError("this run is your turn. End it with what you have to say, as your final answer.")
    words = _checked_words(words, "remark")
    mentions = order.mentioned(tx, meeting, words)
    tx.record(RemarkMade(meeting=meeting.id, text=words, mentions=mentions or None))
    return _brought_up_to_date(tx, meeting.id)


def end(tx: Transaction, name: str) -> Meeting:
    """Stop the discussion, after any turn that is going. The chair then concludes. Twice changes nothing."""
    meeting = record.find(tx, name)
    _require_one_of(tx, (meeting.chair,), meeting, doing="end")
    if not (meeting.ending or meeting.stop_reason):
        tx.record(MeetingStopped(meeting=meeting.id, reason=f"It was ended by {tx.actor}."))
    return _brought_up_to_date(tx, meeting.id)


def _members(snap: Snapshot, invitation: Invitation, caller: str) -> tuple[str, ...]:
    """In the order in which they speak."""
    roles: list[str] = []
    for recipient in snap.team.recipients(invitation.members):
        if recipient in snap.team.roles:
            roles.append(recipient)
        elif recipient != FOUNDER:  # who can speak in any meeting, and has no turns
            roles += snap.team.department(recipient)
    if invitation.chair:
        roles.append(snap.team.role(invitation.chair).id)
    if len(set(roles)) < _FEWEST_MEMBERS and caller in snap.team.roles:
        roles.append(caller)  # a role that asks to meet one colleague means the two of them
    if len(set(roles)) < _FEWEST_MEMBERS:
        example = ", ".join(list(snap.team.roles)[:_FEWEST_MEMBERS])
        raise OrgosError(f"a meeting needs two roles or more. Name them, such as: {example}")
    return tuple(dict.fromkeys(roles))


def _checked_words(words: str, what: str) -> str:
    if len(words) > turns.LONGEST_TURN:
        limit = f"{turns.LONGEST_TURN:,} characters"
        raise OrgosError(f"the {what} is over the limit of {limit}. Put it in a file, and name that.")
    words = logs.redacted(text.printable(words)).strip()
    if not words:
        raise OrgosError(f"the {what} is empty. Write a few words.")
    return words


def _require_free_to_call(tx: Transaction) -> None:
    why_running = {run.role: run.why for run in tick.running(tx)}
    # A run that a member hands down during its turn is inside the meeting too.
    superiors = tx.team.chain(tx.actor) if why_running.get(tx.actor) == "delegated" else []
    if any(why_running.get(role) == WHY for role in (tx.actor, *superiors)):
        raise OrgosError("a meeting cannot be called from inside one. Raise the matter in this one.")
    last_day = Where({MeetingStarted.actor: tx.actor}, later_than=tx.now - times.DAY)
    if tx.journal.count(MeetingStarted, last_day) >= MAX_CALLS_A_DAY:
        called = f"{tx.actor} has called {MAX_CALLS_A_DAY} meetings within a day, which is the limit"
        raise OrgosError(f"{called}. Send a signal instead.")


def _require_one_of(tx: Transaction, roles: tuple[str, ...], meeting: Meeting, *, doing: str) -> None:
    """Besides these roles, the caller and the founder always may."""
    allowed = dict.fromkeys((*roles, meeting.caller, FOUNDER))
    if tx.actor not in map(tx.team.find, allowed):
        raise OrgosError(f"only these can {doing} {meeting.id}: {', '.join(allowed)}. Send one a signal.")


def _find_open(snap: Snapshot, name: str) -> Meeting:
    meeting = record.find(snap, name)
    if meeting.ending:
        raise OrgosError(f"{meeting.id} has ended. Read it with: {command('meeting show', meeting.id)}")
    return meeting


def _brought_up_to_date(tx: Transaction, meeting_id: str) -> Meeting:
    turns.keep_house(tx)
    return record.find(tx, meeting_id)
