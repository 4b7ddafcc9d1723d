"""The machines of a company whose clones are synced through git."""

from orgos.core.state.cluster import SingleMachine
from orgos.features.sync import SHARED, ownership


class SyncedClones(SingleMachine):
    @property
    def _shared(self) -> bool:
        return (self._snap.root / SHARED).exists()

    def primary(self) -> str:
        return ownership.primary(self._snap) if self._shared else ""

    def job_owner(self, job: str) -> str:
        return ownership.owner(self._snap, job)

    def role_home(self, role: str) -> str:
        return ownership.home(self._snap, role) if self._shared else ""

    def is_alive(self, machine: str) -> bool:
        from orgos.features.sync import machines

        return self._shared and machines.alive(self._snap, machine)
