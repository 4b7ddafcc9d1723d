"""How long a lease lasts, and what losing one costs. Heartbeats are files in `.orgos/`, not events."""

import math
from contextlib import suppress

from orgos.core.schedule import runs
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.events import COSTS_AN_ATTEMPT, Ending, TaskReleased
from orgos.features.tasks.history import Attempts, Lease
from orgos.features.tasks.workflow import WorkflowFile
from orgos.files import lock, text, times, write
from orgos.files.errors import OrgosError

_WRONG_CLOCK = times.DAY  # an end that is later than the workflow allows by more than this is not believed
_DELAY_GROWTH = 4  # each delay is this many times the last
_MAX_GROWTH_STEPS = 20  # far past the longest delay; it keeps the number within a float


def save_heartbeat(snap: Snapshot, lease: Lease, until: float) -> None:
    write.replace(snap.clone.own / _heartbeat_path(lease.task), f"{lease.id} {times.iso(until)}\n")


def forget_heartbeat(snap: Snapshot, task_id: str) -> None:
    (snap.clone.own / _heartbeat_path(task_id)).unlink(missing_ok=True)


def end_of(snap: Snapshot, lease: Lease) -> float:
    """When the lease ends. That is infinite for as long as its run or its machine is seen to live."""
    # Heartbeats stay on the holder's machine, so from here only that machine's life can be seen.
    if lease.machine != snap.clone.machine and machines.cluster(snap).is_alive(lease.machine):
        return math.inf
    # A run holds this lock for as long as it lives, so its lease needs no heartbeat.
    if lease.run and lock.is_held(runs.folder(snap.clone.own, lease.run) / "lock"):
        return math.inf
    # With no heartbeat, or a damaged one, the journal's time stands.
    with suppress(OrgosError, ValueError):
        lease_id, until = text.read(snap.clone.own, _heartbeat_path(lease.task)).split()
        # An earlier holder's heartbeat extends nothing, and nor does one that a wrong clock dated.
        latest = snap.now + (lease.until - lease.since) + _WRONG_CLOCK
        if lease_id == lease.id and times.from_iso(until) <= latest:
            return times.from_iso(until)
    return lease.until


def with_bounded_times(rules: WorkflowFile, attempts: Attempts) -> Attempts:
    """A claim or a failure under a clock that was far ahead counts from the correction, and so does its end."""
    leases = tuple(
        lease._replace(until=_bounded(lease.until, expected=lease.since + rules.lease))
        for lease in attempts.leases
    )
    comes_back = attempts.last_lost_at + _retry_delay(rules, attempts.failures - 1)
    return attempts._replace(leases=leases, not_before=_bounded(attempts.not_before, expected=comes_back))


def _bounded(journalled: float, *, expected: float) -> float:
    return expected if journalled > expected + _WRONG_CLOCK else journalled


def release_event(
    rules: WorkflowFile, attempts: Attempts, *, how: Ending, at: float, note: str | None
) -> TaskReleased:
    """The event that ends the present lease of `attempts` at that time."""
    lease = attempts.lease
    assert lease
    if not lease.won:
        how = "lost"  # a bid was never an attempt
    not_before = None
    is_last_attempt = False
    if how in COSTS_AN_ATTEMPT:
        not_before = at + _retry_delay(rules, attempts.failures)
        is_last_attempt = attempts.failures + 1 >= rules.attempts
    return TaskReleased(
        task=lease.task,
        lease=lease.id,
        holder=lease.holder,
        how=how,
        note=note,
        not_before=not_before,
        dead_letter=is_last_attempt or None,
    )


def _retry_delay(rules: WorkflowFile, earlier_failures: int) -> float:
    """Seconds until the next attempt: a day at most, unless the first delay is longer than that."""
    delay: float = rules.retry_delay * _DELAY_GROWTH ** min(earlier_failures, _MAX_GROWTH_STEPS)
    return min(delay, max(rules.retry_delay, times.DAY))


def _heartbeat_path(task_id: str) -> str:
    return f"leases/{text.digest(task_id)}"
