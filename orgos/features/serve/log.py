"""The log of `orgos serve`, which a failure that recurs must not fill."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from orgos.files import times
from orgos.files.errors import OrgosError


class Log:
    def __init__(self, write: Callable[[str], None]) -> None:
        self.write = write
        self._written_at: dict[str, float] = {}

    def write_hourly(self, message: str) -> None:
        """Write it, unless the same was written within the last hour."""
        now = time.monotonic()
        # Over a copy, since other threads write too.
        self._written_at = {old: at for old, at in list(self._written_at.items()) if now - at < times.HOUR}
        if message not in self._written_at:
            self._written_at[message] = now
            self.write(message)

    def write_failure(self, error: Exception) -> None:
        """Only a bug gets its traceback."""
        if isinstance(error, OrgosError | OSError):
            self.write_hourly(str(error))
        else:
            self.write_hourly("".join(traceback.format_exception(error)))

    @contextmanager
    def surviving_failure(self) -> Iterator[None]:
        """Log a failure and go on. A full disk passes, and nobody is there to start the scheduler again."""
        try:
            yield
        except Exception as error:
            self.write_failure(error)
