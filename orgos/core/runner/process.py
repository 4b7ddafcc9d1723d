"""Running a program under a keeper, with a timeout and a bounded log."""

import os
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from orgos.files import write
from orgos.files.text import MIB

LOG_LIMIT = MIB
_OPENING = 256 * 1024


class Ended(NamedTuple):
    code: int
    stopped: str  # timeout or interrupted, where it did not end by itself
    stdout: str  # the end of each, up to the log's limit
    stderr: str
    opening: str = ""  # how standard output began, where `stdout` no longer has that

    @property
    def whole(self) -> str:
        """Standard output, with a gap in the middle if it was long."""
        return f"{self.opening}\n{self.stdout}" if self.opening else self.stdout


def run(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    stdin: str,
    timeout: float,
    folder: Path,
    lock: BinaryIO,
    stop: threading.Event,
) -> Ended:
    """Neither the program nor anything in its process group outlives this call, or this process."""
    write.replace(folder / "input", stdin)
    lifeline, ours = os.pipe()
    keeper = (sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py")), str(lifeline))
    with (folder / "input").open("rb") as source, open(ours, "wb") as line, open(lifeline, "rb"):
        child = subprocess.Popen(
            [*keeper, *argv],
            cwd=cwd,
            env=env,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=(lifeline, lock.fileno()),
            start_new_session=True,
        )
        with child, (folder / "log").open("ab", buffering=0) as log:
            try:
                return _watch(child, line, time.monotonic() + timeout, log, stop)
            finally:
                line.close()


class _Output:
    """Logs the start of the output as it comes, and its end when it is over."""

    def __init__(self, log: BinaryIO) -> None:
        self._log, self._seen, self._opening = log, 0, b""
        self._tails, self._sizes = [b"", b""], [0, 0]

    def add(self, stream: int, chunk: bytes) -> None:
        self._log.write(chunk[: max(LOG_LIMIT // 2 - self._seen, 0)])
        self._seen += len(chunk)
        self._sizes[stream] += len(chunk)
        self._tails[stream] = (self._tails[stream] + chunk)[-LOG_LIMIT:]
        if stream == 0:
            self._opening += chunk[: _OPENING - len(self._opening)]

    def close(self) -> list[str]:
        """The end of each stream, and what of the first one's opening is not in its end."""
        if (unlogged := self._seen - LOG_LIMIT // 2) > 0:
            ends = b"\n".join(tail[-min(unlogged, LOG_LIMIT // 4) :] for tail in self._tails)
            self._log.write(b"\n[The output was %d bytes long. Its end follows.]\n%b" % (self._seen, ends))
        opening = self._opening[: self._sizes[0] - len(self._tails[0])]
        return [part.decode(errors="replace") for part in (*self._tails, opening)]


def _watch(
    child: "subprocess.Popen[bytes]", line: BinaryIO, deadline: float, log: BinaryIO, stop: threading.Event
) -> Ended:
    output, stopped = _Output(log), ""
    with selectors.DefaultSelector() as selector:
        for stream, pipe in enumerate((child.stdout, child.stderr)):
            assert pipe
            selector.register(pipe, selectors.EVENT_READ, stream)
        gone = None  # when the keeper ended; a daemon that left the group may hold the pipes for ever
        while selector.get_map() and not (gone and time.monotonic() > gone + 0.5):
            gone = gone or (child.poll() is not None and time.monotonic()) or None
            if not (stopped or gone) and (stop.is_set() or time.monotonic() > deadline):
                stopped = "interrupted" if stop.is_set() else "timeout"
                line.close()
            for key, _ in selector.select(0.1):
                if chunk := os.read(key.fd, 65536):
                    output.add(key.data, chunk)
                else:
                    selector.unregister(key.fd)
    return Ended(child.wait(), stopped, *output.close())
