"""The events of chat: what is posted, and what the founder writes."""

from typing import Literal

from orgos.core.signals.events import Sending
from orgos.files.events import Event

DropReason = Literal["removed", "settled", "rejected", "away"]


class ChatOpened(Event, name="chat.opened"):
    """A channel is new in company.yaml."""

    channel: str


class PostEvent(Event):
    post: str


class NewPost(PostEvent):
    """It puts a post in the outbox."""

    channel: str
    about: str
    kind: str
    text: str
    urgent: bool | None = None


class ChatQueued(NewPost, name="chat.queued"):
    """A message enters the outbox."""


class ChatSent(PostEvent, name="chat.sent"):
    """A message, or a further part of it, has been posted."""

    upto: int  # how many of its characters have gone


class ChatDropped(PostEvent, name="chat.dropped"):
    """A message leaves the outbox unsent."""

    why: DropReason | None = None


class ReadPosition(Event):
    """How far a Discord channel has been read. Telegram keeps that itself."""

    source: str | None = None  # the channel's id
    position: int | None = None


class ChatListening(ReadPosition, name="chat.listening"):
    """The first look at a Discord channel."""


class ChatReceived(NewPost, ReadPosition, name="chat.received"):
    """The message that `via` names has come. Its post is the confirmation."""


class ChatTold(Sending, name="chat.told"):
    """A message is passed on to a role."""


class Effect(Sending, carrying="via"):
    """Any event that was recorded while a message was being obeyed."""
