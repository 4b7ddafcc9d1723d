"""What the records of boots tell: who has seen which version of a file, and what has happened since."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from orgos.core.signals import inbox
from orgos.core.signals.events import SignalExpired
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state.events import RoleBooted
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.queries import Where

# The role's last boot had this version of a file, had another, or lacked the file; or the role never booted.
SeenState = Literal["current", "older", "not-read", "never"]
_MAX_EXPIRIES = 1000


class Seen(NamedTuple):
    role: str
    state: SeenState
    booted: float | None


def path_from_root(snap: Snapshot, typed: str) -> str:
    """A path is taken from the current folder if that names a file of the company, and else from the root."""
    from_here = Path(os.path.realpath(typed))
    if from_here.exists() and snap.root in from_here.parents:
        return os.path.relpath(from_here, snap.root)
    return os.path.relpath(snap.root / typed, snap.root)


def who_has_seen(snap: Snapshot, path: str) -> list[Seen]:
    """For each role, whether its last boot had the file as it is now."""
    digest = text.digest(snap.docs.text(path))
    return [_compare(role, _last_boot(snap, role), path, digest) for role in snap.team.roles]


def edited_since_boot(snap: Snapshot, role: str, signal: Signal) -> bool:
    """Whether the role's last boot showed it another version of this signal."""
    booted = _last_boot(snap, role)
    if booted is None or signal.path not in booted.inputs:
        return False
    return booted.inputs[signal.path] != signal.digest


def expired_since_boot(snap: Snapshot, role: str) -> list[str]:
    """The ids of the signals that expired while waiting on the role, since its last boot."""
    booted = _last_boot(snap, role)
    since_boot = Where(after_n=booted.n if booted else 0)
    expiries = snap.journal.select(SignalExpired, since_boot, newest=_MAX_EXPIRIES)
    ids = [expiry.signal for expiry in expiries if inbox.shares(snap, role, expiry.waiting)]
    # A dry run journals nothing, so it must also find those whose time has only just passed.
    for signal in snap.memo(Reconciliation).signals.values():
        has_expired = signal.expires and signal.expires <= snap.now and not signal.end
        if has_expired and inbox.shares(snap, role, signal.waiting):
            ids.append(signal.id)
    return ids


def _last_boot(snap: Snapshot, role: str) -> RoleBooted | None:
    return snap.latest(RoleBooted, {RoleBooted.actor: role})


def _compare(role: str, booted: RoleBooted | None, path: str, digest: str) -> Seen:
    if booted is None:
        return Seen(role=role, state="never", booted=None)
    if not booted.inputs.get(path):
        return Seen(role=role, state="not-read", booted=booted.at)
    return Seen(role=role, state="current" if booted.inputs[path] == digest else "older", booted=booted.at)
