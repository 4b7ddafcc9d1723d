"""Meetings in chat: where the founder watches them, and what the founder's words do to them."""

import re
from collections.abc import Iterator

from orgos.adapters.chat import channels, outbox, received
from orgos.adapters.chat.outbox import Post
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.meetings import calling, record, showing, transcript
from orgos.features.meetings.events import MeetingEnded, MeetingEvent, MeetingStarted, RemarkMade, TurnTaken
from orgos.features.meetings.record import MEETINGS, Meeting
from orgos.files import text
from orgos.files.errors import OrgosError

POSTED_EVENTS: tuple[type[MeetingEvent], ...] = (MeetingStarted, TurnTaken, RemarkMade, MeetingEnded)
_HELP = "Write: meeting @ROLE @ROLE the topic, meeting say some words, meeting end, or meeting list."
# Only these forms, so that "meeting with the bank is off" is still plain text.
_COMMAND = re.compile(
    r"(?si)(?:/|orgos )?meetings?(?:\s+(?P<verb>start|say|end|show|list)\b[\s:]*|\s+(?=[@＠])|$)(?P<rest>.*)"
)
_CALL = re.compile(r"(?s)(?P<members>(?:[@＠][\w-]+(?:[\s,，&]|and\b)*)+)[\s:：]*(?P<topic>.*)")
_SHORTEST_ID = 8  # characters, so that a remark's first word is not taken for the start of an id


def posts_for(snap: Snapshot, event: MeetingEvent) -> Iterator[Post]:
    meeting = snap.ledger.get(MEETINGS, event.meeting)
    if meeting is None:
        return
    written_in = received.channel_of(snap, event.via) if isinstance(event, RemarkMade) else None
    for name in _watching(snap, meeting):
        words = _describe(snap, meeting, event, name)
        post = Post(channel=name, about=event.id, kind="meeting", text=words)
        if words and name != written_in and not outbox.was_queued(snap, post):
            yield post


def obey(tx: Transaction, words: str) -> str | None:
    """The reply to a command that opens with `meeting`, or None for any other words."""
    command = _COMMAND.fullmatch(words)
    if not command:
        return None
    rest = command["rest"].strip()
    verb = (command["verb"] or ("start" if rest else "list")).casefold()
    if verb == "start":
        return _start(tx, rest)
    if verb == "list":
        return "\n".join(_open_lines(tx)) or f"No meeting is open. {_HELP}"
    meeting, rest = _named_or_only(tx, rest)
    if verb == "say":
        return _say(tx, meeting, rest)
    if rest:
        raise OrgosError(f"that is unclear, so nothing was changed. {_HELP}")
    if verb == "show":
        return showing.describe(tx, meeting)
    ended = calling.end(tx, meeting.id)
    return f"The discussion in {ended.id} is over. {showing.describe_progress(tx, ended)}"


def speak(tx: Transaction, channel: str, words: str) -> str | None:
    """In the meetings' own channel, words are a remark in the open meeting. None where they are not."""
    if not (channels.usable(tx)[channel].meetings and record.open_meetings(tx)):
        return None
    return _say(tx, *_named_or_only(tx, words))


def _watching(snap: Snapshot, meeting: Meeting) -> list[str]:
    """The meetings' own channels, and the one in which it was called."""
    names = [name for name, channel in channels.usable(snap).items() if channel.meetings]
    if origin := received.channel_of(snap, meeting.via):
        names.append(origin)
    # What roles and jobs call is not pushed at a founder who has not asked to see it.
    if not names and meeting.caller == FOUNDER and not meeting.job:
        names = channels.for_recipient(snap, FOUNDER)
    return [name for name in dict.fromkeys(names) if name in channels.usable(snap)]


def _describe(snap: Snapshot, meeting: Meeting, event: MeetingEvent, name: str) -> str:
    """Empty for an event that the meeting did not take, as when two machines recorded one turn."""
    label = f"Meeting on {text.one_line(meeting.topic, limit=40)}"
    if isinstance(event, MeetingStarted):
        channel = channels.usable(snap)[name]
        how = "Write here to speak in it." if channel.meetings else "To speak, write: meeting say some words"
        lines = [f"Meeting {meeting.id}. {transcript.describe_members(meeting)}", text.quoted(meeting.topic)]
        return "\n".join([*lines, how] if channel.receives else lines)
    if meeting.ending and meeting.ending.event == event.id:
        return f"{label}\n{transcript.describe_ending(meeting, meeting.ending)}"
    turn = next((turn for turn in meeting.turns if turn.event == event.id), None)
    return f"{label}\n{transcript.describe_turn(turn)}" if turn else ""


def _start(tx: Transaction, words: str) -> str:
    call = _CALL.fullmatch(words)
    if not call:
        raise OrgosError(f"nothing was changed: name the members first. {_HELP}")
    members = tuple(re.findall(r"[@＠]([\w-]+)", call["members"]))
    meeting = calling.start(tx, calling.Invitation(topic=call["topic"], members=members))
    return f"Called {meeting.id}. {showing.describe_progress(tx, meeting)}"


def _say(tx: Transaction, meeting: Meeting, words: str) -> str:
    meeting = calling.say(tx, meeting.id, words)
    return f"{showing.describe_remark(meeting)} {showing.describe_progress(tx, meeting)}"


def _named_or_only(snap: Snapshot, words: str) -> tuple[Meeting, str]:
    """The meeting whose id opens the words, or else the only one that is open; and the rest of the words."""
    first, *rest = words.split(maxsplit=1) or [""]
    looks_like_id = len(first) >= _SHORTEST_ID and "-" in first
    if looks_like_id and snap.ledger.keys(MEETINGS, first):
        return record.find(snap, first), "".join(rest)
    meetings = record.open_meetings(snap)
    if not meetings:
        raise OrgosError("no meeting is open, so nothing was changed.")
    if len(meetings) > 1:
        listed = "\n".join(_open_lines(snap))
        raise OrgosError(f"several meetings are open, so nothing was changed. Put its id first:\n{listed}")
    return meetings[0], words


def _open_lines(snap: Snapshot) -> list[str]:
    return [
        f"{meeting.id}: {text.sentence(meeting.title)} {showing.describe_progress(snap, meeting)}"
        for meeting in record.open_meetings(snap)
    ]
