"""The events of a company's machines, and of the work that moves between them."""

from typing import Annotated

from orgos.core.signals.events import Sending
from orgos.files.events import Event, Renamable
from orgos.files.stored import Key


class DutyMoved(Event, name="duty.moved"):
    """A duty passes to another machine."""

    duty: Annotated[str, Renamable(pattern="(?<=^role:).+")]  # `primary`, `role:ID` or `job:NAME`
    previous: Annotated[str | None, Key("from")] = None  # its holder until now
    to: str
    despite: str | None = None  # the other machine that the files named at the time
    forced: bool | None = None  # taken without the holder's release


class MachineEvent(Event):
    machine: str


class MachineJoined(MachineEvent, name="machine.joined"):
    """A machine has synced for the first time."""


class MachineLeft(MachineEvent, name="machine.left"):
    """It was forgotten, or took another name."""


class MachineSilent(MachineEvent, Sending, name="machine.silent"):
    """Its last heartbeat is older than `silent_after`."""

    beat: int  # its last heartbeat


class MachineBack(MachineEvent, name="machine.back"):
    """A silent machine has been heard from."""

    beat: int  # its last heartbeat before the silence that has ended


class SyncConflict(Sending, name="sync.conflict"):
    """Two clones changed the same lines, and one version is kept as a copy."""

    path: str
    copy: str  # where the version that lost is kept
