"""Where the Temporal server is, which jobs may be tried again, and what the founder is warned of."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from orgos.core.schedule import jobs
from orgos.core.schedule.runs import SLOTS, Slot
from orgos.core.state.snapshot import Snapshot
from orgos.features.sync import settings
from orgos.files import text, times
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Duration

API_KEY = "TEMPORAL_API_KEY"
FAILURE_FILE = "temporal-failure"  # in .orgos/, while the last handover has failed
_LONG_WAIT = 10 * times.MINUTE


class Server(NamedTuple):
    address: str = "localhost:7233"
    namespace: str = "default"
    tls: bool = False
    queue: str = "orgos"
    heartbeat: Duration = 30  # a worker that is silent for this long is dead

    def queue_of(self, machine: str) -> str:
        """A machine's own, or for "" the shared one."""
        return f"{self.queue}@{machine.casefold()}" if machine else self.queue


class Keys(NamedTuple):
    temporal: Server = Server()


class Job(NamedTuple):
    retry_safe: bool = False


class Schedules(NamedTuple):
    jobs: dict[str, Job | None] = {}


def read_server(snap: Snapshot) -> Server:
    written = snap.config(Keys).need().temporal
    return written._replace(address=os.environ.get("TEMPORAL_ADDRESS") or written.address)


def is_retry_safe(snap: Snapshot, name: str) -> bool:
    schedules = snap.docs.file(jobs.PATH, Schedules).record or Schedules()
    job = schedules.jobs.get(name)
    return job is not None and job.retry_safe


def open_slots(snap: Snapshot) -> list[Slot]:
    return [slot for slot in snap.ledger.live(SLOTS).values() if slot.machine == settings.TEMPORAL]


def problems(snap: Snapshot) -> Iterator[Problem]:
    if settings.uses_temporal(snap):
        yield from snap.config(Keys).problems
        yield from snap.docs.file(jobs.PATH, Schedules).problems


def warnings(snap: Snapshot) -> Iterator[str]:
    """A slot that no worker takes would otherwise hold its job up unseen."""
    if settings.uses_temporal(snap):
        with suppress(OrgosError):
            yield f"No slot can be handed over: {text.read(snap.clone.own, FAILURE_FILE)}"
    for slot in open_slots(snap):
        # A run that is still going counts as ending now, so its slot is not idle.
        idle_since = max([slot.at, *(run.ended or snap.now for run in slot.runs)])
        if snap.now - idle_since > _LONG_WAIT:
            since = snap.when(idle_since)
            yield f"{slot.job} has waited for a worker since {since}. Start one with: `orgos worker`"
