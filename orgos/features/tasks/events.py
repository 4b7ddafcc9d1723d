"""The events of a task's life. A flag such as `by_hand` is stored only where it is true, and is otherwise None."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from orgos.core.signals.events import Consuming, Sending
from orgos.files.events import ActorId, Event
from orgos.files.stored import Codec, Instant, JsonObject, Stored

# Values for keys of a task's header. An empty one removes its key.
HeaderKeys = dict[str, str | tuple[str, ...]]
Verdict = Literal["pass", "fail"]
# How a lease ends: given back, given back as a failure, left by a holder that died, or outbid.
Ending = Literal["released", "failed", "dead", "lost"]
COSTS_AN_ATTEMPT: tuple[Ending, ...] = ("failed", "dead")
NEW_TEXT = "new text"  # the note of an edit that replaced the body
_ROUNDING_SECONDS = 1  # a stored time is cut short


def _load_keys(stored: JsonObject) -> HeaderKeys:
    return {key: tuple(value) if isinstance(value, list) else str(value) for key, value in stored.items()}


class Edit(Stored):
    """A change to a task's file. It is journalled first, so that after a crash the next command can make it."""

    file: str  # the version of the file that it is for
    keys: Annotated[HeaderKeys, Codec(load=_load_keys, dump=dict)]


class Rejection(Stored):
    """What QA last rejected. Both are empty if it has rejected nothing since a pass."""

    report: str
    build: str


class Routing(Sending, Consuming):
    """The fields that the router adds to a change. It consumes the signal that told of the last move."""

    status: str | None = None  # only where it changes, as are the next three
    previous: str | None = None
    title: str | None = None
    pr: str | None = None
    reassigned: bool | None = None  # the status stays, and a new assignee is told in place of the old
    assignee: ActorId | None = None
    told: tuple[str, ...] | None = None
    told_by: str | None = None  # the id of the signal that tells them
    edit: Edit | None = None


class TaskEvent(Event):
    task: str


class TaskChange(TaskEvent, Routing):
    """Any event that can change a task's header, and with it the status."""

    lease: str | None = None  # that it takes or ends
    by_hand: bool | None = None  # a person typed it into the file
    quiet: bool | None = None  # it is one of many at once, so chat does not announce it

    def updated(self, routing: Routing) -> Self:
        """This event, with each field that `routing` was given."""
        # `vars` holds only the fields that were passed, so the defaults of `routing` overwrite nothing.
        return type(self)(**(vars(self) | vars(routing)))


class TaskArrival(TaskChange):
    """The task comes to a state. A file that is met for the first time may be in any."""

    verdict: Verdict | None = None
    report: str | None = None  # the path of QA's report
    fresh: bool | None = None  # its lost attempts are forgiven
    head: str | None = None  # the commit of its pull request that the new status speaks of
    build: str | None = None  # the id of that commit's build
    machine: str | None = None  # on which its local branch was handed in
    rejection: Rejection | None = None  # given by an undo: as it was before the run


class TaskAdded(TaskArrival, name="task.added"):
    """A task is new."""


class TaskMoved(TaskArrival, name="task.moved"):
    """It comes to another state of the workflow."""


class TaskEdited(TaskChange, name="task.edited"):
    """Keys of its header have changed."""

    merged: bool | None = None  # it mends what a merge between machines left in the file


class LeaseTerms(TaskEvent):
    """What a bid and a claim both say of their lease."""

    machine: str
    until: Instant
    run: str | None = None


class TaskBid(LeaseTerms, name="task.bid"):
    """A claim between machines that awaits its push."""

    lease: str


class TaskClaimed(TaskChange, LeaseTerms, name="task.claimed"):
    """A holder has a lease on it."""

    lease: str
    back: Mapping[str, str] = {}  # the keys that the claim changes, as they were
    attempt: int = 1


class TaskContested(TaskEvent, name="task.contested"):
    """A claim was refused, since another has the task."""

    holder: ActorId | None = None


class TaskReleased(TaskChange, name="task.released"):
    """Its lease has ended with the work undone."""

    lease: str
    how: Ending
    holder: ActorId | None = None
    not_before: Instant | None = None  # after a lost attempt: when the task comes back
    dead_letter: bool | None = None  # that attempt was its last
    ran_out: Instant | None = None  # the lease's end, where that is why it was taken back

    def is_premature(self, at: float) -> bool:
        """Whether the lease still held at that time, as when a wrong clock's event has been dated anew."""
        return self.ran_out is not None and self.ran_out > at + _ROUNDING_SECONDS


class TaskRetried(TaskEvent, name="task.retried"):
    """A dead letter is reopened."""

    title: str = ""
    fresh: bool | None = None


class TaskRemoved(TaskEvent, Consuming, name="task.removed"):
    """Its file is gone."""

    open: bool | None = None  # the task was not closed, so the brief tells of its loss
    lease: str | None = None


class TaskNoticed(TaskEvent, Sending, name="task.noticed"):
    """Something is said of its pull request or branch that is no move."""

    head: str | None = None
    build: str | None = None
    notice: str | None = None  # stands for what was said, so that it is said once
    note: str | None = None
