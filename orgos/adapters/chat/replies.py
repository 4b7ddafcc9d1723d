"""Which of orgos's own posts the founder replied to. Both services send that post's text along with the reply."""

from orgos.adapters.chat import pushes
from orgos.adapters.chat.events import ChatQueued
from orgos.core.state.snapshot import Snapshot
from orgos.files.queries import Not, Where

_POSTS_SEARCHED = 500


def find_post(snap: Snapshot, channel: str, quoted: str) -> ChatQueued | None:
    """The latest post that has this text, which may be one part of it. A brief is about no one thing."""
    wanted = _letters(quoted)
    if not wanted:
        return None
    in_channel = Where({ChatQueued.channel: channel, ChatQueued.kind: Not("brief")})
    posts = snap.journal.select(ChatQueued, in_channel, newest=_POSTS_SEARCHED)
    latest_first = sorted(posts, key=lambda post: post.n, reverse=True)
    return next((post for post in latest_first if wanted in _letters(post.text)), None)


def signal_id(post: ChatQueued) -> str | None:
    """The signal that the post told of, if it told of one."""
    kind, _, about = post.about.partition(" ")
    return about if kind == pushes.ABOUT_SIGNAL else None


def was_posted(snap: Snapshot, signal: str) -> bool:
    return snap.latest(ChatQueued, {ChatQueued.about: f"{pushes.ABOUT_SIGNAL} {signal}"}) is not None


def item_number(post: ChatQueued) -> int | None:
    """The number of the queue's item that the post told of, where that is no signal."""
    number = post.about.rpartition(" ")[2]
    is_item = post.about.startswith(f"{post.kind} ") and not signal_id(post)
    return int(number) if is_item and number.isdigit() else None


def _letters(words: str) -> str:
    """What is the same in a post and in the copy that a service has escaped, joined and trimmed."""
    return "".join(filter(str.isalnum, words))
