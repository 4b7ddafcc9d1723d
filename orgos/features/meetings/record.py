"""A meeting, folded from the journal."""

from typing import Literal, NamedTuple

from orgos.core.schedule.events import RunStarted
from orgos.core.state.snapshot import Snapshot
from orgos.features.meetings import FOLDER, WHY
from orgos.features.meetings.events import (
    MeetingEnded,
    MeetingEvent,
    MeetingStarted,
    MeetingStopped,
    RemarkMade,
    TranscriptFiled,
    TurnData,
    TurnKind,
    TurnTaken,
)
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.files.ledger import Topic

State = Literal["open", "ended"]


class Turn(NamedTuple):
    event: str  # the id of its line in the journal
    at: float
    role: str
    kind: TurnKind
    text: str
    mentions: tuple[str, ...] = ()
    run: str = ""
    number: int = 0  # 0 for what was said out of turn


class Speaker(NamedTuple):
    """A turn's run that has started, and whose result is not yet in the meeting."""

    run: str
    member: str
    concluding: bool
    turns_seen: int  # how many of the meeting's `turns` its prompt had


class Ending(NamedTuple):
    event: str  # the id of its line in the journal
    at: float
    reason: str  # why the discussion ended
    conclusion: str
    failure: str  # why there is no conclusion
    run: str


class Meeting(NamedTuple):
    id: str
    topic: str
    members: tuple[str, ...]
    chair: str
    rounds: int
    caller: str
    started: float
    moved_at: float  # when a turn last began or ended
    job: str = ""
    via: str = ""  # the chat message that called it
    turns: tuple[Turn, ...] = ()
    speakers: tuple[Speaker, ...] = ()  # several only where two machines acted before they synced
    invited: tuple[str, ...] = ()  # members who were mentioned out of turn, and have not been started since
    passed: tuple[str, ...] = ()  # those who have passed since anything was last said
    stop_reason: str = ""  # why the discussion is over, once that is settled
    ending: Ending | None = None
    revision: int = 0  # how many events have changed it
    filed_revision: int = 0  # the revision that the finished transcript has

    @property
    def state(self) -> State:
        return "ended" if self.ending else "open"

    @property
    def title(self) -> str:
        return text.one_line(self.topic)

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.md"

    @property
    def counted_turns(self) -> list[Turn]:
        """Those that use up a member's round, which a remark out of turn does not."""
        return [turn for turn in self.turns if turn.number]

    @property
    def next_number(self) -> int:
        return len(self.counted_turns) + 1


def _keys(event: MeetingEvent | RunStarted) -> list[str]:
    if isinstance(event, MeetingEvent):
        return [event.meeting]
    return [TurnData.load(event.data or {}).meeting] if event.why == WHY else []


def _fold(meeting: Meeting | None, event: MeetingEvent | RunStarted, key: str) -> Meeting | None:
    if isinstance(event, MeetingStarted):
        return meeting or _opened(event)
    if meeting is None:
        return None
    if isinstance(event, TranscriptFiled):
        return meeting._replace(filed_revision=max(meeting.filed_revision, event.revision))
    if isinstance(event, RunStarted):
        meeting = _with_speaker(meeting, event)
    elif isinstance(event, TurnTaken):
        meeting = _with_turn(meeting, event)
    elif isinstance(event, RemarkMade):
        meeting = _with_remark(meeting, event)
    elif isinstance(event, MeetingStopped):
        meeting = meeting._replace(stop_reason=meeting.stop_reason or event.reason, moved_at=event.at)
    elif isinstance(event, MeetingEnded):
        meeting = _with_ending(meeting, event)
    return meeting._replace(revision=meeting.revision + 1)


def _opened(event: MeetingStarted) -> Meeting:
    return Meeting(
        id=event.meeting,
        topic=event.title,
        members=event.members,
        chair=event.chair,
        rounds=event.rounds,
        caller=event.caller,
        started=event.at,
        moved_at=event.at,
        job=event.job or "",
        via=event.via,
    )


def _with_speaker(meeting: Meeting, event: RunStarted) -> Meeting:
    data = TurnData.load(event.data or {})
    member = event.role or data.member  # `role` follows a rename, as the members do, and `data` does not
    speaker = Speaker(
        run=event.run, member=member, concluding=bool(data.concluding), turns_seen=len(meeting.turns)
    )
    return meeting._replace(
        speakers=(*meeting.speakers, speaker),
        invited=tuple(other for other in meeting.invited if other != member),
        stop_reason=meeting.stop_reason or data.concluding or "",
        moved_at=event.at,
    )


def _with_turn(meeting: Meeting, event: TurnTaken) -> Meeting:
    if event.run and any((old.run, old.kind) == (event.run, event.kind) for old in meeting.turns):
        return meeting  # two machines recorded the same run
    # Of two turns with one number the first counts. The other was said all the same, and is kept.
    counts = event.turn == meeting.next_number and not meeting.ending
    turn = Turn(
        event=event.id,
        at=event.at,
        role=event.role,
        kind=event.kind,
        text=event.text,
        mentions=event.mentions or (),
        run=event.run or "",
        number=event.turn if counts else 0,
    )
    return meeting._replace(
        turns=(*meeting.turns, turn),
        passed=_passed_after(meeting, turn),
        speakers=tuple(speaker for speaker in meeting.speakers if speaker.run != turn.run),
        moved_at=event.at,
    )


def _passed_after(meeting: Meeting, turn: Turn) -> tuple[str, ...]:
    if turn.kind == "said":
        return ()
    # A member that was already running when a remark was made has not passed on that remark.
    has_seen_all = any(
        speaker.run == turn.run and speaker.turns_seen == len(meeting.turns) for speaker in meeting.speakers
    )
    if turn.kind == "passed" and has_seen_all:
        return (*meeting.passed, turn.role)
    return meeting.passed


def _with_remark(meeting: Meeting, event: RemarkMade) -> Meeting:
    mentions = event.mentions or ()
    remark = Turn(
        event=event.id, at=event.at, role=event.actor, kind="said", text=event.text, mentions=mentions
    )
    return meeting._replace(turns=(*meeting.turns, remark), invited=(*meeting.invited, *mentions), passed=())


def _with_ending(meeting: Meeting, event: MeetingEnded) -> Meeting:
    # A chair that was given up for absent may yet conclude. No other ending is revised.
    if meeting.ending and (meeting.ending.conclusion or not event.conclusion):
        return meeting
    ending = Ending(
        event=event.id,
        at=event.at,
        reason=event.reason,
        conclusion=event.conclusion or "",
        failure=event.failure or "",
        run=event.run or "",
    )
    return meeting._replace(ending=ending, speakers=())


MEETINGS: Topic[Meeting, MeetingEvent | RunStarted] = Topic(
    name="meetings",
    events=(MeetingStarted, TurnTaken, RemarkMade, MeetingStopped, MeetingEnded, TranscriptFiled, RunStarted),
    keys=_keys,
    fold=_fold,
    live=lambda meeting: not meeting.ending or meeting.filed_revision < meeting.revision,
)


def live_meetings(snap: Snapshot) -> dict[str, Meeting]:
    """Those that are open, or whose transcript is behind."""
    # The first fold reads the start of every run, which a company that has never met is spared.
    if not snap.journal.select(MeetingStarted, newest=1):
        return {}
    return snap.ledger.live(MEETINGS)


def open_meetings(snap: Snapshot) -> list[Meeting]:
    """Oldest first."""
    going = (meeting for meeting in live_meetings(snap).values() if not meeting.ending)
    return sorted(going, key=lambda meeting: (meeting.started, meeting.id))


def newest_meetings(snap: Snapshot, limit: int) -> list[Meeting]:
    """Open or ended, the newest first."""
    starts = snap.journal.select(MeetingStarted, newest=limit)
    return [
        find(snap, meeting_id) for meeting_id in dict.fromkeys(start.meeting for start in reversed(starts))
    ]


def find(snap: Snapshot, name: str) -> Meeting:
    """The meeting with this id, or the only open one whose id starts so, or else the only one at all."""
    if meeting := snap.ledger.get(MEETINGS, name):
        return meeting
    # The meetings of a job, or on one topic, all start alike.
    going = [meeting for meeting in open_meetings(snap) if name and meeting.id.startswith(name)]
    if len(going) == 1:
        return going[0]
    matches = snap.ledger.keys(MEETINGS, name) if name else []
    if len(matches) > 1:
        raise OrgosError(f"'{name}' starts several meetings: {', '.join(matches)}. Write more of the id.")
    if matches and (meeting := snap.ledger.get(MEETINGS, matches[0])):
        return meeting
    raise OrgosError(f"no meeting '{text.one_line(name)}'. See: orgos meeting list")
