"""A company that lives in memory, on a clock that its caller moves."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from orgos.core.company import Company
from orgos.core.hooks import Hooks
from orgos.core.schedule import jobs
from orgos.core.state import clone, settings
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import guard, limits
from orgos.files import lock
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError

T = TypeVar("T")
_ASKED_OF_ALL = ("work", "paused")
_FROM_FILES_ALONE = (jobs.file, jobs.usable, limits.by_role, guard.errors)


class _Harmless(Hooks):
    """This feature's hooks, and those of others that only answer a question."""

    def __init__(self, real: Hooks) -> None:
        self._real = real
        self._found: dict[str, list[Callable[..., Any]]] = {}

    def __getitem__(self, name: str) -> list[Callable[..., Any]]:
        if name not in self._found:
            hooks = self._real[name]
            self._found[name] = [
                h
                for h in hooks
                if name in _ASKED_OF_ALL
                or h.__module__.startswith(("orgos.features.brakes", "orgos.features.health"))
            ]
        return self._found[name]

    def choices(self, kind: str) -> list[str]:
        return self._real.choices(kind)


class Stage(Transaction):
    """It stands for every machine, and for a runner where there is none yet. It holds no lock."""

    def __init__(self, company: Company) -> None:
        with ExitStack() as stack:
            path = None
            with suppress(OrgosError):
                clone.prepare(company.root)
                stack.enter_context(lock.hold(company.own / "lock", 5))
                path = company.own / "cache.db"
            cache = Cache(path)
            cache.detach()
            super().__init__(company, cache)
            self.journal.count("0")
            self.signal_files  # noqa: B018 (read with the journal, under the lock)
        self.hooks = _Harmless(company.hooks)
        self.settings = self.settings._replace(
            runners=self.settings.runners or {"default": settings.Runner()}
        )
        self._fixed: dict[object, Any] = {}

    def move_clock(self, now: float) -> None:
        self.now = now
        self._memo.clear()

    def memo(self, work: Callable[[Snapshot], T]) -> T:
        if work not in _FROM_FILES_ALONE:
            return super().memo(work)
        if work not in self._fixed:
            self._fixed[work] = work(self)
        found: T = self._fixed[work]
        return found

    def is_here(self, machine: str = "") -> bool:
        return True

    def journal_name(self) -> None:
        return None

    def create(self, path: str, text: str) -> bool:
        self._memo.clear()
        return True

    def move(self, source: str, target: str) -> bool:
        return self.create(target, "")

    def edit(self, path: str, change: Callable[[str], str]) -> bool:
        return False
