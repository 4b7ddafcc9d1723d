"""Who may talk to the dashboard: a browser on this machine that has the token, from the dashboard's own pages."""

import hmac
import re
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from orgos.web import rendering

# Any port, since a tunnel may have its own. A name that DNS could point here is not among them.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?")
_SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
        "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Guard:
    """Wraps the whole application, so that no route can be added outside it."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token
        self._cookie = f"orgos-{port}"  # cookies ignore ports, and two companies may be open at once

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)
        came_by_printed_link = self._is_token(request.query_params.get("token"))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SECURITY_HEADERS)
                if came_by_printed_link and not refusal:
                    headers["set-cookie"] = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax"
            await send(message)

        respond = refusal or self._app
        await respond(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not _LOOPBACK.fullmatch(host):
            return PlainTextResponse(
                "The dashboard answers only as 127.0.0.1 or localhost.\n", HTTPStatus.FORBIDDEN
            )
        if _is_from_another_origin(request, own_origin=f"http://{host}"):
            return PlainTextResponse(
                "The dashboard takes no request from another origin.\n", HTTPStatus.FORBIDDEN
            )
        if not self._is_token(request.query_params.get("token", request.cookies.get(self._cookie))):
            if "text/html" in request.headers.get("accept", ""):
                return HTMLResponse(rendering.render_locked(), HTTPStatus.UNAUTHORIZED)
            message = "The dashboard has a new link. Run `orgos dashboard` in the company's folder, and open that.\n"
            return PlainTextResponse(message, HTTPStatus.UNAUTHORIZED)
        return None

    def _is_token(self, offered: str | None) -> bool:
        return hmac.compare_digest((offered or "").encode(errors="replace"), self._token.encode())


def _is_from_another_origin(request: Request, own_origin: str) -> bool:
    headers = request.headers
    if headers.get("origin", own_origin) != own_origin:
        return True
    # A link on another page may be followed: that page cannot read the answer, and a GET changes nothing.
    is_followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    # "same-site" is another port of this machine.
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_followed_link


async def read_body(request: Request, limit: int) -> bytes | None:
    """None as soon as it is over the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)
