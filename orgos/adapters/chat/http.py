"""One request to a chat service. Owns httpx for chat, and keeps the secret out of whatever comes back."""

import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from orgos.adapters.chat.settings import Channel
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.stored import JsonObject

if TYPE_CHECKING:
    import httpx

Query = Mapping[str, str | int]
Reply = Any  # a service's JSON. Reading it raises where it is odd, and `catch_failure` reports that.

TIMEOUT = 10  # seconds
_SHORTEST_SECRET = 8  # a shorter piece of a URL, such as `api`, is an ordinary word
_WRONG_CHAT = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
_WRONG_SECRET = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


class ServiceError(OrgosError):
    """`status` is 0 where no reply came, and None where no request could be made."""

    def __init__(self, message: str, status: int | None = 0, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


def secret(channel: Channel) -> str:
    """A bot's token, or a webhook's whole URL."""
    variable = channel.variable
    value = os.environ.get(variable, "").strip()
    noun = "bot token" if channel.is_bot else "webhook URL"
    pattern = r"[\w.:-]+" if channel.is_bot else r"https?://[!-~]+"
    if not value:
        raise ServiceError(f"{variable} is not set. Export the {noun} where the scheduler runs.", status=None)
    if not re.fullmatch(pattern, value, re.ASCII):
        raise ServiceError(
            f"{variable} does not hold a {noun}. Copy it again, with nothing else.", status=None
        )
    return value


def request(
    channel: Channel,
    method: str,
    url: str,
    *,
    query: Query | None = None,
    body: JsonObject | None = None,
    headers: Mapping[str, str] | None = None,
) -> Reply:
    """The reply's JSON, or None where it has none. Raises `ServiceError` for anything but a 2xx."""
    import httpx

    from orgos.adapters import network

    try:
        address = httpx.URL(url).copy_merge_params(query or {})
        response = _client().request(method, address, json=body, headers=headers)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, OverflowError) as error:
        raise ServiceError(f"the service cannot be reached ({network.reason(error)}).") from None
    reply = None
    with suppress(ValueError):
        reply = response.json()
    if response.is_success:
        return reply
    raise _refusal(channel, response, reply if isinstance(reply, dict) else {})


def _refusal(channel: Channel, response: "httpx.Response", reply: Reply) -> ServiceError:
    # Telegram has `description` and `parameters`; Discord has `message`, and its details at the top.
    details = reply["parameters"] if isinstance(reply.get("parameters"), dict) else reply
    explanation = str(reply.get("description") or reply.get("message") or response.text)
    reason = text.one_line(_without_secret(explanation, secret(channel)), limit=100) or "no reason"
    retry_after = 0.0
    with suppress(TypeError, ValueError):
        requested = float(details.get("retry_after") or response.headers.get("retry-after", 0))
        retry_after = min(times.DAY, max(0, requested))
    status = response.status_code
    message = f"the service answered {status} ({reason}). {_remedy(channel, status, details)}"
    return ServiceError(message.strip(), status=status, retry_after=retry_after)


def _without_secret(words: str, hidden: str) -> str:
    """A service may quote the whole secret, or only a piece of its URL."""
    url = urlsplit(hidden)
    words = words.replace(hidden, "[secret]")
    for piece in re.split("[/?&=:@]", f"{url.netloc}/{url.path}?{url.query}"):
        if len(piece) >= _SHORTEST_SECRET:
            words = words.replace(piece, "[secret]")
    return words


def _remedy(channel: Channel, status: int, details: JsonObject) -> str:
    if new_id := details.get("migrate_to_chat_id"):
        return f"The group has a new id: write 'chat: {text.one_line(str(new_id), limit=24)}'."
    if status == HTTPStatus.CONFLICT and channel.kind == "telegram":
        return "Another program polls this bot, or it has a webhook. Give orgos a bot of its own."
    if status in _WRONG_CHAT and channel.is_bot:
        return f"Check 'chat' and {channel.variable}, and that the bot may read and write there."
    return f"Check {channel.variable}." if status in _WRONG_SECRET else ""


@cache
def _client() -> "httpx.Client":
    from orgos.adapters import network

    for name in ("httpx", "httpcore"):
        logging.getLogger(name).setLevel(logging.WARNING)  # below that they log each URL
    return network.client(timeout=TIMEOUT)
