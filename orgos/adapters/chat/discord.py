"""Discord's bot API, and its webhooks."""

from importlib.metadata import version

from orgos.adapters.chat import http
from orgos.adapters.chat.messages import PAGE_SIZE, Message, Part
from orgos.adapters.chat.settings import Channel
from orgos.files.stored import JsonObject

_API = "https://discord.com/api/v10"
_USER_AGENT = {"User-Agent": f"DiscordBot (orgos, {version('orgos')})"}
_NO_EMBEDS = 1 << 2  # a flag of a message
_CONTENT_INTENT = 1 << 18 | 1 << 19  # flags of an application, of which either will do
_TYPED_BY_A_PERSON = (0, 19)  # a message and a reply; the other types are joins, pins and such


def send_as_bot(channel: Channel, part: Part) -> None:
    # Discord drops a repeat of a nonce for a few minutes, which covers a crash just after sending.
    body = _message_body(part) | {"nonce": part.key, "enforce_nonce": True}
    _call(channel, "POST", f"channels/{channel.chat}/messages", body=body)


def send_to_webhook(channel: Channel, part: Part) -> None:
    query = {"wait": "true"}  # without it, Discord answers 204 even when it has saved nothing
    if channel.thread:
        query["thread_id"] = channel.thread
    url = http.secret(channel)
    http.request(channel, "POST", url, query=query, body=_message_body(part), headers=_USER_AGENT)


def fetch_messages(channel: Channel, after: int | None) -> list[Message]:
    """The page that follows `after`, or else the latest; oldest first."""
    query = {"limit": PAGE_SIZE}
    if after is not None:
        query["after"] = after
    page = _call(channel, "GET", f"channels/{channel.chat}/messages", query=query)
    messages = [_read_message(channel, message) for message in page]
    return sorted(messages, key=lambda message: message.position)


def check_receiving(channel: Channel) -> None:
    """Raise if the bot would miss what the founder writes. Call it after the bot has posted."""
    if not _call(channel, "GET", "applications/@me").get("flags", 0) & _CONTENT_INTENT:
        raise http.ServiceError(
            "the bot gets messages without their text. In the Discord Developer Portal, under Bot, "
            "turn on Message Content Intent."
        )
    if not fetch_messages(channel, after=None):
        raise http.ServiceError("the bot cannot see its own message. Allow it Read Message History there.")


def _message_body(part: Part) -> dict[str, object]:
    # With no kind of mention allowed, an agent's `@everyone` notifies nobody.
    return {"content": part.text, "allowed_mentions": {"parse": []}, "flags": _NO_EMBEDS}


def _read_message(channel: Channel, message: http.Reply) -> Message:
    author = message["author"]
    # `message_snapshots` marks a forwarded message, whose words are someone else's.
    is_relayed = author.get("bot") or message.get("webhook_id") or message.get("message_snapshots")
    is_typed = message.get("type", 0) in _TYPED_BY_A_PERSON and not is_relayed
    position = int(message["id"])  # ids grow with time
    return Message(
        id=f"discord:{position}",
        position=position,
        chats=(channel.chat,),
        author=str(author["id"]) if is_typed else "",
        text=str(message.get("content", "")),
        replies_to=_replied_post(message),
        has_attachment=bool(message.get("attachments")),
        discord_channel=channel.chat,
    )


def _replied_post(message: http.Reply) -> str:
    post = message.get("referenced_message") or {}  # null where it has been deleted
    return str(post.get("content", "")) if post.get("author", {}).get("bot") else ""


def _call(
    channel: Channel, method: str, path: str, query: http.Query | None = None, body: JsonObject | None = None
) -> http.Reply:
    api = channel.base_url or _API
    headers = {"Authorization": f"Bot {http.secret(channel)}", **_USER_AGENT}
    return http.request(channel, method, f"{api}/{path}", query=query, body=body, headers=headers)
