"""Which proxy, if any, the environment names for an address. On macOS the system's settings count too."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from orgos.files.errors import OrgosError

_SCHEMES = ("http", "https", "socks5", "socks5h")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")  # to a proxy these would mean its own machine


class UnusableProxyError(OrgosError):
    """It names the variable and never its value, which may hold a password."""


def for_address(scheme: str, host: str, port: int | None = None) -> str | None:
    """The URL of the proxy, or None to connect directly."""
    if host in _THIS_MACHINE or proxy_bypass(f"{host}:{port}" if port else host):
        return None
    return for_scheme(scheme)


def for_scheme(scheme: str) -> str | None:
    named = getproxies()
    for key in (scheme, "all"):
        if written := named.get(key, "").strip():
            return _as_url(written, variable=f"{key.upper()}_PROXY")
    return None


def _as_url(written: str, variable: str) -> str:
    url = written if "://" in written else f"http://{written}"
    scheme, _, rest = url.partition("://")
    scheme = scheme.lower()
    if scheme == "socks":  # as GNOME's settings export it
        scheme = "socks5"
    if scheme not in _SCHEMES or not _has_address(url):
        raise UnusableProxyError(
            f"{variable} (or {variable.lower()}) names no proxy that orgos can use. "
            "Write http://HOST:PORT or socks5://HOST:PORT"
        )
    return f"{scheme}://{rest}"


def _has_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return bool(parts.hostname) and parts.port != 0  # reading the port checks that it is a number
    except ValueError:
        return False
