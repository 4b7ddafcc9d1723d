"""An action that counts only once its push has won, such as a takeover or the start of a worker's run.

It is worked out on a trial transaction and pushed as a commit of its own. Only then does it reach this clone's
files, so neither a lost race nor a crash leaves anything behind.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC
from typing import Any, TypeVar

from orgos.core.company import Company, housekeep
from orgos.core.state.snapshot import JOURNAL
from orgos.core.state.transaction import Transaction
from orgos.features.sync import commits
from orgos.features.sync.exchange import Exchange, Refused
from orgos.features.sync.git import Blob
from orgos.features.sync.remote import Offline
from orgos.files import lock, times
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError

T = TypeVar("T")


class Trial(Transaction):
    """Sees its own events, but keeps them and its files to itself."""

    def __init__(self, company: Company, cache: Cache) -> None:
        super().__init__(company, cache, housekeep)
        self.events: list[dict[str, Any]] = []
        self.files: dict[str, str] = {}
        self._unwritten = False

    def untyped_append(self, entries: Sequence[Mapping[str, Any]]) -> None:
        for entry in entries:
            self._unwritten = True
            super().untyped_append([entry])
            self._unwritten = False
            self.events += [event.data for event in self.journal.untyped_select("id = ?", self.last_event)]

    def journal_name(self) -> str | None:
        """Hooks take a transaction that never has a journal for a rehearsal, which this is not."""
        return None if self._unwritten else self.clone.machine

    def create(self, path: str, text: str) -> bool:
        free = path not in self.files and not (self.root / path).exists()
        if free:
            self.files[path] = text
        return free

    def edit(self, path: str, change: Callable[[str], str]) -> bool:
        self.docs.confine(path)
        old = self.files[path] if path in self.files else (self.root / path).read_bytes().decode()
        self.files[path] = change(old)
        return self.files[path] != old

    def move(self, source: str, target: str) -> bool:
        raise AssertionError("a trial moves no file")

    def settle(self) -> None:
        """What follows from its events is settled once they count."""


def claim(company: Company, identity: str | None, action: Callable[[Transaction], T]) -> T:
    """`win`, for the founder or a role that has booted."""

    def checked(tx: Transaction) -> T:
        tx.identify(identity)
        tx.require_actor()
        return action(tx)

    try:
        return win(company, checked)
    except Offline as error:
        raise OrgosError(
            f"this counts only once it is pushed, and the machine is offline: {error}."
        ) from None


def win(company: Company, action: Callable[[Transaction], T], stand_in: Company | None = None) -> T:
    """Do `action` on all that is shared, again whenever another push comes first. It sees `stand_in`, if given."""
    with Exchange.open(company) as exchange:
        for _ in exchange.attempts():
            trial, result = _try(stand_in or company, action)
            commit = _commit(exchange, trial) if trial.events else exchange.head
            if exchange.push(commit):
                break
        if trial.events:
            exchange.adopt(commit)
    if trial.events:
        with company.write():
            pass  # settles what follows from the events
    return result


def _try(company: Company, action: Callable[[Transaction], T]) -> tuple[Trial, T]:
    with lock.hold(company.own / "lock"):
        cache = Cache(company.own / "cache.db")
        try:
            trial = Trial(company, cache)
            return trial, action(trial)
        except OrgosError as error:
            raise Refused(error) from None
        finally:
            cache.close(save=False)


def _commit(exchange: Exchange, trial: Trial) -> str:
    git, machine = exchange.git, exchange.company.machine
    path = f"{JOURNAL}/{machine}/{times.show(trial.now, UTC, '%Y-%m')}.jsonl"
    old = git.raw("cat-file", "blob", f"{exchange.head}:./{path}", ok=(0, 128))
    lines = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in trial.events)
    torn = old and not old.endswith(b"\n")
    journal = old + (b"\n" if torn else b"") + lines.encode(errors="replace")
    files: dict[str, Blob | None] = {name: git.store(text.encode()) for name, text in trial.files.items()}
    about = commits.message(machine, trial.events, str(trial.events[0]["event"]))
    return git.build([exchange.head], files | {path: git.store(journal)}, about)
