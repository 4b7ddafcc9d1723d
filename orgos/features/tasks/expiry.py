"""How long a lease lasts, and what losing one costs. Heartbeats are files in `.orgos/`, not events."""

import math
from contextlib import suppress
from typing import Any

from orgos.core.schedule import runs
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.history import ATTEMPT_LOST, Attempts, Lease
from orgos.features.tasks.workflow import Written
from orgos.files import lock, text, times, write
from orgos.files.errors import OrgosError

GROWTH = 4  # each delay is this many times the last


def extend(snap: Snapshot, task: str, lease: Lease, until: float) -> None:
    write.replace(snap.clone.own / _beat(task), f"{lease.id} {times.iso(until)}\n")


def forget(snap: Snapshot, task: str) -> None:
    (snap.clone.own / _beat(task)).unlink(missing_ok=True)


def until(snap: Snapshot, task: str, lease: Lease) -> float:
    """When the lease ends. It is infinite for as long as its run or its machine is seen to live."""
    if lease.machine != snap.clone.machine and machines.cluster(snap).is_alive(lease.machine):
        return math.inf
    if lease.run and lock.is_held(runs.folder(snap.clone.own, lease.run) / "lock"):
        return math.inf
    with suppress(OrgosError, ValueError):
        key, end = text.read(snap.clone.own, _beat(task)).split()
        if key == lease.id:
            return times.from_iso(end)
    return lease.until


def ending(
    rules: Written, attempts: Attempts, lease: Lease, how: str, at: float, note: str
) -> dict[str, Any]:
    """The fields of the `task.released` event that ends a lease at `at`."""
    fields = {
        "lease": lease.id,
        "holder": lease.holder,
        "how": how if lease.won else "lost",
        "note": note or None,
    }
    if fields["how"] not in ATTEMPT_LOST:
        return fields
    delay = min(rules.retry_delay * GROWTH ** min(attempts.failures, 20), max(rules.retry_delay, times.DAY))
    dead = attempts.failures + 1 >= rules.attempts
    return fields | {"not_before": times.iso(at + delay), "dead_letter": dead or None}


def _beat(task: str) -> str:
    return f"leases/{text.digest(task)}"
