"""A company, and the three ways into it: to read, to keep house, and to act as someone."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from threading import local
from typing import TypeVar

from orgos.core.hooks import Hook, Hooks
from orgos.core.state import clone
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import lock, times
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError

S = TypeVar("S", bound=Snapshot)
_thread = local()


class Company:
    """Each `with` block holds the company's lock: keep it short, and never open one inside another."""

    def __init__(self, root: Path, hooks: Iterable[Hook] = (), clock: Callable[[tzinfo], float] = times.now):
        self.root, self.hooks, self.clock = root, Hooks(root, hooks), clock
        self.own = root / clone.OWN

    @cached_property
    def machine(self) -> str:
        return clone.name(self.root)

    @contextmanager
    def read(self) -> Iterator[Snapshot]:
        """Changes nothing outside `.orgos/`. It works in memory where that is read-only or stays busy."""
        with self._alone(), ExitStack() as stack:
            cache = None
            with suppress(OrgosError):
                clone.prepare(self.root)
                stack.enter_context(lock.hold(self.own / "lock", 5))
                cache = self.own / "cache.db"
            yield stack.enter_context(self._open(Snapshot, cache))

    @contextmanager
    def write(self, identity: str | None = None) -> Iterator[Transaction]:
        """For what anyone may do: housekeeping, booting, sending a signal."""
        with self._transaction() as tx:
            tx.identify(identity)
            yield from tx.settled()

    @contextmanager
    def act(self, identity: str | None) -> Iterator[Transaction]:
        """For any other change. The actor is the founder, or a role that has booted lately."""
        with self._transaction() as tx:
            tx.identify(identity)
            tx.require_actor()
            yield from tx.settled()

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        clone.prepare(self.root)
        with (
            self._alone(),
            lock.hold(self.own / "lock"),
            self._open(Transaction, self.own / "cache.db") as tx,
        ):
            yield tx

    @contextmanager
    def _open(self, kind: type[S], path: Path | None) -> Iterator[S]:
        cache, whole = Cache(path), False
        try:
            yield kind(self, cache)
            whole = True
        except OrgosError:
            whole = True
            raise
        finally:
            cache.close(save=whole)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        inside: set[str] = vars(_thread).setdefault("inside", set())
        key = os.fspath(self.root)
        assert key not in inside, "this thread holds the company's lock already: pass its snapshot down"
        inside.add(key)
        try:
            yield
        finally:
            inside.remove(key)
