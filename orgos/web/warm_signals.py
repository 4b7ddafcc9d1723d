"""Keeping the records of `signals/` between requests. With thousands open, loading them is half of a page's time."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.signals import signal_files
from orgos.core.signals.reconcile import Reconciliation, known_new_files
from orgos.core.signals.signal_files import FOLDER, Written
from orgos.core.state import roles
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.documents import Document
from orgos.files.events import Line

_SETTLING_NANOSECONDS = 2 * 10**9  # some file systems keep times no finer than this
_LONGEST_DRIFT = times.DAY  # of an expiry that no writer has fixed yet, and that pages give as the earliest


class _Basis(NamedTuple):
    """All but the clock and `signals/` itself that signals' terms depend on. The files are there as digests."""

    journal_lines: int
    last_line: Line | None
    settings: str
    types: str
    roles: dict[str, str]


class _Kept(NamedTuple):
    folder_stamp: int | None
    files: dict[str, Document[Written]]
    basis: _Basis
    reconciliation: Reconciliation
    made: float  # when the oldest part of `reconciliation` was worked out
    holds_until: float


_kept_by_root: dict[Path, _Kept] = {}


@contextmanager
def read(company: Company) -> Iterator[Snapshot]:
    """As `company.read()`, for a page that needs the signals. Each file is still looked at every time."""
    with company.read() as snap:
        snap.memo(warm)
        yield snap


def warm(snap: Snapshot) -> None:
    """Give the snapshot what still holds of the last one's work. Call it through `snap.memo`."""
    folder_stamp = _stamp_folder(snap.root / FOLDER)
    basis = _basis(snap)
    kept = _kept_by_root.get(snap.root)
    is_same_folder = kept is not None and folder_stamp is not None and kept.folder_stamp == folder_stamp
    if kept and is_same_folder:
        snap.assume(signal_files.read_folder, kept.files)
    made = snap.now
    if kept and kept.basis == basis and kept.made <= snap.now < kept.holds_until:
        if is_same_folder:
            snap.assume(Reconciliation, kept.reconciliation)
            return
        if kept.reconciliation.new_files:
            snap.assume(known_new_files, kept.reconciliation.new_files)
            made = kept.made
    reconciliation = snap.memo(Reconciliation)
    _kept_by_root[snap.root] = _Kept(
        folder_stamp=folder_stamp,
        files=signal_files.by_path(snap),
        basis=basis,
        reconciliation=reconciliation,
        made=made,
        holds_until=_holds_until(snap, reconciliation, made=made),
    )


def _basis(snap: Snapshot) -> _Basis:
    role_files = snap.docs.folder(roles.FOLDER, roles.Header)
    return _Basis(
        journal_lines=snap.journal.count(),
        last_line=snap.journal.last_indexed(),
        settings=snap.settings_file.digest,
        types=signal_files.types(snap).digest,
        roles={path: file.digest for path, file in role_files.items()},
    )


def _holds_until(snap: Snapshot, reconciliation: Reconciliation, *, made: float) -> float:
    """An undated signal expires counted from when a writer meets it, so until then its expiry moves with the clock."""
    if not reconciliation.events and not reconciliation.unreadable:
        return math.inf
    provisional = (reconciliation.signals.get(event.signal) for event in reconciliation.events)
    dated = {path for path, new in reconciliation.new_files.items() if new.file.need().header.created}
    expiries = [
        signal.expires for signal in provisional if signal and signal.expires and signal.path not in dated
    ]
    return min([made + _LONGEST_DRIFT, *(expiry for expiry in expiries if expiry > snap.now)])


def _stamp_folder(folder: Path) -> int | None:
    """None where a file is too fresh for its times to tell, or cannot be looked at."""
    settled_before = time.time_ns() - _SETTLING_NANOSECONDS
    try:
        # By descriptor, so that the folder's path is not resolved again for each of thousands of files.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            stats = ((name, os.stat(name, dir_fd=descriptor)) for name in os.listdir(descriptor))
            stamps = tuple((stat.st_ctime_ns, stat.st_size, stat.st_ino, name) for name, stat in stats)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    last_change = max(stamps)[0] if stamps else 0
    return hash(stamps) if last_change < settled_before else None
