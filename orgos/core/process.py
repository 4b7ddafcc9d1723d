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


class Ended(NamedTuple):
    code: int
    stopped: str  # timeout or interrupted, where it did not end by itself
    stdout: str  # the end of each, up to the log's limit
    stderr: str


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
    keeper = (sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")), str(lifeline))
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


def _watch(
    child: "subprocess.Popen[bytes]", line: BinaryIO, deadline: float, log: BinaryIO, stop: threading.Event
) -> Ended:
    assert child.stdout
    assert child.stderr
    tails, stopped, seen = {child.stdout.fileno(): b"", child.stderr.fileno(): b""}, "", 0
    with selectors.DefaultSelector() as selector:
        for descriptor in tails:
            selector.register(descriptor, selectors.EVENT_READ)
        gone = None  # when the keeper ended; a daemon that left the group may hold the pipes for ever
        while selector.get_map() and not (gone and time.monotonic() > gone + 0.5):
            gone = gone or (child.poll() is not None and time.monotonic()) or None
            if not (stopped or gone) and (stop.is_set() or time.monotonic() > deadline):
                stopped = "interrupted" if stop.is_set() else "timeout"
                line.close()
            for key, _ in selector.select(0.1):
                if chunk := os.read(key.fd, 65536):
                    tails[key.fd] = (tails[key.fd] + chunk)[-LOG_LIMIT:]
                    log.write(chunk[: max(LOG_LIMIT // 2 - seen, 0)])
                    seen += len(chunk)
                else:
                    selector.unregister(key.fd)
    if (unlogged := seen - LOG_LIMIT // 2) > 0:
        ends = b"\n".join(tail[-min(unlogged, LOG_LIMIT // 4) :] for tail in tails.values())
        log.write(b"\n[The output was %d bytes long. Its end follows.]\n%b" % (seen, ends))
    stdout, stderr = (tail.decode(errors="replace") for tail in tails.values())
    return Ended(child.wait(), stopped, stdout, stderr)
