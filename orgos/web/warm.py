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


class _Kept(NamedTuple):
    stamp: int
    files: dict[str, Document[Written]]
    journal: tuple[object, ...]
    survey: Reconciliation


_kept: dict[Path, _Kept] = {}


@contextmanager
def read(company: Company) -> Iterator[Snapshot]:
    """As `company.read()`, for a page that needs the signals. Each file is still looked at every time."""
    with company.read() as snap:
        stamp, kept = _stamp(company.root / FOLDER), _kept.get(company.root)
        journal = snap.journal.untyped_count("1"), *snap.journal.untyped_select("1 ORDER BY seq DESC LIMIT 1")
        if kept and kept.stamp == stamp:
            snap.assume(signal_files.read_folder, kept.files)
            # What no writer has journalled yet is provisional, and depends on the time and the roles too.
            if kept.journal == journal and not (kept.survey.events or kept.survey.unreadable):
                snap.assume(Reconciliation, kept.survey)
        if stamp is not None:
            _kept[company.root] = _Kept(stamp, signal_files.by_path(snap), journal, snap.memo(Reconciliation))
        yield snap


def _stamp(folder: Path) -> int | None:
    """None where a file is too fresh for its times to tell, or cannot be looked at."""
    settled = time.time_ns() - 2 * 10**9
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            found = ((name, os.stat(name, dir_fd=descriptor)) for name in os.listdir(descriptor))
            stamps = tuple((it.st_ctime_ns, it.st_size, it.st_ino, name) for name, it in found)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    return hash(stamps) if not stamps or max(stamps)[0] < settled else None
