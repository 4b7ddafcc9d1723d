"""The events of a conversation. A role's answers are plain replies."""

from orgos.core.signals.events import Sending
from orgos.files.events import ActorId
from orgos.files.stored import Stored


class TalkRun(Stored):
    """In the data of a run that `orgos talk` started."""

    talk_turn: str | None = None  # the founder's signal that it is to answer


class TalkSaid(Sending, name="talk.said"):
    """The founder takes a turn. It sends their request, unless the `chat.told` before it has."""

    role: ActorId
    thread: str


class TalkUnanswered(Sending, name="talk.unanswered"):
    """A run has left a request of the founder's open, and they are told."""

    role: ActorId
    request: str
    run: str
