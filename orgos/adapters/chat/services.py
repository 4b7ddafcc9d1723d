"""What each service is sent, and how the two bots are read."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, NamedTuple

from orgos.adapters.chat import http, markup
from orgos.adapters.chat.channels import Channel
from orgos.adapters.chat.outbox import LONGEST, Post
from orgos.files import text

PAGE = 100
_NO_EMBEDS = 1 << 2
_CONTENT_INTENT = 1 << 18 | 1 << 19
_FILES = ("voice", "audio", "photo", "document", "video", "video_note", "animation")
_TYPED = (0, 19)  # a message and a reply; the rest are joins, pins and such


class Message(NamedTuple):
    id: str  # the same whenever it is fetched
    position: int
    chats: tuple[str, ...] = ()  # each way to name where it was written
    thread: str = ""
    author: str = ""  # empty unless a person typed it there and then
    text: str = ""
    attached: bool = False  # it came with a photo, a recording or a file


def send(channel: Channel, post: Post) -> int:
    """Send the post's next part, and return how much of its text has now gone."""
    limit, escape, deliver = _SERVICES[channel.kind]
    part = markup.first_part(post.text[post.sent :], limit, escape)
    if words := escape(part).rstrip():
        deliver(channel, words, text.digest(f"{post.id} {post.sent}"), post)
    return post.sent + len(part)


def telegram_updates(channel: Channel, after: int | None) -> list[Message]:
    """Telegram forgets the updates up to `after`, so pass it only once their effect is journalled."""
    offset = {} if after is None else {"offset": after + 1}
    found = []
    for update in _telegram(channel, "getUpdates", limit=PAGE, allowed_updates=["message"], **offset):
        message, position = update.get("message"), int(update["update_id"])
        if not message:
            found.append(Message("", position))
            continue
        chat, sender = message["chat"], message.get("from", {})
        relayed = any(key.startswith(("forward_", "via_bot", "sender_chat")) for key in message)
        typed = not message.keys().isdisjoint(("text", "caption", *_FILES))
        found.append(
            Message(
                f"telegram:{chat['id']}:{message['message_id']}:{position}",
                position,
                (str(chat["id"]), f"@{chat.get('username', '')}".casefold()),
                str(message.get("message_thread_id", "")) if message.get("is_topic_message") else "",
                str(sender.get("id", "")) if typed and not (relayed or sender.get("is_bot")) else "",
                str(message.get("text") or message.get("caption", "")),
                not message.keys().isdisjoint(_FILES),
            )
        )
    return found


def discord_messages(channel: Channel, after: int | None) -> list[Message]:
    """The page that follows `after`, or else the latest; oldest first."""
    query = {"limit": PAGE} | ({} if after is None else {"after": after})
    found = []
    for message in _discord(channel, "GET", f"channels/{channel.chat}/messages", query):
        author = message["author"]
        relayed = author.get("bot") or message.get("webhook_id") or message.get("message_snapshots")
        typed = message.get("type", 0) in _TYPED and not relayed
        who, words = str(author["id"]) if typed else "", str(message.get("content", ""))
        key, attached = int(message["id"]), bool(message.get("attachments"))
        found.append(Message(f"discord:{key}", key, (channel.chat,), "", who, words, attached))
    return sorted(found, key=lambda message: message.position)


def check_hearing(channel: Channel) -> None:
    """Raise if the bot would miss what the founder writes. It takes no message from the scheduler."""
    if channel.kind == "discord":
        if not _discord(channel, "GET", "applications/@me", {}).get("flags", 0) & _CONTENT_INTENT:
            raise http.ServiceError(
                "the bot gets messages without their text. In the Discord Developer Portal, under Bot, "
                "turn on Message Content Intent."
            )
        if not discord_messages(channel, None):
            raise http.ServiceError(
                "the bot cannot see its own message. Allow it Read Message History there."
            )
    elif _telegram(channel, "getWebhookInfo").get("url"):
        raise http.ServiceError("the bot has a webhook, so it cannot be polled. Give orgos a bot of its own.")


def _telegram(channel: Channel, method: str, **body: Any) -> Any:
    url = f"{channel.base_url or 'https://api.telegram.org'}/bot{http.secret(channel)}/{method}"
    return http.request(channel, "POST", url, {}, json=body)["result"]


def _discord(channel: Channel, method: str, path: str, query: dict[str, Any], body: Any = None) -> Any:
    headers = {"Authorization": f"Bot {http.secret(channel)}", **_DISCORD_AGENT}
    url = f"{channel.base_url or 'https://discord.com/api/v10'}/{path}"
    return http.request(channel, method, url, query, json=body, headers=headers)


def _to_telegram(channel: Channel, words: str, key: str, post: Post) -> None:
    chat = channel.address if channel.address.startswith("@") else int(channel.address)
    topic = {"message_thread_id": int(channel.thread)} if channel.thread else {}
    _telegram(
        channel, "sendMessage", chat_id=chat, text=words, link_preview_options={"is_disabled": True}, **topic
    )


def _to_discord(channel: Channel, words: str, key: str, post: Post) -> None:
    body = {"content": words, "allowed_mentions": {"parse": []}, "flags": _NO_EMBEDS}
    if channel.kind == "discord":
        once = {"nonce": key, "enforce_nonce": True}
        _discord(channel, "POST", f"channels/{channel.chat}/messages", {}, body | once)
    else:
        # Without `wait` it answers 204 even when it has saved nothing.
        query = {"wait": "true"} | ({"thread_id": channel.thread} if channel.thread else {})
        http.request(channel, "POST", http.secret(channel), query, json=body, headers=_DISCORD_AGENT)


def _to_slack(channel: Channel, words: str, key: str, post: Post) -> None:
    body = {"text": words, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    http.request(channel, "POST", http.secret(channel), {}, json=body)


def _to_webhook(channel: Channel, words: str, key: str, post: Post) -> None:
    body = {"id": key, "channel": post.channel, "kind": post.kind, "urgent": post.urgent, "text": words}
    http.request(channel, "POST", http.secret(channel), {}, json=body, headers={"Idempotency-Key": key})


_DISCORD_AGENT = {"User-Agent": f"DiscordBot (orgos, {version('orgos')})"}
_SERVICES: dict[str, tuple[int, Callable[[str], str], Callable[[Channel, str, str, Post], None]]] = {
    "telegram": (4096, markup.for_telegram, _to_telegram),
    "discord": (2000, markup.for_discord, _to_discord),
    "discord-webhook": (2000, markup.for_discord, _to_discord),
    "slack": (4000, markup.for_slack, _to_slack),
    "webhook": (3 * LONGEST, str, _to_webhook),
}
