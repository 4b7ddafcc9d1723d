"""What this clone knows of its last sync. It is kept in `.orgos/sync.json`, under the names of these fields."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.files import text, write
from orgos.files.errors import OrgosError

_FILE = "sync.json"


class Heard(NamedTuple):
    """Another machine's newest heartbeat."""

    beat: int  # when it was made, by that machine's clock
    at: float  # the same, by this machine's clock
    lag: float = 0  # that clock is behind this one by at least so much


class LastSync(NamedTuple):
    looked: float = 0  # when the remote last answered
    heard: dict[str, Heard] = {}  # by machine
    error: str = ""  # why the last sync failed
    failing_since: float = 0
    offline: bool = False
    held: dict[str, str] = {}  # files that were not committed, and why


def load(own: Path) -> LastSync:
    """A file that is missing or damaged reads as if there had been no sync."""
    with suppress(OrgosError, ValueError, TypeError, AttributeError):
        stored = LastSync(**json.loads(text.read(own, _FILE)))
        # JSON has made a list of each `Heard`.
        return stored._replace(heard={name: Heard(*heard) for name, heard in stored.heard.items()})
    return LastSync()


def save(own: Path, last: LastSync) -> None:
    write.replace(own / _FILE, json.dumps(last._asdict()))
