"""Meetings as the founder reads them: one whole, as JSON, and in the brief."""

from typing import TypedDict

from orgos.core.reports import page
from orgos.core.reports.page import Entry, Rank, Section, Subject
from orgos.core.schedule import due, jobs
from orgos.core.schedule.requests import Request
from orgos.core.state import machines
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.meetings import WHY, order, record, transcript
from orgos.features.meetings.events import MeetingEnded, TurnKind
from orgos.features.meetings.record import Meeting, State, Turn
from orgos.files import text
from orgos.files.queries import Bookmark


class TurnJson(TypedDict):
    role: str
    text: str
    kind: TurnKind
    at: str | None
    run: str | None


class MeetingJson(TypedDict):
    id: str
    topic: str
    path: str
    state: State
    members: tuple[str, ...]
    chair: str
    caller: str
    job: str | None
    rounds: int
    started: str | None
    ended: str | None
    next: str | None  # the member that speaks now, or else next
    turns: list[TurnJson]
    reason: str | None  # why the discussion ended
    conclusion: str | None


def as_json(snap: Snapshot, meeting: Meeting) -> MeetingJson:
    ending = meeting.ending
    conclusion = ending.conclusion if ending else ""
    reason = ending.reason if ending else meeting.stop_reason
    return MeetingJson(
        id=meeting.id,
        topic=meeting.topic,
        path=meeting.path,
        state=meeting.state,
        members=meeting.members,
        chair=meeting.chair,
        caller=meeting.caller,
        job=meeting.job or None,
        rounds=meeting.rounds,
        started=snap.iso(meeting.started),
        ended=snap.iso(ending.at) if ending else None,
        next=_next_member(meeting),
        turns=[_turn_as_json(snap, turn) for turn in meeting.turns],
        reason=reason or None,
        conclusion=conclusion or None,
    )


def describe(snap: Snapshot, meeting: Meeting) -> str:
    """The whole of it, and what it waits for."""
    blocks = [
        f"Meeting {meeting.id}, {snap.when(meeting.started)}. {transcript.describe_members(meeting)}",
        text.quoted(meeting.topic),
        *map(transcript.describe_turn, meeting.turns),
    ]
    if meeting.ending:
        blocks.append(transcript.describe_ending(meeting, meeting.ending))
    else:
        blocks.append(describe_progress(snap, meeting))
    return "\n\n".join(blocks)


def describe_progress(snap: Snapshot, meeting: Meeting) -> str:
    """One sentence on who speaks now or next, and on what keeps it from that."""
    if meeting.ending:
        return f"It has ended. {meeting.ending.reason} {meeting.ending.failure}".strip()
    turn = order.next_turn(meeting)
    if meeting.speakers:
        speaker = meeting.speakers[0]
        doing = "concluding" if speaker.concluding else "speaking"
        return f"{speaker.member} is {doing}, since {snap.when(meeting.moved_at)}."
    upcoming = f"{turn.member} concludes next" if turn.concluding else f"{turn.member} speaks next"
    role = snap.team.find(turn.member) or ""
    if role not in snap.team.roles:
        return f"{upcoming}."
    home = jobs.role_home(snap, role) or machines.primary(snap)
    if not machines.is_here(snap, home):
        return f"{upcoming}, on {home}."
    if veto := due.veto(snap, Request(role=role, why=WHY)):
        return f"{upcoming}, but must wait: {veto.reason.rstrip('.')}."
    return f"{upcoming}."


def describe_remark(meeting: Meeting) -> str:
    """What becomes of the remark that was just made."""
    if any(speaker.concluding for speaker in meeting.speakers):
        return f"Noted in {meeting.id}, but the chair is concluding already, and will not read it."
    spent = [member for member in meeting.turns[-1].mentions if order.turns_left(meeting, member) < 1]
    if spent:
        return f"Said in {meeting.id}, but no turn is left for {', '.join(spent)}."
    return f"Said in {meeting.id}."


def open_lines(snap: Snapshot) -> list[str]:
    """For `orgos status`, which is plain text."""
    return [
        f"{text.one_line(meeting.topic)} ({meeting.id}): {describe_progress(snap, meeting)}"
        for meeting in record.open_meetings(snap)
    ]


def _entry(meeting: Meeting, status: str) -> Entry:
    words = f"**{text.inline(meeting.topic)}** ({meeting.id}): {status}"
    return Entry(words, subject=Subject("meeting", meeting.id))


def _how_to_end(meeting: Meeting) -> str:
    if not order.next_turn(meeting).concluding:
        end = command("meeting end", meeting.id)
        return f"`{end}` stops the discussion, and has {meeting.chair} conclude."
    return "It ends with that turn." if meeting.speakers else "It ends with that turn: `orgos tick`"


def brief_section(snap: Snapshot, since: Bookmark) -> Section:
    """Those that are open, and what others' meetings concluded. The founder's own are in the queue."""
    entries: list[str] = [
        _entry(meeting, f"{describe_progress(snap, meeting)} {_how_to_end(meeting)}")
        for meeting in record.open_meetings(snap)
    ]
    endings = snap.journal.since(since, MeetingEnded, newest=page.LINES)
    for meeting_id in dict.fromkeys(ended.meeting for ended in reversed(endings)):
        meeting = record.find(snap, meeting_id)
        if meeting.ending and meeting.caller != FOUNDER:
            outcome = text.inline(meeting.ending.conclusion or meeting.ending.failure, limit=200)
            entries.append(_entry(meeting, outcome))
    return Section(title="Meetings", entries=entries, see_more="orgos meeting list", rank=Rank.NOTICES)


def _next_member(meeting: Meeting) -> str | None:
    if meeting.ending:
        return None
    return meeting.speakers[0].member if meeting.speakers else order.next_turn(meeting).member


def _turn_as_json(snap: Snapshot, turn: Turn) -> TurnJson:
    words = turn.text
    if turn.kind == "passed":
        words = "PASS"
    elif turn.kind != "said":
        words = transcript.describe_turn(turn)
    return TurnJson(role=turn.role, text=words, kind=turn.kind, at=snap.iso(turn.at), run=turn.run or None)
