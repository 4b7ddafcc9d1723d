"""Whose turn it is: a function of the meeting alone, so that every machine agrees."""

import re
from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.features.meetings.record import Meeting
from orgos.files import text

_MENTION = re.compile(r"(?<![A-Za-z0-9_.@/])[@＠](\w[\w-]*)")  # which an address such as a@b.com is not
_NOT_SPOKEN = re.compile(r"(?ms)^```.*?^```|^>[^\n]*")  # code, and what is quoted from others
_DECORATION = " \n\t*_`\"'.!。"  # what a model puts around a bare word, as in **PASS.**


class NextTurn(NamedTuple):
    member: str
    number: int
    concluding: str = ""  # only for the chair's last turn: why the discussion ended


def next_turn(meeting: Meeting) -> NextTurn:
    """For a meeting that is open."""
    if reason := _reason_to_conclude(meeting):
        return NextTurn(member=meeting.chair, number=meeting.next_number, concluding=reason)
    return NextTurn(member=_candidates(meeting)[0], number=meeting.next_number)


def turns_left(meeting: Meeting, member: str) -> int:
    """Each member has one turn for each round, in whatever order. So no two can keep a third from speaking."""
    own = [turn for turn in meeting.counted_turns if turn.role == member]
    if any(turn.kind == "absent" for turn in own):
        return 0
    return meeting.rounds - len(own)


def is_pass(words: str) -> bool:
    return words.strip(_DECORATION).casefold() in ("pass", "")


def mentioned(snap: Snapshot, meeting: Meeting, words: str) -> tuple[str, ...]:
    """The members that the words address, by id, alias or name."""
    members = {snap.team.find(member): member for member in meeting.members}
    found = []
    for name in _MENTION.findall(_NOT_SPOKEN.sub("", words)):
        # Chinese and Japanese put no space after a name.
        ascii_start = re.sub(r"[^\x00-\x7f].*", "", name)
        role = snap.team.find(name) or snap.team.find(ascii_start)
        if role and role in members:
            found.append(members[role])
    return tuple(dict.fromkeys(found))


def _reason_to_conclude(meeting: Meeting) -> str:
    if meeting.stop_reason:
        return meeting.stop_reason
    remaining = [member for member in meeting.members if turns_left(meeting, member) > 0]
    if meeting.passed and all(member in meeting.passed for member in remaining):
        return "Nobody had more to say."
    if _candidates(meeting):
        return ""
    if any(turn.kind == "absent" for turn in meeting.counted_turns):
        return "Nobody was left to speak."
    return f"It reached its limit of {text.count(meeting.rounds, 'round')}."


def _candidates(meeting: Meeting) -> list[str]:
    """The members who may speak next, the first with the best claim."""
    return [member for member in _queue(meeting) if turns_left(meeting, member) > 0]


def _queue(meeting: Meeting) -> list[str]:
    """Those who were mentioned, and then the rest round the table, from the seat after the last speaker's."""
    if not meeting.counted_turns:
        return [*meeting.invited, *meeting.members]
    last = meeting.counted_turns[-1]
    mentioned_by_last = [member for member in last.mentions if member != last.role]
    seat = meeting.members.index(last.role)
    queue = [*meeting.invited, *mentioned_by_last, *meeting.members[seat + 1 :], *meeting.members[:seat]]
    if meeting.turns[-1] != last:
        queue.append(last.role)  # it never follows itself, but it may answer a remark
    return queue
