"""Keeping the records of `signals/` between requests. With thousands open, loading them is half of a page's time."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.signals import signal_files
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.signals.signal_files import FOLDER, Written
from orgos.core.state.snapshot import Snapshot
from orgos.files.documents import Document
from orgos.files.events import Line

_SETTLING_NANOSECONDS = 2 * 10**9  # some file systems keep times no finer than this


class _JournalStamp(NamedTuple):
    lines: int
    last: Line | None


class _Kept(NamedTuple):
    folder_stamp: int
    files: dict[str, Document[Written]]
    journal_stamp: _JournalStamp
    reconciliation: Reconciliation


_kept_by_root: dict[Path, _Kept] = {}


@contextmanager
def read(company: Company) -> Iterator[Snapshot]:
    """As `company.read()`, for a page that needs the signals. Each file is still looked at every time."""
    with company.read() as snap:
        folder_stamp = _stamp_folder(company.root / FOLDER)
        journal_stamp = _JournalStamp(lines=snap.journal.count(), last=snap.journal.last_indexed())
        kept = _kept_by_root.get(company.root)
        if kept and kept.folder_stamp == folder_stamp:
            snap.assume(signal_files.read_folder, kept.files)
            # What no writer has journalled yet depends on the time and the roles too.
            is_provisional = kept.reconciliation.events or kept.reconciliation.unreadable
            if kept.journal_stamp == journal_stamp and not is_provisional:
                snap.assume(Reconciliation, kept.reconciliation)
        if folder_stamp is not None:
            _kept_by_root[company.root] = _Kept(
                folder_stamp=folder_stamp,
                files=signal_files.by_path(snap),
                journal_stamp=journal_stamp,
                reconciliation=snap.memo(Reconciliation),
            )
        yield snap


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
