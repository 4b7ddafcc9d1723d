"""GitHub's webhook. It is on the webhook port, so that a tunnel to it does not reach the dashboard."""

import hashlib
import hmac
import threading
from collections.abc import Callable
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from orgos.files.text import MIB
from orgos.web import guard

_LARGEST_DELIVERY = 25 * MIB  # GitHub sends nothing larger


def route(secret: str, poll: Callable[[], object]) -> Route:
    """A signed delivery only makes `poll` run: nothing in it is believed, so a replay can do no harm."""
    poll_wanted = threading.Event()

    def keep_polling() -> None:
        # A burst of deliveries costs one poll more, not one each.
        while poll_wanted.wait():
            poll_wanted.clear()
            poll()

    async def deliver(request: Request) -> Response:
        signature = request.headers.get("x-hub-signature-256", "")
        # The body of an unsigned request is not worth reading.
        body = await guard.read_body(request, _LARGEST_DELIVERY) if signature else b""
        if body is None:
            return PlainTextResponse(
                "The delivery is over the limit of 25 MiB.\n", HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            )
        expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        if not hmac.compare_digest(signature.encode(), expected.encode()):
            return PlainTextResponse("The signature is missing or wrong.\n", HTTPStatus.UNAUTHORIZED)
        poll_wanted.set()
        return PlainTextResponse("Polling.\n", HTTPStatus.ACCEPTED)

    threading.Thread(target=keep_polling, name="webhook poll", daemon=True).start()
    return Route("/github", deliver, methods=["POST"])
