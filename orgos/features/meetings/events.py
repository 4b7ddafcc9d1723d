"""The events of a meeting, and what its runs carry."""

from typing import Literal

from orgos.core.signals.events import Sending
from orgos.files.events import ActorId, Event
from orgos.files.stored import Stored

# A member that is `absent` could not be started, and is not asked again.
TurnKind = Literal["said", "passed", "failed", "absent"]


class MeetingEvent(Event):
    meeting: str


class MeetingStarted(MeetingEvent, name="meeting.started"):
    """A meeting is called."""

    title: str  # the topic
    members: tuple[ActorId, ...]
    chair: ActorId
    rounds: int
    caller: ActorId  # who gets the conclusion
    job: str | None = None


class TurnTaken(MeetingEvent, name="meeting.turn"):
    """A member has had its turn."""

    turn: int  # counted from 1
    role: ActorId
    kind: TurnKind
    text: str = ""  # what was said, or why nothing was
    mentions: tuple[ActorId, ...] | None = None
    run: str | None = None


class RemarkMade(MeetingEvent, name="meeting.said"):
    """Its actor spoke out of turn."""

    text: str
    mentions: tuple[ActorId, ...] | None = None


class MeetingStopped(MeetingEvent, name="meeting.stopped"):
    """The discussion is cut short. The chair has yet to conclude."""

    reason: str


class MeetingEnded(MeetingEvent, Sending, name="meeting.ended"):
    """The chair has concluded, or could not, and the caller is told."""

    reason: str  # why the discussion ended
    conclusion: str | None = None
    failure: str | None = None  # why there is no conclusion
    run: str | None = None


class TranscriptFiled(MeetingEvent, name="meeting.filed"):
    """The transcript's file is whole, so housekeeping need not look at it again."""

    revision: int  # how many of the meeting's events it covers, since a sync may yet bring an earlier one


class TurnData(Stored):
    """In the data of a turn's run."""

    meeting: str = ""
    turn: int = 0
    member: str = ""  # as the meeting knows the role, which may have been renamed since
    concluding: str | None = None  # only in the chair's last turn: why the discussion ended
