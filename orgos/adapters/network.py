"""The HTTP client of every adapter: whatever is wrong with a proxy or with certificates fails one request.

Left to itself httpx reads the environment when a client is made, and raises there for a proxy that it might never use.
"""

import socket
import threading
from contextlib import suppress
from typing import Any

import httpx
from socksio import SOCKSError

from orgos.files import proxies


class _SetUpError(httpx.TransportError):
    """Its message is orgos's own, and holds no URL."""


def client(*, timeout: float, follow_redirects: bool = False) -> httpx.Client:
    return httpx.Client(transport=_Routes(timeout), timeout=timeout, follow_redirects=follow_redirects)


def reason(error: Exception) -> str:
    """Why a request failed. The library's own message may quote the URL, and so a secret."""
    return str(error) if isinstance(error, _SetUpError) else type(error).__name__


class _Routes(httpx.BaseTransport):
    """Sends each request directly, or through the proxy that is named for its address."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._by_proxy: dict[str | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        try:
            proxy = proxies.for_address(url.scheme, url.host, url.port)
        except proxies.UnusableProxyError as error:
            raise _SetUpError(str(error)) from None
        transport = self._transport(proxy)
        if proxy is None:
            return transport.handle_request(request)
        request.extensions["trace"] = _SocksDeadline(self._timeout)
        try:
            return transport.handle_request(request)
        except (httpx.TransportError, SOCKSError) as error:
            raise _SetUpError(f"{type(error).__name__}, through the proxy") from None

    def close(self) -> None:
        for transport in self._by_proxy.values():
            transport.close()

    def _transport(self, proxy: str | None) -> httpx.HTTPTransport:
        if proxy not in self._by_proxy:
            try:
                self._by_proxy[proxy] = httpx.HTTPTransport(proxy=proxy)
            except OSError:
                raise _SetUpError("the certificates cannot be read. Check SSL_CERT_FILE") from None
        return self._by_proxy[proxy]


class _SocksDeadline:
    """httpcore greets a SOCKS proxy with no timeout, so an `ssh -D` that has lost its line would hang for ever."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._timer: threading.Timer | None = None

    def __call__(self, step: str, details: dict[str, Any]) -> None:
        """httpcore calls it before and after each step of a request."""
        if step == "socks.setup_socks5_connection.started":
            connection = details["stream"].get_extra_info("socket")
            self._timer = threading.Timer(self._seconds, _hang_up, [connection])
            self._timer.daemon = True
            self._timer.start()
        elif self._timer:
            self._timer.cancel()


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
