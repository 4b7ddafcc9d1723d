"""The keys of company.yaml that concern several machines."""

from typing import Literal, NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.records import Duration

FOLDERS = ("company", "roles", "signals", "protocols", "templates", "skills")  # what every sync commits
TEMPORAL = "temporal"  # the engine, and the owner of every job under it


class Keys(NamedTuple):
    sync: bool = False
    sync_every: Duration = times.MINUTE
    sync_paths: tuple[str, ...] = ()
    silent_after: Duration = 30 * times.MINUTE
    engine: Literal["files", "temporal"] = "files"

    def validate(self) -> None:
        for path in self.sync_paths:
            # To git, a leading colon starts a pattern that may match anything.
            if path.startswith(("/", "~", ":")) or ".." in path.split("/"):
                raise ValueError(f"sync_paths: '{path}' leaves the company. Name a path from its root.")


def read_keys(snap: Snapshot) -> Keys | None:
    """None while they cannot be read."""
    return snap.memo(_read_keys)


def uses_temporal(snap: Snapshot) -> bool:
    keys = read_keys(snap)
    return keys is not None and keys.engine == TEMPORAL


def _read_keys(snap: Snapshot) -> Keys | None:
    return snap.config(Keys).record
