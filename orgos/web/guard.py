"""Who may talk to the dashboard: a browser on this machine that has the token, from the dashboard's own pages."""

import hmac
import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since a tunnel may have its own. A name that DNS could point here is not among them.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?")
_HEADERS = {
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
        self._app, self._token = app, token
        self._cookie = f"orgos-{port}"  # cookies ignore ports, and two companies may be open at once

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal, linked = self._refusal(request), self._is_token(request.query_params.get("token"))

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if linked and not refusal:
                    headers["set-cookie"] = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax"
            await send(message)

        await (refusal or self._app)(scope, receive, marked)

    def _refusal(self, request: Request) -> PlainTextResponse | None:
        headers, host = request.headers, request.headers.get("host", "").lower()
        if not _LOOPBACK.fullmatch(host):
            return PlainTextResponse("The dashboard answers only as 127.0.0.1 or localhost.\n", 403)
        followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link
        if foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The dashboard takes no request from another origin.\n", 403)
        if not self._is_token(request.query_params.get("token", request.cookies.get(self._cookie))):
            return PlainTextResponse("Open the link that `orgos dashboard` printed when it started.\n", 401)
        return None

    def _is_token(self, given: str | None) -> bool:
        return hmac.compare_digest((given or "").encode(errors="replace"), self._token.encode())


async def body(request: Request, limit: int) -> bytes | None:
    """None as soon as it is over the limit."""
    found = bytearray()
    async for chunk in request.stream():
        found += chunk
        if len(found) > limit:
            return None
    return bytes(found)
