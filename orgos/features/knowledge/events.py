"""The events of notes, the kernel, memory and lessons."""

from collections.abc import Mapping

from orgos.files.events import ActorId, Event
from orgos.files.queries import Not, OneOf

# The test of a `RunEnded.outcome` that leaves out the runs in which no agent was started.
NO_AGENT_RAN = ("skipped", "blocked")
AGENT_RAN = Not(OneOf(NO_AGENT_RAN))


class NoteAdded(Event, name="note.added"):
    """A note is added to the knowledge base."""

    path: str
    title: str
    supersedes: tuple[str, ...] | None = None


class NotePromoted(Event, name="note.promoted"):
    """A note moves to the library."""

    path: str  # in the library
    source: str  # where it was in the inbox
    title: str


class KernelSealed(Event, name="kernel.sealed"):
    """The founder approved texts of the kernel."""

    texts: Mapping[str, str]  # by path: the approved text's digest, or "" for a file that was deleted
    decision: str | None = None  # the proposal that was approved


class KernelRestored(Event, name="kernel.restored"):
    """The founder refused an edit, and the sealed text was put back."""

    path: str
    kept: str | None = None  # where the refused text is now
    note: str | None = None


class MemoryAdded(Event, name="memory.added"):
    """A role added a line to its daily note or its MEMORY.md."""

    path: str
    text: str  # only its start


class LessonChanged(Event, name="lesson.changed"):
    """A role's lesson is added, replaced, removed or reverted."""

    lesson: str  # the id of this change
    role: ActorId
    path: str = ""
    added: str | None = None
    removed: str | None = None
    reverts: str | None = None  # the change that this one undoes
    run: str | None = None
    owed_on: str | None = None  # the machine that is to commit it, where the company is in git


class LessonCommitted(Event, name="lesson.committed"):
    """A change of lessons is committed to git."""

    lesson: str
    role: ActorId = ""
    commit: str | None = None  # absent if git ignores the file, or another commit took the change along
