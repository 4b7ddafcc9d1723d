"""What a feature can add to the carrying out of runs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from pathlib import Path
    from threading import Event

    from orgos.core.company import Company
    from orgos.core.runner.assignment import Assignment, Launch
    from orgos.core.schedule.dispatch import Result
    from orgos.core.schedule.runs import Run
    from orgos.core.state.snapshot import Snapshot


class RunnerKind(Protocol):
    def __call__(self, assignment: Assignment, /) -> Result:
        """Give the boot to an agent, and wait for it. No lock is held."""


class SlowWork(Protocol):
    def __call__(self, stop: Event, /) -> None:
        """No lock is held. Give up once `stop` is set."""


class RunnerFeature(BaseFeature):
    def runner_kinds(self) -> Mapping[str, RunnerKind]:
        """Ways to start an agent, by the name that `kind:` gives in company.yaml. Of two, the later stands."""
        return {}

    def secrets(self, snap: Snapshot) -> Iterable[str]:
        """The names of environment variables that no agent is given. If this fails, so does the run."""
        return ()

    def time_limit(self, run: Run) -> float | None:
        """Seconds after which the run is stopped, if its own timeout is longer. If this fails, so does the run."""
        return None

    def before_run(self, launch: Launch, workdir: Path) -> None:
        """Work outside the lock, just before a run's agent or command starts. A built-in job has neither."""

    def after_run(self, launch: Launch) -> None:
        """The same once that has ended, however it went, and before the run's end is journalled."""

    def before_tick(self, company: Company) -> None:
        """Work outside the lock, such as a fetch. `serve` calls it every few seconds, on the feature's own thread."""

    def slow_work(self, company: Company) -> Iterable[SlowWork]:
        """What may take minutes, such as a test suite. It goes on beside the tick's runs, and keeps none waiting."""
        return ()

    def after_tick(self, company: Company) -> None:
        """The same, once the tick's runs have ended: such as a push."""
