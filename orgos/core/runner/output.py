"""What a program prints: the parts that its runner gets, and the bounded log."""

import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from orgos.core.runner import logs
from orgos.files import write
from orgos.files.errors import OrgosError
from orgos.files.text import MIB

LOG_LIMIT = MIB
_LOGGED_START = LOG_LIMIT // 2  # bytes that are logged as they come
_LOGGED_END = LOG_LIMIT // 4  # bytes of each stream that are logged once the program has ended
_OPENING = 256 * 1024  # bytes of a stream's beginning that are kept for its runner
_LATEST_SECONDS = 0.5  # between writings of a long output's latest part


class Stream:
    """Keeps how one output stream began and how it ends."""

    def __init__(self) -> None:
        self.size = 0
        self.tail = b""
        self._opening = b""
        self.redactor = logs.Redactor()
        self.redacted_tail = b""

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self.tail = (self.tail + chunk)[-LOG_LIMIT:]
        self._opening += chunk[: _OPENING - len(self._opening)]

    @property
    def opening(self) -> bytes:
        """As much of its beginning as `tail` no longer has."""
        return self._opening[: self.size - len(self.tail)]


class Output:
    """Logs the start of the output as it comes, and its end when it is over. No secret is ever written."""

    def __init__(self, log: BinaryIO, latest_file: Path) -> None:
        self._log = log
        self._latest_file = latest_file
        self._latest = b""  # the end of what the log had no room for
        self._latest_size = 0  # the whole output's, when that was last written
        self._latest_at = 0.0
        self._size = 0  # of all that was printed, once redacted
        self.stdout = Stream()
        self.stderr = Stream()
        self.printed_at = time.monotonic()  # when standard output last had something

    def add(self, stream: Stream, chunk: bytes) -> None:
        stream.add(chunk)
        self._log_chunk(stream, stream.redactor.add(chunk))
        if stream is self.stdout:
            self.printed_at = time.monotonic()

    def write_latest(self) -> None:
        """Once the log's start is full, keep the latest output beside it, so that a reader can follow on."""
        is_news = self._latest and self._size > self._latest_size
        if is_news and time.monotonic() >= self._latest_at + _LATEST_SECONDS:
            self._latest_size = self._size
            self._latest_at = time.monotonic()
            heading = f"\n[The output is {self._size} bytes long so far. Its latest part follows.]\n"
            with suppress(OSError, OrgosError):  # a full disk must not change the run's outcome
                write.replace(self._latest_file, heading + self._latest.decode(errors="replace"))

    def log_end(self) -> None:
        self._latest_file.unlink(missing_ok=True)
        streams = (self.stdout, self.stderr)
        for stream in streams:
            self._log_chunk(stream, stream.redactor.rest())
        length = min(self._size - _LOGGED_START, _LOGGED_END)
        if length > 0:
            ends = b"\n".join(stream.redacted_tail[-length:] for stream in streams)
            self._log.write(b"\n[The output was %d bytes long. Its end follows.]\n%b" % (self._size, ends))

    def _log_chunk(self, stream: Stream, redacted: bytes) -> None:
        room = max(_LOGGED_START - self._size, 0)
        self._log.write(redacted[:room])
        self._latest = (self._latest + redacted[room:])[-_LOGGED_END:]
        self._size += len(redacted)
        stream.redacted_tail = (stream.redacted_tail + redacted)[-_LOGGED_END:]
