"""A server with all that it started: what they use, read from Linux's /proc, and how they are stopped."""

import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 180
_STOP_SECONDS = 30
_POLL_SECONDS = 0.1  # asking more often would slow a server that is starting

# Positions in /proc/PID/stat, counted from after the program's name.
_PARENT = 1
_CPU_TICKS = slice(11, 15)  # user and system: its own, and those of its children that have ended


class Memory(NamedTuple):
    """In megabytes. A sum of resident sizes counts shared pages again for each process; a proportional one does not."""

    proportional: float
    resident: float


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"Waited {_PATIENCE_SECONDS} seconds in vain for {what}.")
        time.sleep(_POLL_SECONDS)


def tree(pid: int) -> list[int]:
    """The process and all its descendants."""
    parents = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
            parents[int(folder.name)] = int(_stat(int(folder.name))[_PARENT])
    found = [pid]
    for member in found:
        found.extend(child for child, parent in parents.items() if parent == member)
    return found


def cpu_seconds(pid: int) -> float:
    ticks = 0
    for member in tree(pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            ticks += sum(map(int, _stat(member)[_CPU_TICKS]))
    return ticks / os.sysconf("SC_CLK_TCK")


def memory(pid: int) -> Memory:
    reports = ""
    for member in tree(pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            reports += Path(f"/proc/{member}/smaps_rollup").read_text()

    def megabytes(key: str) -> float:
        kibibytes = re.findall(rf"^{key}: +(\d+) kB", reports, re.MULTILINE)
        return sum(map(int, kibibytes)) * 1024 / 1e6

    return Memory(proportional=megabytes("Pss"), resident=megabytes("Rss"))


def stop(server: subprocess.Popen) -> None:
    """Ask it to end, and then kill whatever it has left behind."""
    if server.poll() is not None:
        return
    members = tree(server.pid)
    server.terminate()
    with suppress(subprocess.TimeoutExpired):
        server.wait(_STOP_SECONDS)
    for member in members:
        with suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)
    server.wait()


def _stat(pid: int) -> list[str]:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
