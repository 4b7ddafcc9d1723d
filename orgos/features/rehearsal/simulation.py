"""A company that lives in memory, on a clock that its caller moves."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, TypeVar

from orgos.core.company import Company, housekeep
from orgos.core.feature import Feature, override
from orgos.core.runner.feature import RunnerKind
from orgos.core.schedule import jobs
from orgos.core.schedule.feature import BuiltInJob, JobPrompt
from orgos.core.schedule.runs import Run
from orgos.core.signals import signal_files
from orgos.core.signals.lifecycle import SIGNALS
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state import machines, settings
from orgos.core.state.cluster import Cluster, SingleMachine
from orgos.core.state.features import Features
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import broken_files, limits
from orgos.features.brakes.feature import Brakes
from orgos.features.health.feature import Health
from orgos.features.meetings import scheduled
from orgos.features.meetings.feature import Meetings, meeting_jobs
from orgos.features.tasks.board import usable_board
from orgos.features.tasks.feature import Tasks
from orgos.files.errors import OrgosError
from orgos.files.events import Event

T = TypeVar("T")
# Neither the clock nor an event changes these, so a simulation works each out once.
_FROM_FILES_ALONE = (jobs.read_file, jobs.usable, limits.by_role, broken_files.first_errors)


class _ReadOnly(Feature):
    """Another feature, of which a rehearsal only asks questions: it must not fetch, post or commit."""

    def __init__(self, real: Feature) -> None:
        self._real = real

    @override
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        return self._real.built_in_jobs()

    @override
    def job_prompts(self) -> Mapping[str, JobPrompt]:
        return self._real.job_prompts()

    @override
    def runner_kinds(self) -> Mapping[str, RunnerKind]:
        return self._real.runner_kinds()

    @override
    def paused_jobs(self, snap: Snapshot) -> Iterable[str]:
        return self._real.paused_jobs(snap)

    @override
    def has_work(self, snap: Snapshot, role: str) -> bool:
        return self._real.has_work(snap, role)


class _StillTasks(_ReadOnly):
    """Nobody moves a task in a rehearsal. So once no lease or delay is left to run out, the board is read no more."""

    _busy_roles: set[str] | None = None

    @override
    def has_work(self, snap: Snapshot, role: str) -> bool:
        if self._busy_roles is None:
            board = usable_board(snap)
            attempts = [task.attempts for task in board.tasks.values()] if board else []
            if any(each.leases or each.not_before > snap.now for each in attempts):
                return self._real.has_work(snap, role)
            self._busy_roles = {each for each in snap.team.roles if self._real.has_work(snap, each)}
        return role in self._busy_roles


class _CalledAtOnce(Meetings):
    """A play carries out no built-in job, so here the start of the job's run calls its meeting."""

    @override
    def run_started(self, tx: Transaction, run: Run) -> None:
        if run.job in meeting_jobs(tx):
            with suppress(OrgosError):  # `check` names what is wrong with the job
                scheduled.call(tx, run)


def _harmless(feature: Feature) -> Feature:
    if isinstance(feature, Meetings):
        return _CalledAtOnce()
    if isinstance(feature, Tasks):
        return _StillTasks(feature)
    # These two only record events, and what they would do is what a rehearsal is for.
    return feature if isinstance(feature, Brakes | Health) else _ReadOnly(feature)


class _EveryMachine(SingleMachine):
    def stands_for(self, machine: str) -> bool:
        return True


class Simulation(Transaction):
    """It stands for every machine, and for a runner where there is none yet. It holds no lock."""

    def __init__(self, company: Company) -> None:
        with company.reader_cache() as cache:
            cache.detach()  # nothing that is simulated may reach the real cache
            super().__init__(company, cache, housekeep)
            self.journal.last_indexed()  # indexes the journal, under the lock
            signal_files.by_path(self)  # read with the journal, under the lock
        harmless = [_harmless(feature) for feature in self.features.applicable(Feature)]
        self.features = Features(self.root, lambda: harmless)
        everywhere: Cluster = _EveryMachine(self)
        self.assume(machines.find_cluster, everywhere)
        if not self.settings.runners:
            self.settings = self.settings._replace(runners={"default": settings.Runner()})
        self._from_files: dict[object, Any] = {}

    def move_clock(self, now: float) -> None:
        self.now = now
        with self._keeping_signals():
            self._memo.clear()

    @override
    def _append(self, events: Sequence[Event], actor: str) -> None:
        changes_signals = any(isinstance(event, SIGNALS.events) for event in events)
        with nullcontext() if changes_signals else self._keeping_signals():
            super()._append(events, actor)

    @contextmanager
    def _keeping_signals(self) -> Iterator[None]:
        """Around a change that touches no signal. Comparing them all with their files again would be slow."""
        reconciled: Reconciliation | None = self._memo.get(Reconciliation)
        yield
        if reconciled and not reconciled.events:
            self._memo[Reconciliation] = reconciled

    def memo(self, work: Callable[[Snapshot], T]) -> T:
        if work not in _FROM_FILES_ALONE:
            return super().memo(work)
        if work not in self._from_files:
            self._from_files[work] = work(self)
        result: T = self._from_files[work]
        return result

    def journal_name(self) -> None:
        """With no file to go to, events reach only the index in memory."""

    def create(self, path: str, text: str) -> bool:
        self._memo.clear()
        return True

    def move(self, source: str, target: str) -> bool:
        return self.create(target, "")

    def edit(self, path: str, change: Callable[[str], str]) -> bool:
        return False
