"""The keys of company.yaml that concern several machines, and what this clone knows of its last sync."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times, write
from orgos.files.errors import OrgosError
from orgos.files.records import Duration

FOLDERS = ("company", "roles", "signals", "protocols", "templates", "skills")
TEMPORAL = "temporal"  # the engine, and the owner of every job under it


class Keys(NamedTuple):
    sync: bool = False
    sync_every: Duration = times.MINUTE
    sync_paths: tuple[str, ...] = ()
    silent_after: Duration = 30 * times.MINUTE
    engine: Literal["files", "temporal"] = "files"

    def validate(self) -> None:
        for path in self.sync_paths:
            if path.startswith(("/", "~", ":")) or ".." in path.split("/"):
                raise ValueError(f"sync_paths: '{path}' leaves the company. Name a path from its root.")


class Heard(NamedTuple):
    """Another machine's newest heartbeat. Its clock made `beat`; this machine's made `at`."""

    beat: int
    at: float
    lag: float = 0  # its clock is behind this one by at least so much


class Last(NamedTuple):
    looked: float = 0  # when the remote last answered
    heard: dict[str, Heard] = {}
    error: str = ""  # why the last sync failed
    failing_since: float = 0
    offline: bool = False
    held: dict[str, str] = {}  # files that were not committed, and why


def of(snap: Snapshot) -> Keys | None:
    """None while they cannot be read. Get it with `snap.memo(of)`."""
    return snap.config(Keys).record


def last(own: Path) -> Last:
    with suppress(OrgosError, ValueError, TypeError, AttributeError):
        stored = Last(**json.loads(text.read(own, "sync.json")))
        return stored._replace(heard={name: Heard(*heard) for name, heard in stored.heard.items()})
    return Last()


def remember(own: Path, state: Last) -> None:
    write.replace(own / "sync.json", json.dumps(state._asdict()))
