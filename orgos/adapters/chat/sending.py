"""Emptying one channel's outbox."""

import time

from orgos.adapters.chat import channels, http, outbox, services
from orgos.adapters.chat.connection import Line
from orgos.adapters.chat.outbox import Post
from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot
from orgos.files import text

TURN = 30  # seconds, after which the rest waits for the next tick
SHORT_WAIT = 3  # a 429 that asks for no more is sat out
_REJECTED = (400, 413, 422)


def due(snap: Snapshot, channel: str) -> list[Post]:
    quiet = channels.is_quiet(snap)
    return [post for post in outbox.waiting(snap, channel) if post.urgent or not quiet]


def drain(line: Line) -> None:
    """A 400 may be about the message or the channel. It was the message if a later one is accepted."""
    deadline, rejected = time.monotonic() + TURN, dict[str, tuple[Post, http.ServiceError]]()
    while time.monotonic() < deadline and len(rejected) < 3:
        with line.company.read() as snap:
            post = next((post for post in due(snap, line.name) if post.id not in rejected), None)
        if post is None:
            break
        try:
            upto = _patiently(line, post)
        except http.ServiceError as failure:
            if failure.status not in _REJECTED:
                raise
            rejected[post.id] = post, failure
            continue
        with line.company.write() as tx:
            tx.untyped_record("chat.sent", post=post.id, upto=upto)
            for bad, why in rejected.values():
                title = text.one_line(bad.text, 60)
                alerts.raise_alert(
                    tx, f"chat-{bad.id[:8]}", f"The channel {line.name} would not take '{title}': {why}"
                )
                tx.untyped_record("chat.dropped", post=bad.id, why="rejected")
        rejected.clear()
    if rejected:
        raise next(iter(rejected.values()))[1]


def _patiently(line: Line, post: Post) -> int:
    for _ in range(2):
        try:
            return services.send(line.channel, post)
        except http.ServiceError as failure:
            if failure.status != 429 or not 0 < failure.wait <= SHORT_WAIT:
                raise
            time.sleep(failure.wait)
    return services.send(line.channel, post)
