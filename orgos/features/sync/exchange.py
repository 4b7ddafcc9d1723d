"""One sync: commit, pull, push. The company's lock is held for the local steps, and never for the network."""

import os
import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.schedule import jobs
from orgos.core.state import clone
from orgos.core.state.transaction import Transaction
from orgos.features.gate import watch
from orgos.features.sync import SHARED, commits, conflicts, handover, joining, machines, pull, settings
from orgos.features.sync.git import Git
from orgos.features.sync.remote import Offline, Remote, View
from orgos.files import lock
from orgos.files.errors import OrgosError

ATTEMPTS = 20
_BEATS_IN_A_SILENCE = 10


class Report(NamedTuple):
    machine: str
    committed: list[str]
    pulled: list[str]
    pushed: bool
    conflicts: list[str]  # the copies that it made
    held: dict[str, str]


def sync(company: Company, deletions: pull.Deletions = "ask") -> Report:
    """Raises Offline if the remote does not answer, once the work here is committed."""
    with Exchange.open(company, deletions) as exchange:
        for _ in exchange.attempts():
            if exchange.push(exchange.head):
                break
        return exchange.report()


def sync_for_claim(company: Company) -> bool:
    """The hook for a claim, which syncs before and after its bid."""
    try:
        sync(company)
    except Offline as error:
        raise OrgosError(
            f"a claim counts only once it is pushed, and this machine is offline: {error}."
        ) from None
    return True


class Exchange:
    def __init__(self, company: Company, deletions: pull.Deletions) -> None:
        self.company, self.git = company, Git(company.root, company.machine)
        self._remote, self._deletions = Remote(self.git), deletions
        self._last, self._seen, self._keys = settings.last(company.own), View("", {}), settings.Keys()
        self.head, self._now, self._pushed, self._was_silent = "", 0.0, False, False
        self._committed: set[str] = set()
        self._pulled: set[str] = set()
        self._conflicts: list[str] = []

    @staticmethod
    @contextmanager
    def open(company: Company, deletions: pull.Deletions = "ask") -> Iterator["Exchange"]:
        """One at a time in a clone. How it went is kept for `status` and the brief."""
        with company.read() as snap:
            now = snap.now
        with lock.hold(company.own / "sync.lock", 300):
            try:
                yield Exchange(company, deletions)
            except Refused as refusal:
                raise refusal.error from None
            except OrgosError as error:
                last, offline = settings.last(company.own), isinstance(error, Offline)
                failed = last._replace(
                    error=str(error), failing_since=last.failing_since or now, offline=offline
                )
                settings.remember(company.own, failed)
                raise

    def attempts(self) -> Iterator[None]:
        """Yields with all that is on the remote merged in, for as long as the caller's pushes lose."""
        for attempt in range(ATTEMPTS):
            time.sleep(random.uniform(0, 0.05 * attempt))
            self._catch_up()
            yield
        raise OrgosError(f"other machines pushed first, {ATTEMPTS} times running. Try again.")

    def push(self, commit: str) -> bool:
        if commit != self._seen.tip:
            if not self._remote.push(commit, self._seen):
                return False
            self._pushed = True
        self._beat(commit)
        settings.remember(self.company.own, self._last._replace(error="", failing_since=0, offline=False))
        return True

    def adopt(self, theirs: str) -> list[str]:
        """Bring in a commit of the remote, and return the paths that it changed here."""
        company = self.company
        with company.write() as tx:
            self._commit(tx)
            self.head, paths, copies = pull.bring_in(
                self.git, company.machine, self.head, theirs, self._deletions
            )
            if paths:
                watch.accept_pulled(company, paths)
        self._pulled.update(paths)
        self._conflicts += copies
        return paths

    def report(self) -> Report:
        changed = sorted(self._committed), sorted(self._pulled)
        return Report(self.company.machine, *changed, self._pushed, self._conflicts, self._last.held)

    def _catch_up(self) -> None:
        try:
            self._seen = self._remote.look()
        except Offline:
            with self.company.write() as tx:
                if (tx.root / SHARED).exists():
                    handover.follow_files(tx)
                self._commit(tx)
            raise
        pulled: list[str] = []
        if self._seen.tip not in ("", self.git.commit("HEAD")):
            pulled = self.adopt(self._seen.tip)
        with self.company.write() as tx:
            joining.warn_of_twin(tx, pulled)
            self._keep_house(tx)
            tx.housekeep()
            self._commit(tx)

    def _keep_house(self, tx: Transaction) -> None:
        clone.keep_name(tx.root)  # it may have been given before `git init`
        joining.join(tx, self.git, self._seen.tip)
        handover.follow_files(tx)
        conflicts.tell(tx)
        self._was_silent |= machines.known(tx)[self.company.machine].silent is not None
        heard = machines.hear(tx, self._last, self._seen.beats)
        self._now, self._last = tx.now, self._last._replace(looked=tx.now, heard=heard)
        if keys := tx.memo(settings.of):
            machines.watch(tx, heard, keys.silent_after)

    def _commit(self, tx: Transaction) -> None:
        # A company.yaml that cannot be read stops no sync: the pull may be what mends it.
        self._keys = tx.memo(settings.of) or self._keys
        folders = (*settings.FOLDERS, *self._keys.sync_paths)
        paths, held = commits.commit(self.git, self.company.machine, folders)
        held |= commits.left_behind(self.git, _programs(tx, folders))
        self._committed.update(paths)
        self.head, self._last = self.git.commit("HEAD"), self._last._replace(held=held)

    def _beat(self, commit: str) -> None:
        machine = self.company.machine
        old = self._seen.beats.get(machine, [0])[-1]
        if self._was_silent or abs(self._now - old) >= self._keys.silent_after / _BEATS_IN_A_SILENCE:
            stamp = max(int(self._now), old + 1)  # it only grows, whatever the clock does
            self._remote.beat(machine, stamp, commit, self._seen)


def _programs(tx: Transaction, folders: tuple[str, ...]) -> list[str]:
    """The company's files outside `folders` that the command of a runner or a job names."""
    commands = [runner.command for runner in tx.settings.runners.values() if runner]
    commands += [job.command for job in tx.memo(jobs.usable).values()]
    words = {PurePosixPath(word) for word in re.findall(r"\w[\w./-]*", str(commands))}
    return [
        str(word)
        for word in sorted(words)
        if ".." not in word.parts and not any(map(word.is_relative_to, folders))
        if os.path.isfile(tx.root / word)
    ]


class Refused(Exception):
    """Carries an error out of an exchange that is no failure of the sync itself."""

    def __init__(self, error: OrgosError) -> None:
        self.error = error
