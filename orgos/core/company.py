"""A company, and the three ways into it: to read, to keep house, and to act as someone."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from orgos.core.state import alerts, clock, clone, faults
from orgos.core.state.clone import Clone
from orgos.core.state.events import JournalRewound
from orgos.core.state.feature import StateFeature
from orgos.core.state.snapshot import LAST_EVENT, Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import lock, write
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError
from orgos.files.queries import Where

# Seconds for which a reader waits for the lock: as long as a usual command holds it, or else for a cache to be built.
_MOMENT = 0.1
_READER_PATIENCE = 5
_HOUSEKEEPING_ROUNDS = 10  # what one round records can leave work for the next, but never for ever
_thread = threading.local()


class Company(Clone):
    """Each `with` block holds the company's lock: keep it short, and never open one inside another."""

    @contextmanager
    def read(self) -> Iterator[Snapshot]:
        """Changes nothing outside `.orgos/`. Where that is busy or read-only, it works on a copy of the cache."""
        with self._not_nested(), self.reader_cache() as opened, ExitStack() as caches:
            snap = Snapshot(self, caches.enter_context(_saving(opened)))
            if ahead := clock.wrongly_dated(snap):
                caches.close()  # so that the copy has all that was just indexed
                private = Cache.copy_of(self.own / "cache.db") or Cache(None)
                snap = _as_if_corrected(self, caches.enter_context(_saving(private)), ahead)
            yield snap
            faults.log(snap)

    @contextmanager
    def write(self, identity: str | None = None) -> Iterator[Transaction]:
        """For what anyone may do: housekeeping, booting, sending a signal."""
        with self._transaction() as tx:
            tx.identify(identity)
            yield from _between_housekeeping(tx)

    @contextmanager
    def act(self, identity: str | None) -> Iterator[Transaction]:
        """For any other change. The actor is the founder, or a role that has booted lately."""
        with self._transaction() as tx:
            tx.identify(identity)
            tx.require_actor()
            yield from _between_housekeeping(tx)

    @contextmanager
    def reader_cache(self) -> Iterator[Cache]:
        """The cache under the lock, or else a copy of its last commit, or else an empty one. The caller closes it."""
        with self.reader_lock(timeout=_MOMENT) as path:
            if cache := Cache(path) if path else Cache.copy_of(self.own / "cache.db"):
                yield cache
                return
        with self.reader_lock() as path:
            yield Cache(path)

    @contextmanager
    def reader_lock(self, timeout: float = _READER_PATIENCE) -> Iterator[Path | None]:
        """Hold the lock and give the cache's path, or give None where the lock cannot be had."""
        with ExitStack() as stack:
            cache_path = None
            if not self.root.exists():
                raise clone.gone(self.root)
            with suppress(OrgosError):
                clone.prepare(self.root)
                stack.enter_context(lock.hold(self.own / "lock", timeout))
                cache_path = self.own / "cache.db"
            yield cache_path

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        clone.prepare(self.root)
        with self._not_nested(), lock.hold(self.own / "lock"), _saving(Cache(self.own / "cache.db")) as cache:
            yield Transaction(self, cache, housekeep)

    @contextmanager
    def _not_nested(self) -> Iterator[None]:
        """A thread that asked for the lock twice would wait on itself."""
        held: set[Path] = vars(_thread).setdefault("held", set())
        assert self.root not in held, "this thread holds the company's lock already: pass its snapshot down"
        held.add(self.root)
        try:
            yield
        finally:
            held.remove(self.root)


@contextmanager
def on_behalf_of(run_id: str) -> Iterator[None]:
    """Put what this thread records down to that run, as ORGOS_RUN does for the run's own processes."""
    _thread.run_id = run_id
    try:
        yield
    finally:
        del _thread.run_id


def housekeep(tx: Transaction) -> None:
    """Route the signals, then let the features record what they owe, until nobody has anything to add."""
    from orgos.core.signals import routing  # here, since a reading command routes nothing

    for _ in range(_HOUSEKEEPING_ROUNDS):
        routing.route_signals(tx)
        before = tx.changes
        tx.features.each(StateFeature, lambda feature: feature.housekeep(tx))
        if tx.changes == before:
            break


def _between_housekeeping(tx: Transaction) -> Iterator[Transaction]:
    """The body of a `with` block, which starts on a company that owes nothing, and leaves one."""
    if tx.rewound:
        tx.record(JournalRewound(machine=tx.clone.machine))
        alerts.raise_alert(tx, "journal", alerts.REWOUND)
    try:
        # Before housekeeping, which would otherwise build on what a wrong clock has done.
        if ahead := clock.wrongly_dated(tx):
            _correct_clock(tx, ahead)
        else:
            clock.note_jump(tx)
        tx.housekeep()
        # Only from here on: what was owed already is not the run's doing.
        tx.in_run = getattr(_thread, "run_id", os.environ.get("ORGOS_RUN", ""))
        before = tx.changes
        yield tx
        if tx.changes != before:
            tx.housekeep()
        faults.log(tx)
        faults.raise_alerts(tx)
    finally:
        if tx.last_event:
            # An earlier id, or none, raises no false alarm, so this need not survive a power cut.
            write.replace_unsynced(tx.clone.own / LAST_EVENT, tx.last_event)


def _correct_clock(tx: Transaction, ahead: Where) -> None:
    from orgos.core.signals import wrong_clock

    wrong_clock.correct(tx, ahead)


class _InMemory(Transaction):
    """Its events reach only the index, and it moves no file."""

    def journal_name(self) -> None:
        return None

    def move(self, source: str, target: str) -> bool:
        return True


def _as_if_corrected(company: Company, cache: Cache, ahead: Where) -> Snapshot:
    """A reader sees the company as the next writing command will leave it. `cache` must be a private one."""
    from orgos.core.signals import signal_files

    tx = _InMemory(company, cache, housekeep)
    _correct_clock(tx, ahead)
    snap = Snapshot(company, cache)
    files = signal_files.by_path(snap)
    for set_aside in files.keys() - signal_files.by_path(tx).keys():
        del files[set_aside]
    return snap


@contextmanager
def _saving(cache: Cache) -> Iterator[Cache]:
    """The cache is saved unless something unforeseen was raised, which may have left it half changed."""
    sound = False
    try:
        yield cache
        sound = True
    except OrgosError:
        sound = True
        raise
    finally:
        cache.close(save=sound)
