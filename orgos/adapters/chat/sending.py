"""Emptying one channel's outbox."""

import time
from http import HTTPStatus
from typing import NamedTuple

from orgos.adapters.chat import channels, outbox, services
from orgos.adapters.chat.connection import Connection
from orgos.adapters.chat.events import ChatDropped, ChatSent
from orgos.adapters.chat.http import ServiceError
from orgos.adapters.chat.outbox import Post
from orgos.adapters.chat.settings import Channel
from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.away import absence
from orgos.files import text

SECONDS_PER_TICK = 30  # the rest waits for the next tick
SHORT_WAIT = 3  # seconds; a 429 that asks for no more is sat out
_SHORT_WAITS = 2
_MOST_REJECTIONS = 3  # in a row, after which the fault is taken to be the channel's
_REJECTED = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)


class _Rejection(NamedTuple):
    post: Post
    error: ServiceError


def due_posts(snap: Snapshot, channel: str) -> list[Post]:
    is_quiet = channels.in_quiet_hours(snap) or absence.unended(snap) is not None
    return [post for post in outbox.waiting(snap, channel) if post.urgent or not is_quiet]


def send_due_posts(connection: Connection) -> None:
    """Send the posts that are due, part by part.

    A rejection may be the fault of the post or of the channel, so a post is dropped only once a later one is accepted.
    """
    deadline = time.monotonic() + SECONDS_PER_TICK
    rejections: list[_Rejection] = []
    while time.monotonic() < deadline and len(rejections) < _MOST_REJECTIONS:
        post = _next_post(connection, skipping={rejection.post.id for rejection in rejections})
        if post is None:
            break
        try:
            upto = _send_patiently(connection.channel, post)
        except ServiceError as error:
            if error.status not in _REJECTED:
                raise
            rejections.append(_Rejection(post=post, error=error))
            continue
        # Journalled after it has gone: a crash between the two repeats a part, and never loses one.
        with connection.company.write() as tx:
            tx.record(ChatSent(post=post.id, upto=upto))
            for rejection in rejections:
                _drop(tx, rejection)
        rejections.clear()
    if rejections:
        raise rejections[0].error


def _next_post(connection: Connection, skipping: set[str]) -> Post | None:
    with connection.company.read() as snap:
        return next((post for post in due_posts(snap, connection.name) if post.id not in skipping), None)


def _send_patiently(channel: Channel, post: Post) -> int:
    for _ in range(_SHORT_WAITS):
        try:
            return services.send_next_part(channel, post)
        except ServiceError as error:
            if error.status != HTTPStatus.TOO_MANY_REQUESTS or not 0 < error.retry_after <= SHORT_WAIT:
                raise
            time.sleep(error.retry_after)
    return services.send_next_part(channel, post)


def _drop(tx: Transaction, rejection: _Rejection) -> None:
    post = rejection.post
    title = text.one_line(post.text, limit=60)
    message = f"The channel {post.channel} would not take '{title}': {rejection.error}"
    alerts.raise_alert(tx, f"chat-{post.id[:8]}", message)
    tx.record(ChatDropped(post=post.id, why="rejected"))
