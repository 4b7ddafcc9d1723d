"""Running a program under the supervisor, with a timeout and a bounded log."""

import os
import selectors
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from orgos.core.runner import logs, supervisor
from orgos.core.runner.output import Output, Stream
from orgos.core.schedule.dispatch import Result
from orgos.files import times, write

_CHUNK = 64 * 1024
_POLL_SECONDS = 0.1
_LINGER_SECONDS = 0.5  # for which output is still read once the supervisor has exited
GRACE_AFTER_RESULT = 5  # seconds of silence in which a program that has printed its result may exit

Stopped = Literal["timeout", "interrupted", "orphaned"]


class Program(NamedTuple):
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    timeout: float
    stdin: str = ""
    # Whether the end of its standard output says that its work is over. A child may then keep it from exiting.
    has_finished: Callable[[str], bool] | None = None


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

    Its `input` and `log` are written in `folder` without secrets, and `lock` stays held until all of it is gone.
    """
    write.replace(folder / "input", logs.redacted(program.stdin))
    # The supervisor ends the program when our end of this pipe closes, as it does even under `kill -9`.
    their_end, our_end = os.pipe()
    output_reader, output_writer = os.pipe()
    # -I keeps the agent's PYTHONPATH from the supervisor, and -S spares it the import of `site`.
    python = (sys.executable, "-I", "-S", supervisor.__file__)
    with (
        os.fdopen(our_end, "wb") as lifeline,
        os.fdopen(their_end, "rb"),
        os.fdopen(output_reader, "rb") as stdout,
        # Unbuffered, so that `orgos runs show` has the log of a run that is still going.
        (folder / "log").open("ab", buffering=0) as log,
    ):
        with os.fdopen(output_writer, "wb"), _nameless_file(program.stdin, folder) as stdin:
            child = subprocess.Popen(
                [*python, str(their_end), str(output_reader), str(folder), *program.argv],
                cwd=program.cwd,
                env=program.env,
                stdin=stdin,
                stdout=output_writer,
                stderr=subprocess.PIPE,
                # The supervisor shares the lock, so the run counts as alive until its processes are gone.
                pass_fds=(their_end, output_reader, lock.fileno()),
                start_new_session=True,  # Ctrl-C reaches the scheduler alone, which stops each run in order
            )
        with child:
            try:
                output = Output(log, latest_file=folder / logs.LATEST)
                return _Watch(program, folder, child, lifeline, stop).until_ended(stdout, output)
            finally:
                lifeline.close()  # before leaving `with child`, which waits for the supervisor


@contextmanager
def _nameless_file(content: str, folder: Path) -> Iterator[BinaryIO]:
    """A program's input as it was written. With no name, it cannot be left behind with a secret in it.

    It is a file and not a pipe, so that a program which never reads it cannot block us.
    """
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(content.encode(errors="replace"))
        file.seek(0)
        yield file


def result_of(ended: Ended, timeout: float, error: str | None = None) -> Result:
    """How a run went, by the way in which its program ended and any `error` that it reported."""
    if ended.stopped == "timeout":
        return Result(outcome="timeout", reason=f"stopped after {times.span(timeout)}", output=ended.stdout)
    if ended.stopped == "orphaned":
        return Result(outcome="interrupted", reason="its supervisor was killed", output=ended.stdout)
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


class _Watch:
    """Reads a program's output until it ends, and has the supervisor end the program when it is time."""

    def __init__(
        self,
        program: Program,
        folder: Path,
        child: "subprocess.Popen[bytes]",
        lifeline: BinaryIO,
        stop: threading.Event,
    ) -> None:
        self._program = program
        self._folder = folder
        self._child = child  # the supervisor
        self._lifeline = lifeline
        self._stop = stop
        self._deadline = time.monotonic() + program.timeout
        self._stopped: Stopped | None = None
        self._has_finished = False  # it has printed its result, and was ended since it did not exit
        self._size_when_asked = 0  # of its output, when `has_finished` last said no

    def until_ended(self, stdout: BinaryIO, output: Output) -> Ended:
        assert self._child.stderr
        with selectors.DefaultSelector() as pipes:
            pipes.register(stdout, selectors.EVENT_READ, output.stdout)
            pipes.register(self._child.stderr, selectors.EVENT_READ, output.stderr)
            # The supervisor has both pipes open for as long as it lives.
            while pipes.get_map() and self._child.poll() is None:
                if not self._lifeline.closed:
                    self._end_if_due(output)
                _read_ready(pipes, output)
                output.write_latest()
            code = self._child.wait()
            if supervisor.end_orphan(str(self._folder), gently=True):
                self._stopped = self._stopped or "orphaned"
            give_up_at = time.monotonic() + _LINGER_SECONDS  # a daemon may hold the pipes for ever
            while pipes.get_map() and time.monotonic() < give_up_at:
                _read_ready(pipes, output)
        output.log_end()
        return Ended(
            code=0 if self._has_finished else code,
            stopped=self._stopped,
            stdout=output.stdout.tail.decode(errors="replace"),
            stderr=output.stderr.tail.decode(errors="replace"),
            opening=output.stdout.opening.decode(errors="replace"),
        )

    def _end_if_due(self, output: Output) -> None:
        now = time.monotonic()
        is_late = now > self._deadline
        is_silent = now > output.printed_at + GRACE_AFTER_RESULT
        if self._stop.is_set():
            self._stopped = "interrupted"
        elif (is_late or is_silent) and self._has_printed_result(output.stdout):
            self._has_finished = True
        elif is_late:
            self._stopped = "timeout"
        else:
            return
        self._lifeline.close()  # reading goes on, since a program may report its usage as it stops

    def _has_printed_result(self, stdout: Stream) -> bool:
        if not self._program.has_finished or stdout.size == self._size_when_asked:
            return False
        self._size_when_asked = stdout.size
        return self._program.has_finished(stdout.tail.decode(errors="replace"))


def _read_ready(pipes: selectors.BaseSelector, output: Output) -> None:
    for pipe, _ in pipes.select(_POLL_SECONDS):
        if chunk := os.read(pipe.fd, _CHUNK):
            output.add(pipe.data, chunk)
        else:
            pipes.unregister(pipe.fd)
