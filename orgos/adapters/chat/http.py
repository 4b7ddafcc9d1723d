"""One request to a chat service. Owns httpx for chat, and keeps the secret out of whatever comes back."""

import logging
import os
import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from orgos.adapters.chat.channels import BOTS, Channel
from orgos.files import text, times
from orgos.files.errors import OrgosError

if TYPE_CHECKING:
    import httpx

TIMEOUT = 10


class ServiceError(OrgosError):
    """`status` is 0 where no reply came, and None where no request could be made."""

    def __init__(self, message: str, status: int | None = 0, wait: float = 0) -> None:
        super().__init__(message)
        self.status, self.wait = status, wait


def secret(channel: Channel) -> str:
    value = os.environ.get(channel.variable, "").strip()
    what, form = ("bot token", r"[\w.:-]+") if channel.kind in BOTS else ("webhook URL", r"https?://[!-~]+")
    if not value:
        raise ServiceError(
            f"{channel.variable} is not set. Export the {what} where the scheduler runs.", None
        )
    if not re.fullmatch(form, value, re.ASCII):
        raise ServiceError(
            f"{channel.variable} does not hold a {what}. Copy it again, with nothing else.", None
        )
    return value


def request(channel: Channel, method: str, url: str, query: dict[str, Any], **options: Any) -> Any:
    """The reply's JSON, or None where it has none. Raises `ServiceError` for anything but a 2xx."""
    import httpx

    try:
        reply = _client().request(method, httpx.URL(url).copy_merge_params(query), **options)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, OverflowError) as error:
        # Its own message may quote the URL, and so the secret.
        raise ServiceError(f"the service cannot be reached ({type(error).__name__}).") from None
    body = None
    with suppress(ValueError):
        body = reply.json()
    if reply.is_success:
        return body
    raise _refusal(channel, reply, body if isinstance(body, dict) else {})


def _refusal(channel: Channel, reply: "httpx.Response", body: dict[str, Any]) -> ServiceError:
    more = body["parameters"] if isinstance(body.get("parameters"), dict) else body
    said = str(body.get("description") or body.get("message") or reply.text)
    hidden = secret(channel)
    url = urlsplit(hidden)
    for piece in (hidden, *re.split("[/?&=:@]", f"{url.netloc}/{url.path}?{url.query}")):
        said = said.replace(piece, "[secret]") if len(piece) >= 8 or piece == hidden else said
    wait = 0.0
    with suppress(TypeError, ValueError):
        wait = min(times.DAY, max(0, float(more.get("retry_after") or reply.headers.get("retry-after", 0))))
    remedy = _remedy(channel, reply.status_code, more)
    message = (
        f"the service answered {reply.status_code} ({text.one_line(said, 100) or 'no reason'}). {remedy}"
    )
    return ServiceError(message.strip(), reply.status_code, wait)


def _remedy(channel: Channel, status: int, more: dict[str, Any]) -> str:
    if moved := more.get("migrate_to_chat_id"):
        return f"The group has a new id: write 'chat: {text.one_line(str(moved), 24)}'."
    if status == 409 and channel.kind == "telegram":
        return "Another program polls this bot, or it has a webhook. Give orgos a bot of its own."
    if status in (400, 403, 404) and channel.kind in BOTS:
        return f"Check 'chat' and {channel.variable}, and that the bot may read and write there."
    return f"Check {channel.variable}." if status in (401, 403, 404, 410) else ""


@cache
def _client() -> "httpx.Client":
    import httpx

    for name in ("httpx", "httpcore"):
        logging.getLogger(name).setLevel(logging.WARNING)  # below that they log each URL
    direct = dict.fromkeys(("all://127.0.0.1", "all://localhost"))  # a proxy cannot reach this machine
    return httpx.Client(timeout=TIMEOUT, mounts=direct)
