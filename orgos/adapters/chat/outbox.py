"""The outbox: posts are journalled before they are sent, and each part as it is."""

from typing import NamedTuple

from orgos.adapters.chat.events import ChatDropped, ChatQueued, ChatReceived, ChatSent, NewPost, PostEvent
from orgos.core.runner import logs
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.ledger import Topic

LONGEST_POST = 20_000  # characters


class Post(NamedTuple):
    channel: str
    about: str  # what it tells of; a channel is told of each thing once
    kind: str
    text: str = ""
    urgent: bool = False  # neither quiet hours nor the founder's absence hold it
    n: int = 0  # its place in the journal
    sent: int = 0  # how many of its characters have gone
    dropped: bool = False

    @property
    def id(self) -> str:
        return post_id(self.channel, self.about)

    def queued(self) -> ChatQueued:
        return ChatQueued(
            post=self.id,
            channel=self.channel,
            about=self.about,
            kind=self.kind,
            text=fit_to_post(self.text),
            urgent=self.urgent or None,
        )


def post_id(channel: str, about: str) -> str:
    return text.digest(f"{channel}\n{about}")


def fit_to_post(words: str) -> str:
    """Without secrets, control characters or lone surrogates, and cut to `LONGEST_POST`."""
    words = logs.redacted(text.printable(words)).strip().encode(errors="replace").decode()
    if len(words) > LONGEST_POST:
        return f"{words[:LONGEST_POST]}\n[{len(words) - LONGEST_POST} more characters are left out]"
    return words


def waiting(snap: Snapshot, channel: str | None = None) -> list[Post]:
    """Urgent posts first, and otherwise the oldest."""
    posts = (post for post in snap.ledger.live(_OUTBOX).values() if channel in (None, post.channel))
    return sorted(posts, key=lambda post: (not post.urgent, post.n))


def was_queued(snap: Snapshot, post: Post) -> bool:
    return snap.ledger.get(_OUTBOX, post.id) is not None


def _fold_post(post: Post | None, event: PostEvent, key: str) -> Post | None:
    if isinstance(event, NewPost):
        # Two machines may both queue it, and the first counts.
        return post or Post(
            channel=event.channel,
            about=event.about,
            kind=event.kind,
            text=event.text,
            urgent=bool(event.urgent),
            n=event.n,
        )
    if post is None:
        return None
    if isinstance(event, ChatSent):
        return post._replace(sent=max(post.sent, event.upto))
    return post._replace(dropped=True)


_OUTBOX: Topic[Post, PostEvent] = Topic(
    name="chat outbox",
    events=(ChatQueued, ChatReceived, ChatSent, ChatDropped),
    keys=lambda event: [event.post],
    fold=_fold_post,
    live=lambda post: post.sent < len(post.text) and not post.dropped,
)
