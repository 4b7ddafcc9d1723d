"""Whether a scheduler is at work in this clone."""

from pathlib import Path
from typing import Literal, NamedTuple

from orgos.core.state.clone import Clone
from orgos.files import lock, text, times, write
from orgos.files.errors import OrgosError

SERVE_LOCK = "serve.lock"
_FILE = "last-tick"
_LONGEST_SILENCE = 10 * times.MINUTE  # of a scheduler that is alive


class LastTick(NamedTuple):
    mode: str
    at: float

    def is_fresh(self, now: float) -> bool:
        """One that a wrong clock has dated in the future is no sign of life."""
        return abs(now - self.at) < _LONGEST_SILENCE


def note_tick(clone: Clone, mode: Literal["tick", "serve"], now: float) -> None:
    write.replace(clone.own / _FILE, f"{mode} {times.iso(now)}\n")


def is_running(own: Path, now: float) -> bool:
    """A serve that hangs still holds its lock, and one that has stopped leaves a fresh tick behind."""
    is_serving = lock.is_held(own / SERVE_LOCK)
    last = last_tick(own)
    if last is None:
        return is_serving
    return last.is_fresh(now) and (is_serving or last.mode == "tick")


def last_tick(own: Path) -> LastTick | None:
    """`own` is the clone's `.orgos/`."""
    try:
        mode, written = text.read(own, _FILE).split()
        return LastTick(mode=mode, at=times.from_iso(written))
    except (OrgosError, ValueError):
        return None
