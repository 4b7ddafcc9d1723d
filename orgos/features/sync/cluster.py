"""The machines of a company whose clones are synced through git.

Every command imports this file, so the rest of the feature is imported only where it has something to say.
"""

from orgos.core.feature import override
from orgos.core.state.cluster import SingleMachine
from orgos.features.sync import is_shared


class SyncedClones(SingleMachine):
    @override
    def primary(self) -> str:
        if not is_shared(self._snap.root):
            return ""
        from orgos.features.sync import ownership

        return ownership.acting_machine(self._snap, ownership.PRIMARY)

    @override
    def job_owner(self, job: str) -> str:
        # Temporal owns the jobs even of a company that is not shared.
        from orgos.features.sync import ownership

        return ownership.job_owner(self._snap, job)

    @override
    def role_home(self, role: str) -> str:
        if not is_shared(self._snap.root):
            return ""
        from orgos.features.sync import ownership

        return ownership.role_home(self._snap, role)

    @override
    def is_alive(self, machine: str) -> bool:
        if not is_shared(self._snap.root):
            return False
        from orgos.features.sync import machines

        return machines.is_alive(self._snap, machine)
