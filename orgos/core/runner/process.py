"""Running a program under the supervisor, with a timeout and a bounded log."""

import os
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from orgos.core.schedule.dispatch import Result
from orgos.files import times, write
from orgos.files.text import MIB

LOG_LIMIT = MIB
_LOGGED_START = LOG_LIMIT // 2  # bytes that are logged as they come
_LOGGED_END = LOG_LIMIT // 4  # bytes of each stream that are logged once the program has ended
_OPENING = 256 * 1024  # bytes of a stream's beginning that are kept for its runner
_CHUNK = 64 * 1024
_POLL_SECONDS = 0.1
_LINGER_SECONDS = 0.5  # for which output is still read once the supervisor has exited
_SUPERVISOR = Path(__file__).with_name("supervisor.py")

Stopped = Literal["timeout", "interrupted"]


class Program(NamedTuple):
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    timeout: float
    stdin: str = ""


class Ended(NamedTuple):
    code: int
    stopped: Stopped | None  # None where it ended by itself
    stdout: str  # the end of each, up to the log's limit
    stderr: str
    opening: str = ""  # how standard output began, where `stdout` no longer has that

    @property
    def whole(self) -> str:
        """Standard output, with a gap in the middle if it was long."""
        return f"{self.opening}\n{self.stdout}" if self.opening else self.stdout


def run(program: Program, *, folder: Path, lock: BinaryIO, stop: threading.Event) -> Ended:
    """Run a program and wait for it. Nothing in its process group outlives this call, or this process.

    Its `input` and `log` are written in `folder`, and `lock` stays held until all of it is gone.
    """
    # A file and not a pipe, so that a program which never reads its input cannot block us.
    write.replace(folder / "input", program.stdin)
    # The supervisor ends the program when our end of this pipe closes, as it does even under `kill -9`.
    their_end, our_end = os.pipe()
    # -I keeps the agent's PYTHONPATH from the supervisor, and -S spares it the import of `site`.
    supervisor = (sys.executable, "-I", "-S", str(_SUPERVISOR), str(their_end))
    with (
        (folder / "input").open("rb") as stdin,
        os.fdopen(our_end, "wb") as lifeline,
        os.fdopen(their_end, "rb"),
    ):
        child = subprocess.Popen(
            [*supervisor, *program.argv],
            cwd=program.cwd,
            env=program.env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # The supervisor shares the lock, so the run counts as alive until its processes are gone.
            pass_fds=(their_end, lock.fileno()),
            start_new_session=True,  # Ctrl-C reaches the scheduler alone, which stops each run in order
        )
        deadline = time.monotonic() + program.timeout
        # Unbuffered, so that `orgos runs show` has the log of a run that is still going.
        with child, (folder / "log").open("ab", buffering=0) as log:
            try:
                return _watch(child, lifeline, _Output(log), deadline, stop)
            finally:
                lifeline.close()  # before leaving `with child`, which waits for the supervisor


def result_of(ended: Ended, timeout: float, error: str | None = None) -> Result:
    """How a run went, by the way in which its program ended and any `error` that it reported."""
    if ended.stopped == "timeout":
        return Result(outcome="timeout", reason=f"stopped after {times.span(timeout)}", output=ended.stdout)
    if ended.stopped:
        return Result(outcome="interrupted", reason="its scheduler was stopped", output=ended.stdout)
    if error:
        return Result(outcome="failed", reason=error, output=ended.stdout)
    if ended.code:
        printed = ended.stderr.strip() or ended.stdout.strip()
        last_line = printed.rpartition("\n")[2]
        reason = f"exit {ended.code}: {last_line}" if last_line else f"exit {ended.code}"
        return Result(outcome="failed", reason=reason, output=ended.stdout)
    return Result(outcome="ok", output=ended.stdout)


class _Stream:
    """Keeps how one output stream began and how it ends."""

    def __init__(self) -> None:
        self.size = 0
        self.tail = b""
        self._opening = b""

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self.tail = (self.tail + chunk)[-LOG_LIMIT:]
        self._opening += chunk[: _OPENING - len(self._opening)]

    @property
    def opening(self) -> bytes:
        """As much of its beginning as `tail` no longer has."""
        return self._opening[: self.size - len(self.tail)]


class _Output:
    """Logs the start of the output as it comes, and its end when it is over."""

    def __init__(self, log: BinaryIO) -> None:
        self._log = log
        self.stdout = _Stream()
        self.stderr = _Stream()

    @property
    def _size(self) -> int:
        return self.stdout.size + self.stderr.size

    def add(self, stream: _Stream, chunk: bytes) -> None:
        room = max(_LOGGED_START - self._size, 0)
        self._log.write(chunk[:room])
        stream.add(chunk)

    def log_end(self) -> None:
        length = min(self._size - _LOGGED_START, _LOGGED_END)
        if length > 0:
            ends = b"\n".join(stream.tail[-length:] for stream in (self.stdout, self.stderr))
            self._log.write(b"\n[The output was %d bytes long. Its end follows.]\n%b" % (self._size, ends))


def _watch(
    child: "subprocess.Popen[bytes]",
    lifeline: BinaryIO,
    output: _Output,
    deadline: float,
    stop: threading.Event,
) -> Ended:
    """Read the output until it ends. At the deadline, or on `stop`, have the supervisor end the program."""
    assert child.stdout
    assert child.stderr
    stopped: Stopped | None = None
    exited_at: float | None = None
    with selectors.DefaultSelector() as pipes:
        pipes.register(child.stdout, selectors.EVENT_READ, output.stdout)
        pipes.register(child.stderr, selectors.EVENT_READ, output.stderr)
        while pipes.get_map():
            now = time.monotonic()
            if exited_at is not None:
                if now > exited_at + _LINGER_SECONDS:
                    break  # a daemon that left the group may hold the pipes for ever
            elif child.poll() is not None:
                exited_at = now
            elif not stopped and (stop.is_set() or now > deadline):
                stopped = "interrupted" if stop.is_set() else "timeout"
                lifeline.close()  # reading goes on, since a program may report its usage as it stops
            _read_ready(pipes, output)
    code = child.wait()
    output.log_end()
    return Ended(
        code=code,
        stopped=stopped,
        stdout=output.stdout.tail.decode(errors="replace"),
        stderr=output.stderr.tail.decode(errors="replace"),
        opening=output.stdout.opening.decode(errors="replace"),
    )


def _read_ready(pipes: selectors.BaseSelector, output: _Output) -> None:
    for pipe, _ in pipes.select(_POLL_SECONDS):
        if chunk := os.read(pipe.fd, _CHUNK):
            output.add(pipe.data, chunk)
        else:
            pipes.unregister(pipe.fd)
