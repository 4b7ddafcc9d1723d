"""Which machine does what. The default is a single machine, or several that go by the files alone."""

from typing import Protocol

from orgos.core.state.snapshot import Snapshot


class Cluster(Protocol):
    """A company's machines, as one snapshot sees them.

    Where it gives "" for a machine, the one that the company's files name does the work.
    """

    def primary(self) -> str:
        """The machine that keeps house."""

    def job_owner(self, job: str) -> str:
        """The machine that runs this job now."""

    def role_home(self, role: str) -> str:
        """The machine that runs this role outside any job."""

    def is_alive(self, machine: str) -> bool:
        """Whether another machine is known to be running still."""

    def stands_for(self, machine: str) -> bool:
        """Whether this clone does the work of that machine. "" is the machine of a company that names none."""


class SingleMachine:
    """The cluster of a company in which no feature supplies one: only the files say which machine does what."""

    def __init__(self, snap: Snapshot) -> None:
        self._snap = snap

    def primary(self) -> str:
        return ""

    def job_owner(self, job: str) -> str:
        return ""

    def role_home(self, role: str) -> str:
        return ""

    def is_alive(self, machine: str) -> bool:
        return False

    def stands_for(self, machine: str) -> bool:
        # While company.yaml cannot be read, nobody knows which machine it names.
        if not self._snap.configured:
            return False
        return not machine or machine.casefold() == self._snap.clone.machine.casefold()
