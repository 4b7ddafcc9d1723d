"""What a feature can add to the schedule."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.company import Company
    from orgos.core.schedule.requests import Request, Spent, Veto
    from orgos.core.schedule.runs import Run
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.stored import JsonObject


class BuiltInJob(Protocol):
    def __call__(self, company: Company, run: Run, /) -> str:
        """Do the job, outside the lock, and return its output. Raise OrgosError to fail the run."""


class JobPrompt(Protocol):
    def __call__(self, tx: Transaction, run: Run, /) -> str:
        """What the run's role is asked to do."""


class ScheduleFeature(BaseFeature):
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        """Jobs that need no agent, by the name that `do:` gives in schedules.yaml."""
        return {}

    def job_prompts(self) -> Mapping[str, JobPrompt]:
        """Jobs that roles carry out, by the name that `do:` gives in schedules.yaml."""
        return {}

    def paused_jobs(self, snap: Snapshot) -> Iterable[str]:
        """The names of the jobs that owe no slots for now."""
        return ()

    def pauses_everything(self, snap: Snapshot) -> bool:
        """Whether the whole company is paused, so that no command of the founder's is run outside a job either."""
        return False

    def has_work(self, snap: Snapshot, role: str) -> bool:
        """Whether the role has work besides its signals, so that its scheduled run is not skipped."""
        return False

    def requests(self, snap: Snapshot) -> Iterable[Request]:
        """Runs to start now, outside any slot. They are asked for at every step, and can be vetoed."""
        return ()

    def request_for_signal(self, role: str) -> Request | None:
        """What it would request to start the role for an urgent signal. It tells a sender what to expect."""
        return None

    def describe_founder(self, snap: Snapshot) -> str:
        """What to tell someone who sends the founder a signal, where it will not simply be in the next brief."""
        return ""

    def veto(self, snap: Snapshot, request: Request) -> Veto | None:
        """Why this run must not start. The first veto stands, and a veto that fails starts no run."""
        return None

    def run_blocked(self, tx: Transaction, request: Request) -> None:
        """Act after any feature's veto has blocked a run."""

    def run_data(self, snap: Snapshot, request: Request) -> JsonObject:
        """Fields to journal with a run that is about to start. They come back in `Run.data`."""
        return {}

    def run_started(self, tx: Transaction, run: Run) -> None:
        """Act just after a run's start is journalled, before it is launched."""

    def spent_so_far(self, snap: Snapshot, run: Run) -> Spent | None:
        """What the files in its folder say of a run that ends with no usage, as when its scheduler was killed."""
        return None

    def run_ended(self, tx: Transaction, run: Run) -> None:
        """Act just after a run's end is journalled. That includes a run that died with its scheduler."""

    def after_step(self, tx: Transaction) -> None:
        """Act at the end of each step of the scheduler, still under the lock."""
