"""An action that counts only once its push has won, such as a takeover or the start of a worker's run.

It is worked out on a trial transaction and pushed as a commit of its own. Only then does it reach this clone's
files, so neither a lost race nor a crash leaves anything behind.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC
from pathlib import Path
from typing import TypeVar

from orgos.core.company import Company, housekeep
from orgos.core.feature import override
from orgos.core.state.snapshot import JOURNAL
from orgos.core.state.transaction import Transaction
from orgos.features.sync import history
from orgos.features.sync.exchange import Exchange, RefusedError, open_exchange
from orgos.features.sync.remote import OfflineError
from orgos.files import lock, times
from orgos.files.cache import Cache
from orgos.files.errors import OrgosError
from orgos.files.events import Event, Line
from orgos.files.journal import Journal
from orgos.files.ledger import Ledger
from orgos.files.queries import Where

T = TypeVar("T")
_OR_NO_SUCH_FILE = (0, 128)  # exit codes of `git cat-file`


class _TrialJournal(Journal):
    """New lines reach the index, where the trial reads them back, and `unwritten`, but no file."""

    def __init__(self, real: Journal, root: Path) -> None:
        super().__init__(root, JOURNAL, real.cache, real.renames.current_name, real.keys)
        self.unwritten: list[Line] = []

    @override
    def append(self, machine: str | None, at: float, entries: Sequence[Mapping[str, object]]) -> str:
        for entry in entries:
            # With no machine to write for, the journal only indexes the line.
            line_id = super().append(None, at, [entry])
            self.unwritten += self.lines(Where({Event.id: line_id}), newest=1)
        return self.unwritten[-1].id


class Trial(Transaction):
    """A transaction that sees its own events, but keeps them and its files to itself."""

    journal: _TrialJournal

    def __init__(self, company: Company, cache: Cache) -> None:
        super().__init__(company, cache, housekeep)
        self.journal = _TrialJournal(self.journal, self.root)
        self.ledger = Ledger(self.journal, lambda: self.now)
        self.files: dict[str, str] = {}

    @override
    def create(self, path: str, text: str) -> bool:
        if path in self.files or (self.root / path).exists():
            return False
        self.files[path] = text
        return True

    @override
    def edit(self, path: str, change: Callable[[str], str]) -> bool:
        self.docs.confine(path)
        old = self.files[path] if path in self.files else (self.root / path).read_bytes().decode()
        self.files[path] = change(old)
        return self.files[path] != old

    @override
    def move(self, source: str, target: str) -> bool:
        raise AssertionError("a trial moves no file")

    @override
    def housekeep(self) -> None:
        """Nothing: `win` keeps house once the push has won."""


def win(company: Company, action: Callable[[Transaction], T], stand_in: Company | None = None) -> T:
    """Pull, do `action` and push its events, and start again whenever another machine pushes first.

    So `action` may be called several times. With `stand_in`, it sees the company under that one's machine name.
    """
    with open_exchange(company) as exchange:
        for _ in exchange.attempts():
            trial, result = _run_trial(stand_in or company, action)
            commit = _build_commit(exchange, trial) if trial.journal.unwritten else exchange.head
            if exchange.push(commit):
                break
        if not trial.journal.unwritten:
            return result
        # The commit is on the remote but not yet on this branch, so it comes in as any other would.
        exchange.merge_in(commit)
    with company.write():
        pass  # opening it does the housekeeping that follows from the events
    return result


def win_as(company: Company, identity: str | None, action: Callable[[Transaction], T]) -> T:
    """`win`, for the founder or a role that has booted."""

    def identify_and_act(tx: Transaction) -> T:
        tx.identify(identity)
        tx.require_actor()
        return action(tx)

    try:
        return win(company, identify_and_act)
    except OfflineError as error:
        raise OrgosError(
            f"this counts only once it is pushed, and the machine is offline: {error}."
        ) from None


def _run_trial(company: Company, action: Callable[[Transaction], T]) -> tuple[Trial, T]:
    with lock.hold(company.own / "lock"):
        cache = Cache(company.own / "cache.db")
        try:
            trial = Trial(company, cache)
            return trial, action(trial)
        except OrgosError as error:
            raise RefusedError(error) from None
        finally:
            cache.close(save=False)  # which takes the trial's lines out of the index again


def _build_commit(exchange: Exchange, trial: Trial) -> str:
    git = exchange.git
    machine = exchange.company.machine
    lines = trial.journal.unwritten

    path = f"{JOURNAL}/{machine}/{times.show(trial.now, UTC, '%Y-%m')}.jsonl"
    journal = git.raw("cat-file", "blob", f"{exchange.head}:./{path}", ok=_OR_NO_SUCH_FILE)
    if journal and not journal.endswith(b"\n"):
        journal += b"\n"  # a crash cut its last line short
    added = "".join(json.dumps(line.data, ensure_ascii=False) + "\n" for line in lines)

    files = {name: git.store(text.encode()) for name, text in trial.files.items()}
    files[path] = git.store(journal + added.encode(errors="replace"))
    message = history.commit_message(machine, lines, summary=lines[0].name)
    return git.build_commit([exchange.head], files, message)
