"""How a second `orgos dashboard` gets the link of the one that is running.

The token is in no file. The running dashboard listens on a socket in a folder that only its user can enter, and
gives the link to just those processes that could start a dashboard of their own: any that is not in an agent's run.
"""

import socket
import struct
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, UnixStreamServer
from typing import NamedTuple

from orgos.files import text, write
from orgos.files.errors import OrgosError

_MARKS_OF_A_RUN = ("ORGOS_ROLE", "ORGOS_RUN")
_POINTER = "dashboard"  # in .orgos/, with the socket's path, which must be shorter than a company's may be
_PATIENCE_SECONDS = 5
_POLL_SECONDS = 0.05
_LONGEST_ANSWER = 200  # bytes
_CREDENTIALS = struct.Struct("3i")  # pid, uid, gid


class Running(NamedTuple):
    port: int
    token: str  # "" if it was not given, and the running dashboard has printed its link again instead


@contextmanager
def offering(own: Path, running: Running, print_again: Callable[[], None]) -> Iterator[None]:
    """Answer `find` until the block ends. `own` is the clone's `.orgos/`."""

    class Answer(BaseRequestHandler):
        def handle(self) -> None:
            token = running.token if _is_outside_a_run(self.request) else ""
            with suppress(OSError):
                if not token:
                    print_again()
                self.request.sendall(f"{running.port} {token}".encode())

    with (
        tempfile.TemporaryDirectory(prefix="orgos-") as folder,
        UnixStreamServer(f"{folder}/s", Answer) as server,
    ):
        with suppress(OrgosError):  # a read-only company
            write.replace(own / _POINTER, f"{folder}/s")
        threading.Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def find(own: Path) -> Running | None:
    """The dashboard of this clone that was started last, if it still runs."""
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_PATIENCE_SECONDS)
            connection.connect(text.read(own, _POINTER).strip())
            port, _, token = connection.recv(_LONGEST_ANSWER).decode().partition(" ")
        return Running(port=int(port), token=token)
    except (OrgosError, OSError, ValueError):
        return None


def _is_outside_a_run(connection: socket.socket) -> bool:
    """False also where that cannot be told, as on macOS."""
    if sys.platform != "linux":
        return False
    try:
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        pid, _, _ = _CREDENTIALS.unpack(credentials)
        environment = Path(f"/proc/{pid}/environ").read_bytes().decode(errors="replace")
    except OSError:
        return False
    variables = (variable.partition("=") for variable in environment.split("\0"))
    return not any(name in _MARKS_OF_A_RUN and value for name, _, value in variables)
