"""Keeping the reconciliation of `signals/` between requests, since thousands of unmet files take a second to resolve.

Each file is still looked at for every page.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.signals import signal_files
from orgos.core.signals.reconcile import NewFile, Reconciliation, known_new_files
from orgos.core.signals.signal_files import Written
from orgos.core.state import roles
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.documents import Document
from orgos.files.events import Line

_LONGEST_DRIFT = times.DAY  # of an expiry that no writer has fixed yet, and that pages give as the earliest


class _Basis(NamedTuple):
    """All but the clock and `signals/` itself that signals' terms depend on."""

    journal_lines: int
    last_line: Line | None
    settings_digest: str
    types_digest: str
    role_headers: dict[str, roles.Header | None]


class _Kept(NamedTuple):
    basis: _Basis
    files: dict[str, Document[Written]]
    reconciliation: Reconciliation
    made: float
    holds_until: float


_kept_by_root: dict[Path, _Kept] = {}


@contextmanager
def read(company: Company) -> Iterator[Snapshot]:
    """As `company.read()`, for a page. Every page needs the signals, if only to warn of a broken one."""
    with company.read() as snap:
        _reuse_last_look(snap)
        yield snap


def _reuse_last_look(snap: Snapshot) -> None:
    """Give the snapshot what still holds of the last one's work, and keep its own for the next."""
    basis = _basis(snap)
    files = signal_files.by_path(snap)
    kept = _kept_by_root.get(snap.root)
    known: dict[str, NewFile] = {}
    holds_until = math.inf
    if kept and kept.basis == basis and kept.made <= snap.now < kept.holds_until:
        if kept.files == files:
            snap.assume(Reconciliation, kept.reconciliation)
            return
        known = kept.reconciliation.new_files
        holds_until = kept.holds_until
        snap.assume(known_new_files, known)
    reconciliation = snap.memo(Reconciliation)
    _kept_by_root[snap.root] = _Kept(
        basis=basis,
        files=files,
        reconciliation=reconciliation,
        made=snap.now,
        holds_until=min(holds_until, _holds_until(snap, reconciliation, known)),
    )


def _basis(snap: Snapshot) -> _Basis:
    role_files = snap.docs.folder(roles.FOLDER, roles.Header)
    return _Basis(
        journal_lines=snap.journal.count(),
        last_line=snap.journal.last_indexed(),
        settings_digest=snap.settings_file.digest,
        types_digest=signal_files.types(snap).digest,
        role_headers={path: file.record for path, file in role_files.items()},
    )


def _holds_until(snap: Snapshot, reconciliation: Reconciliation, known: Mapping[str, NewFile]) -> float:
    """An undated signal expires counted from when a writer meets it, so until then its expiry moves with the clock.

    The `known` files were allowed for when they were first seen.
    """
    if not reconciliation.events and not reconciliation.unreadable:
        return math.inf
    until = snap.now + _LONGEST_DRIFT
    for event in reconciliation.events:
        signal = reconciliation.signals.get(event.signal)
        if signal and signal.expires and snap.now < signal.expires < until:
            new = reconciliation.new_files.get(signal.path)
            is_allowed_for = new is not None and new is known.get(signal.path)
            if not is_allowed_for and not (new and new.file.need().header.created):
                until = signal.expires
    return until
