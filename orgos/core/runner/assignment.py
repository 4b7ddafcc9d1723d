"""What a run is launched with, and what its runner is given."""

import threading
from pathlib import Path
from typing import BinaryIO, NamedTuple

from orgos.core.company import Company
from orgos.core.runner import process
from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run
from orgos.core.state import settings
from orgos.core.state.roles import Role


class Launch(NamedTuple):
    """A run whose start is journalled, and the means to carry it out."""

    company: Company
    run: Run
    prompt: str
    lock: BinaryIO  # held for as long as the run lives, which is how others tell that it does
    stop: threading.Event  # set when the run must end: its scheduler stops, or someone has stopped it

    @property
    def folder(self) -> Path:
        return runs.folder(self.company.own, self.run.id)

    def spawn(self, program: process.Program) -> process.Ended:
        """Run a program as part of this run, and wait for it."""
        return process.run(program, folder=self.folder, lock=self.lock, stop=self.stop)


class Assignment(NamedTuple):
    """What a runner is given: a role's boot, and where and for how long its agent may work."""

    launch: Launch
    role: Role
    runner_name: str
    runner: settings.Runner
    boot: str
    workdir: Path
    env: dict[str, str]
    timeout: float
