"""Being the one `orgos serve` of a company, for as long as the company stays where it is."""

import os
from contextlib import ExitStack
from pathlib import Path

from orgos.core.company import Company
from orgos.core.schedule import pulse
from orgos.core.state import clone
from orgos.files import lock
from orgos.files.errors import OrgosError


class SoleServer:
    """Its `with` block holds the lock of `serve`."""

    def __init__(self, company: Company) -> None:
        self._root = company.root
        self._lock_file = company.own / pulse.SERVE_LOCK
        self._locks = ExitStack()

    def __enter__(self) -> None:
        self._folder = self._root.stat()
        self._acquire()

    def __exit__(self, *_: object) -> None:
        self._locks.close()

    def is_in_place(self) -> bool:
        return _is_at(self._folder, self._root)

    def renew(self) -> None:
        """Raise if the company's folder is no longer the one that was served. Lock again if `.orgos/` was deleted."""
        if not self.is_in_place():
            raise clone.gone(self._root)
        if not _is_at(self._held, self._lock_file):
            self._acquire()

    def _acquire(self) -> None:
        clone.prepare(self._root)
        # It waits a moment, since `orgos status` takes the lock to see whether it is held.
        held = lock.acquire(self._lock_file, timeout=1)
        if not held:
            raise OrgosError("another 'orgos serve' is running for this company. See: orgos status")
        self._locks.enter_context(held)
        self._held = os.fstat(held.fileno())


def _is_at(file: os.stat_result, path: Path) -> bool:
    try:
        return os.path.samestat(file, path.stat())
    except OSError:
        return False
