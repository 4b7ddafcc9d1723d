"""How a post is cut, escaped and sent for each kind of channel."""

from collections.abc import Callable
from typing import NamedTuple

from orgos.adapters.chat import discord, http, markup, telegram
from orgos.adapters.chat.messages import Part
from orgos.adapters.chat.outbox import LONGEST_POST, Post
from orgos.adapters.chat.settings import Channel, Kind
from orgos.files import text


class _Service(NamedTuple):
    limit: int  # of one message, in UTF-16 units
    escape: Callable[[str], str]
    send: Callable[[Channel, Part], None]


def send_next_part(channel: Channel, post: Post) -> int:
    """Returns how much of the post's text has now gone."""
    service = _SERVICES[channel.kind]
    words = markup.first_part(post.text[post.sent :], service.limit, service.escape)
    # A part that is only white space is not sent, but counts as gone.
    if escaped := service.escape(words).rstrip():
        service.send(channel, Part(post=post, text=escaped, key=text.digest(f"{post.id} {post.sent}")))
    return post.sent + len(words)


def _send_to_slack(channel: Channel, part: Part) -> None:
    body = {"text": part.text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    http.request(channel, "POST", http.secret(channel), body=body)


def _send_to_webhook(channel: Channel, part: Part) -> None:
    post = part.post
    body = {
        "id": part.key,
        "channel": post.channel,
        "kind": post.kind,
        "urgent": post.urgent,
        "text": part.text,
    }
    http.request(channel, "POST", http.secret(channel), body=body, headers={"Idempotency-Key": part.key})


_SERVICES: dict[Kind, _Service] = {
    "telegram": _Service(limit=4096, escape=markup.for_telegram, send=telegram.send),
    "discord": _Service(limit=2000, escape=markup.for_discord, send=discord.send_as_bot),
    "discord-webhook": _Service(limit=2000, escape=markup.for_discord, send=discord.send_to_webhook),
    "slack": _Service(limit=4000, escape=markup.for_slack, send=_send_to_slack),
    # A plain webhook gets each post whole, and as it is.
    "webhook": _Service(limit=3 * LONGEST_POST, escape=str, send=_send_to_webhook),
}
