"""The outbox: posts are journalled before they are sent, and each part as it is."""

from typing import Any, NamedTuple

from orgos.core.runner import logs
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

LONGEST = 20_000


class Post(NamedTuple):
    channel: str
    about: str  # what it tells of; a channel is told of each thing once
    kind: str
    text: str
    urgent: bool = False  # quiet hours do not hold it
    n: int = 0
    sent: int = 0  # characters
    dropped: bool = False

    @property
    def id(self) -> str:
        return text.digest(f"{self.channel}\n{self.about}")

    def fields(self) -> dict[str, Any]:
        """Any event of `OUTBOX` that has these queues the post."""
        words = logs.redacted(text.printable(self.text)).strip().encode(errors="replace").decode()
        if len(words) > LONGEST:
            words = f"{words[:LONGEST]}\n[{len(words) - LONGEST} more characters are left out]"
        stored = {name: getattr(self, name) for name in ("channel", "about", "kind")}
        return {"post": self.id, **stored, "text": words, "urgent": self.urgent or None}


def _fold(post: Post | None, event: Line, key: str) -> Post | None:
    data = event.data
    if event.name == "chat.sent":
        return post and post._replace(sent=max(post.sent, int(data["upto"])))
    if event.name == "chat.dropped":
        return post and post._replace(dropped=True)
    channel, about, kind, words = (str(data[name]) for name in ("channel", "about", "kind", "text"))
    return post or Post(channel, about, kind, words, bool(data.get("urgent")), event.n)


OUTBOX = UntypedTopic(
    "chat outbox",
    ("chat.queued", "chat.received", "chat.sent", "chat.dropped"),
    lambda event: [event.data["post"]],
    _fold,
    lambda post: post.sent < len(post.text) and not post.dropped,
)


def waiting(snap: Snapshot, channel: str | None = None) -> list[Post]:
    """Urgent posts first, and otherwise the oldest."""
    posts = (post for post in snap.ledger.live(OUTBOX).values() if channel in (None, post.channel))
    return sorted(posts, key=lambda post: (not post.urgent, post.n))
