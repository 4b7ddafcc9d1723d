"""File locks, which die with their holder. A shared lock file is never deleted: that would admit a second."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from orgos.files.errors import OrgosError
from orgos.files.write import failing, make_folder

# Seconds between two tries. The pause doubles from the first to the longest.
_FIRST_PAUSE = 0.001
_LONGEST_PAUSE = 0.02


def acquire(path: Path, timeout: float = 0) -> BinaryIO | None:
    """The open lock file, held until it is closed, or None if it stays taken for `timeout` seconds."""
    with failing("lock", path):
        make_folder(path.parent)
        file = path.open("ab")
    deadline = time.monotonic() + timeout
    pause = _FIRST_PAUSE
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                file.close()
                return None
            time.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)
        else:
            return file


@contextmanager
def hold(path: Path, timeout: float = 120) -> Iterator[None]:
    file = acquire(path, timeout)
    if file is None:
        raise OrgosError(f"another orgos has held {path} for {timeout:g} s. End that process, or try again.")
    with file:
        yield


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
