"""Whether a piece of work is this machine's to do."""

from orgos.core.state.cluster import Cluster, SingleMachine
from orgos.core.state.feature import StateFeature
from orgos.core.state.snapshot import Snapshot


def cluster(snap: Snapshot) -> Cluster:
    """The company's machines, found once for each snapshot."""
    return snap.once(find_cluster)


def primary(snap: Snapshot) -> str:
    """The machine that keeps house, or "" in a company that names none."""
    return cluster(snap).primary() or snap.settings.primary


def is_here(snap: Snapshot, machine: str = "") -> bool:
    """Whether what is assigned to `machine`, or else to the primary, is this clone's to do."""
    return cluster(snap).stands_for(machine or primary(snap))


def find_cluster(snap: Snapshot) -> Cluster:
    # A failure is not passed over here: acting as a single machine would run every job twice.
    for feature in snap.features.applicable(StateFeature):
        if machines := feature.cluster(snap):
            return machines
    return SingleMachine(snap)
