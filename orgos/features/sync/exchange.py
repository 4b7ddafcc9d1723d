"""One sync: commit, pull, push. The company's lock is held for the local steps, and never for the network."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from orgos.core.company import Company
from orgos.core.state import clone
from orgos.core.state.transaction import Transaction
from orgos.features.gate import watch
from orgos.features.sync import (
    arrivals,
    commits,
    conflicts,
    handover,
    heartbeats,
    is_shared,
    joining,
    last_sync,
    machines,
    pull,
    settings,
)
from orgos.features.sync.git import Git
from orgos.features.sync.remote import OfflineError, Remote, RemoteState
from orgos.files import lock
from orgos.files.errors import OrgosError
from orgos.files.text import count

ATTEMPTS = 20
_BACKOFF_STEP = 0.05  # seconds
_LOCK_TIMEOUT = 300  # seconds for which to wait for another sync of this clone
_BEATS_IN_A_SILENCE = 10  # at most, in `silent_after`: each costs a push


class SyncReport(TypedDict):
    machine: str
    committed: list[str]
    pulled: list[str]
    pushed: bool
    conflicts: list[str]  # the copies that it made
    held: dict[str, str]


class RefusedError(Exception):
    """An action refused to go ahead. Its error is wrapped, so that it is not kept as a failure of the sync."""

    def __init__(self, error: OrgosError) -> None:
        self.error = error


def sync(company: Company, deletions: pull.Deletions = "ask") -> SyncReport:
    """Raises OfflineError if the remote does not answer, once the work here is committed."""
    with open_exchange(company, deletions) as exchange:
        for _ in exchange.attempts():
            if exchange.push(exchange.head):
                break
        return exchange.report()


def describe(done: SyncReport) -> list[str]:
    """A sentence on what a sync did, and one for each conflict."""
    steps = []
    if done["committed"]:
        steps.append("committed " + count(len(done["committed"]), "file"))
    if done["pulled"]:
        steps.append("pulled " + count(len(done["pulled"]), "file"))
    if done["pushed"]:
        steps.append("pushed")
    on_conflicts = [
        f"Conflict in {conflicts.original_path(copy)}: this machine's version is kept as {copy}."
        for copy in done["conflicts"]
    ]
    return [f"{done['machine']}: {', '.join(steps) or 'up to date'}.", *on_conflicts]


def sync_for_claim(company: Company) -> bool:
    """A task's claim syncs before and after its bid, and cannot go on offline."""
    try:
        sync(company)
    except OfflineError as error:
        raise OrgosError(
            f"a claim counts only once it is pushed, and this machine is offline: {error}."
        ) from None
    return True


@contextmanager
def open_exchange(company: Company, deletions: pull.Deletions = "ask") -> Iterator["Exchange"]:
    """Wait until no other sync of this clone is going. A failure is kept for `status` and the brief."""
    with company.read() as snap:
        now = snap.now
    with lock.hold(company.own / "sync.lock", timeout=_LOCK_TIMEOUT):
        try:
            yield Exchange(company, deletions)
        except RefusedError as refusal:
            raise refusal.error from None
        except OrgosError as error:
            last = last_sync.load(company.own)
            failed = last._replace(
                error=str(error),
                failing_since=last.failing_since or now,
                offline=isinstance(error, OfflineError),
            )
            last_sync.save(company.own, failed)
            raise


class Exchange:
    """The steps of a sync, and what they have done so far."""

    def __init__(self, company: Company, deletions: pull.Deletions) -> None:
        self.company = company
        self.git = Git(company.root, company.machine)
        self.head = ""  # this clone's newest commit
        self._remote = Remote(self.git)
        self._seen = RemoteState()
        self._deletions = deletions
        self._keys = settings.Keys()
        self._last = last_sync.load(company.own)
        self._was_silent = False  # the others have given this machine up
        self._committed: set[str] = set()
        self._pulled: set[str] = set()
        self._pushed = False
        self._conflicts: list[str] = []

    def attempts(self) -> Iterator[None]:
        """Yields with all that is on the remote merged in, for as long as the caller's pushes lose."""
        for attempt in range(ATTEMPTS):
            # Machines that tick at the same second would otherwise collide again and again.
            time.sleep(random.uniform(0, _BACKOFF_STEP * attempt))
            self._catch_up()
            yield
        raise OrgosError(f"other machines pushed first, {ATTEMPTS} times running. Try again.")

    def push(self, commit: str) -> bool:
        """False if another machine pushed first."""
        if commit != self._seen.tip:
            if not self._remote.push(commit, self._seen):
                return False
            self._pushed = True
        self._remote.mark_shared(commit)
        self._send_heartbeat(commit)
        last_sync.save(self.company.own, self._last._replace(error="", failing_since=0, offline=False))
        return True

    def merge_in(self, theirs: str) -> list[str]:
        """Bring in a commit of the remote, and return the paths that it changed here."""
        with self.company.write() as tx:
            # A merge works on commits, so whatever was written until this lock must be in one.
            self._commit(tx)
            pulled = pull.bring_in(self.git, self.company.machine, self.head, theirs, self._deletions)
            self.head = pulled.head
            if pulled.paths:
                watch.accept_pulled(self.company, pulled.paths)
                arrivals.note(tx, pulled.paths)
        self._pulled.update(pulled.paths)
        self._conflicts += pulled.copies
        return pulled.paths

    def report(self) -> SyncReport:
        return SyncReport(
            machine=self.company.machine,
            committed=sorted(self._committed),
            pulled=sorted(self._pulled),
            pushed=self._pushed,
            conflicts=self._conflicts,
            held=self._last.held,
        )

    def _catch_up(self) -> None:
        shared = self._remote.note_shared()
        try:
            self._seen = self._remote.fetch()
        except OfflineError:
            self._commit_offline()
            raise
        self._remote.refuse_if_rewritten(shared, self._seen.tip)
        pulled_paths: list[str] = []
        if self._seen.tip not in ("", self.git.find_commit("HEAD")):
            pulled_paths = self.merge_in(self._seen.tip)
        # A new transaction, which sees the files and the journal as the pull left them.
        with self.company.write() as tx:
            joining.warn_of_twin(tx, pulled_paths)
            clone.keep_name(tx.root)  # it may have been given before `git init`
            joining.join(tx, self.git, self._seen.tip)
            handover.follow_files(tx)
            conflicts.tell_founder(tx)
            self._read_heartbeats(tx)
            tx.housekeep()
            self._commit(tx)

    def _commit_offline(self) -> None:
        with self.company.write() as tx:
            if is_shared(tx.root):
                handover.follow_files(tx)
            self._commit(tx)

    def _commit(self, tx: Transaction) -> None:
        # A company.yaml that cannot be read stops no sync: the pull may be what mends it.
        self._keys = settings.read_keys(tx) or self._keys
        folders = (*settings.FOLDERS, *self._keys.sync_paths)
        committed = commits.commit_folders(self.git, self.company.machine, folders)
        held = committed.held | commits.unsynced_programs(tx, self.git, folders)
        self._committed.update(committed.paths)
        self._last = self._last._replace(held=held)
        self.head = self.git.find_commit("HEAD")

    def _read_heartbeats(self, tx: Transaction) -> None:
        # Noted first, since `record_silences` ends this machine's own silence.
        if machines.known(tx)[self.company.machine].silence is not None:
            self._was_silent = True
        heard = heartbeats.when_heard(tx, self._last, self._seen)
        self._last = self._last._replace(looked=tx.now, heard=heard)
        if keys := settings.read_keys(tx):
            heartbeats.record_silences(tx, heard, keys.silent_after)

    def _send_heartbeat(self, commit: str) -> None:
        machine = self.company.machine
        now = self._last.looked
        previous = self._seen.newest_beat(machine)
        interval = self._keys.silent_after / _BEATS_IN_A_SILENCE
        is_due = abs(now - previous) >= interval  # also where this clock was set back
        if is_due or self._was_silent:
            beat = max(int(now), previous + 1)  # it only grows, whatever the clock does
            self._remote.replace_heartbeat(machine, beat, commit, self._seen)
