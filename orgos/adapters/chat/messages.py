"""What passes to and from a service, in the same form for all of them."""

from typing import NamedTuple

from orgos.adapters.chat.outbox import Post

PAGE_SIZE = 100  # messages fetched in one request, which is the most that either bot allows


class Message(NamedTuple):
    """A message that a bot has received."""

    id: str  # the same whenever it is fetched
    position: int  # where the next fetch starts after it
    chats: tuple[str, ...] = ()  # each way to name where it was written
    thread: str = ""
    author: str = ""  # empty unless a person typed it there and then
    text: str = ""
    replies_to: str = ""  # the text of the bot's post that it is a reply to
    has_attachment: bool = False  # a photo, a recording or a file
    discord_channel: str | None = None  # only for Discord, where orgos must keep the position itself


class Part(NamedTuple):
    """As much of a post as is sent in one request."""

    post: Post
    text: str  # escaped for its service
    key: str  # the same at every try, so that a service which can drop a repeat does
