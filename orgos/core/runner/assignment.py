"""What a run is launched with, and what its runner is given."""

import threading
from pathlib import Path
from typing import BinaryIO, NamedTuple

from orgos.core.company import Company
from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run
from orgos.core.state import settings
from orgos.core.state.roles import Role


class Launch(NamedTuple):
    company: Company
    run: Run
    prompt: str
    lock: BinaryIO  # the run's sign of life
    stop: threading.Event

    @property
    def folder(self) -> Path:
        return runs.folder(self.company.own, self.run.id)


class Assignment(NamedTuple):
    """What a runner is given."""

    launch: Launch
    role: Role
    runner_name: str
    runner: settings.Runner
    boot: str
    workdir: Path
    env: dict[str, str]
    timeout: float
