"""What the journal holds: lines, and the typed events that they are read as."""

from typing import Annotated, Any, ClassVar, NamedTuple, Self

from orgos.files.stored import Stored


class Renamable:
    """Marks a field that has an actor's id. It is read, and queried, as the id that the actor has today."""

    def __init__(self, pattern: str = "") -> None:
        self.pattern = pattern  # finds the ids in a field that holds more, such as `role:cto`


ActorId = Annotated[str, Renamable()]


class Event(Stored):
    """One action. Its owner declares it once, and its stored name and keys never change:

        class TaskClaimed(Event, name="task.claimed"):
            task: str

    A class that is declared with `carrying="KEY"` is a part that events of many names inherit.
    Any line that has that key can be read as it.
    """

    stored_name: ClassVar[str] = ""
    carried_key: ClassVar[str] = ""

    actor: ActorId = ""  # the transaction fills it in, unless it is given
    via: str = ""  # the message from outside that was being obeyed
    in_run: str = ""  # the id of the run that caused it
    # The journal gives these three, so only an event that was read has them.
    id: str = ""
    n: int = 0  # its place in the journal's order: one more than the highest that its clone had seen
    at: float = 0

    def __init_subclass__(cls, name: str = "", carrying: str = "") -> None:
        super().__init_subclass__()
        cls.stored_name = name
        cls.carried_key = carrying

    @classmethod
    def from_line(cls, line: "Line") -> Self:
        """Raises MalformedError if the line does not fit."""
        # The line has its time in ISO 8601, and the index in seconds.
        return cls.load({**line.data, "id": line.id, "at": line.at})

    def entry(self) -> dict[str, object]:
        """What to append to the journal."""
        assert self.stored_name, f"{type(self).__name__} is only a part of other events"
        return {"event": self.stored_name, **self.dump()}


class Line(NamedTuple):
    """A line of any name, for what shows or copies the journal. Lines sort into their true order, `(n, id)`."""

    n: int
    id: str
    at: float
    name: str
    data: dict[str, Any]  # JSON of any shape: read it as an `Event` to rely on a field
    seq: int = 0  # its row in the index

    @property
    def actor(self) -> str:
        return str(self.data.get("actor") or "")
