"""Telegram's bot API."""

from orgos.adapters.chat import http
from orgos.adapters.chat.messages import PAGE_SIZE, Message, Part
from orgos.adapters.chat.settings import Channel
from orgos.files.stored import JsonObject

_API = "https://api.telegram.org"
_ATTACHMENTS = ("voice", "audio", "photo", "document", "video", "video_note", "animation")


def send(channel: Channel, part: Part) -> None:
    body: dict[str, object] = {
        "chat_id": _chat_id(channel),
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
    # A person's id is positive, and in a private chat a bot gets everything.
    if channel.address.startswith(("-", "@")):
        _check_group(channel)


def _check_group(channel: Channel) -> None:
    if _call(channel, "getChat", {"chat_id": _chat_id(channel)})["type"] == "channel":
        raise http.ServiceError(
            "the chat is a Telegram channel, whose posts have no author. Use a group, or remove 'founder_id'."
        )
    bot = _call(channel, "getMe", {})
    if (
        not bot.get("can_read_all_group_messages")
        and _member(channel, bot["id"])["status"] != "administrator"
    ):
        raise http.ServiceError(
            "privacy mode hides what you write in the group from the bot. Make the bot an administrator there. "
            "Or send @BotFather /setprivacy, choose Disable, and then remove the bot and add it again."
        )
    try:
        founder = _member(channel, int(channel.founder_id))
    except http.ServiceError:
        return  # only an administrator is sure to be told of other members
    if founder.get("is_anonymous"):
        raise http.ServiceError(
            "you write there in the group's name, which is no command. Turn off your Remain Anonymous right."
        )


def _member(channel: Channel, user_id: int) -> http.Reply:
    return _call(channel, "getChatMember", {"chat_id": _chat_id(channel), "user_id": user_id})


def _chat_id(channel: Channel) -> str | int:
    return channel.address if channel.address.startswith("@") else int(channel.address)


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
