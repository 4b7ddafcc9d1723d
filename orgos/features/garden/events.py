"""The events of a Memory Garden. A garden goes by the id of its job's slot."""

from orgos.core.signals.events import Sending
from orgos.files.events import ActorId, Event


class GardenOpened(Event, name="garden.opened"):
    """Its first reviewer has been given the week."""

    garden: str


class GardenChallenged(Event, name="garden.challenged"):
    """A reviewer challenged the founder's week."""

    challenge: str  # its id
    role: ActorId
    quote: str
    source: str  # the file that has the quoted line
    deviation: str
    angle: str


class GardenClosed(Sending, name="garden.closed"):
    """Its document is written, and is sent to the founder."""

    garden: str
    path: str = ""
    challenges: tuple[str, ...] = ()  # the ids of those in the document
