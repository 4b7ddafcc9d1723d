"""The machines that have synced, as the journal knows them."""

from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot, command
from orgos.features.sync import ownership, settings
from orgos.features.sync.events import MachineBack, MachineEvent, MachineJoined, MachineLeft, MachineSilent
from orgos.features.sync.ownership import JOB, same_machine
from orgos.files.errors import OrgosError, unknown
from orgos.files.ledger import Topic

_SILENCES_KEPT = 10


class Machine(NamedTuple):
    """A silence is named by the last heartbeat before it, so that every clone gives it the same name."""

    silence: int | None = None  # the one that is going on
    ended_silences: tuple[int, ...] = ()
    left: bool = False  # it was forgotten, or took another name


def _fold_machine(old: Machine | None, event: MachineEvent, name: str) -> Machine:
    machine = old or Machine()
    if isinstance(event, MachineSilent):
        # A clone that was offline may report a silence after the others have seen it end.
        is_new = machine.silence is None and event.beat not in machine.ended_silences
        return machine._replace(silence=event.beat) if is_new else machine
    if isinstance(event, MachineBack):
        silence = None if machine.silence == event.beat else machine.silence
        ended = (*machine.ended_silences, event.beat)
        return machine._replace(silence=silence, ended_silences=ended[-_SILENCES_KEPT:])
    return machine._replace(left=isinstance(event, MachineLeft))


MACHINES: Topic[Machine, MachineEvent] = Topic(
    name="machines",
    events=(MachineJoined, MachineLeft, MachineSilent, MachineBack),
    keys=lambda event: [event.machine],
    fold=_fold_machine,
    live=lambda machine: not machine.left,
)


def known(snap: Snapshot) -> dict[str, Machine]:
    return dict(sorted(snap.ledger.live(MACHINES).items()))


def find(snap: Snapshot, name: str) -> str | None:
    """The known machine of that name, in whatever case it was written."""
    return next((machine for machine in known(snap) if same_machine(machine, name)), None)


def require(snap: Snapshot, name: str) -> str:
    if machine := find(snap, name):
        return machine
    complaint = unknown("machine", name, known(snap))
    raise OrgosError(f"{complaint} A machine is known once it has run: orgos sync")


def is_alive(snap: Snapshot, name: str) -> bool:
    """Whether another machine is still there, for all that this one can tell."""
    machine = snap.ledger.live(MACHINES).get(name)
    return name != snap.clone.machine and machine is not None and machine.silence is None


def held_duties(snap: Snapshot, name: str) -> list[str]:
    return [
        duty
        for duty in ownership.all_duties(snap)
        if not _goes_to_any_worker(snap, duty) and same_machine(ownership.holder(snap, duty), name)
    ]


def remedy_if_gone(snap: Snapshot, name: str) -> str:
    """The command to run if a silent machine will not come back."""
    if held_duties(snap, name):
        return command("machine takeover", name, "--force")
    return command("machine forget", name)


def _goes_to_any_worker(snap: Snapshot, duty: str) -> bool:
    if not (duty.startswith(JOB) and settings.uses_temporal(snap)):
        return False
    return not ownership.queue_machine(snap, duty.removeprefix(JOB))
