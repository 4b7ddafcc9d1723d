"""Telegram's bot API."""

from orgos.adapters.chat import http
from orgos.adapters.chat.messages import PAGE_SIZE, Message, Part
from orgos.adapters.chat.settings import Channel
from orgos.files.stored import JsonObject

_API = "https://api.telegram.org"
_ATTACHMENTS = ("voice", "audio", "photo", "document", "video", "video_note", "animation")


def send(channel: Channel, part: Part) -> None:
    body: dict[str, object] = {
        "chat_id": channel.address if channel.address.startswith("@") else int(channel.address),
        "text": part.text,
        "link_preview_options": {"is_disabled": True},
    }
    if channel.thread:
        body["message_thread_id"] = int(channel.thread)
    _call(channel, "sendMessage", body)


def fetch_messages(channel: Channel, after: int | None) -> list[Message]:
    """Telegram forgets the updates up to `after`, so pass it only once their effect is journalled."""
    body: dict[str, object] = {"limit": PAGE_SIZE, "allowed_updates": ["message"]}
    if after is not None:
        body["offset"] = after + 1
    return [_read_update(update) for update in _call(channel, "getUpdates", body)]


def check_receiving(channel: Channel) -> None:
    """Raise if the bot would miss what the founder writes."""
    if _call(channel, "getWebhookInfo", {}).get("url"):
        raise http.ServiceError("the bot has a webhook, so it cannot be polled. Give orgos a bot of its own.")


def _read_update(update: http.Reply) -> Message:
    message = update.get("message")
    position = int(update["update_id"])
    if not message:
        return Message(id="", position=position)  # an update of another kind, which is only passed over
    chat = message["chat"]
    return Message(
        id=f"telegram:{chat['id']}:{message['message_id']}:{position}",
        position=position,
        chats=(str(chat["id"]), f"@{chat.get('username', '')}".casefold()),
        thread=str(message.get("message_thread_id", "")) if message.get("is_topic_message") else "",
        author=_author(message),
        text=str(message.get("text") or message.get("caption", "")),
        replies_to=_replied_post(message),
        has_attachment=any(key in message for key in _ATTACHMENTS),
    )


def _replied_post(message: http.Reply) -> str:
    post = message.get("reply_to_message") or {}
    return str(post.get("text", "")) if post.get("from", {}).get("is_bot") else ""


def _author(message: http.Reply) -> str:
    """Words that the founder forwards are someone else's, and so are no command."""
    sender = message.get("from", {})
    is_relayed = any(key.startswith(("forward_", "via_bot", "sender_chat")) for key in message)
    has_content = any(key in message for key in ("text", "caption", *_ATTACHMENTS))
    if is_relayed or not has_content or sender.get("is_bot"):
        return ""
    return str(sender.get("id", ""))


def _call(channel: Channel, method: str, body: JsonObject) -> http.Reply:
    api = channel.base_url or _API
    return http.request(channel, "POST", f"{api}/bot{http.secret(channel)}/{method}", body=body)["result"]
