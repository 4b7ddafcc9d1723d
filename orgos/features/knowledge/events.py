"""The events of notes, the kernel, memory and lessons."""

from collections.abc import Mapping

from orgos.files.events import ActorId, Event
from orgos.files.queries import Not, OneOf

# The test of a `RunEnded.outcome` that leaves out the runs in which no agent was started.
AGENT_RAN = Not(OneOf(("skipped", "blocked")))


class NoteAdded(Event, name="note.added"):
    path: str
    title: str
    supersedes: tuple[str, ...] | None = None


class NotePromoted(Event, name="note.promoted"):
    path: str  # in the library
    source: str  # where it was in the inbox
    title: str


class KernelSealed(Event, name="kernel.sealed"):
    texts: Mapping[str, str]  # by path: the approved text's digest, or "" for a file that was deleted
    decision: str | None = None  # the proposal that was approved


class KernelRestored(Event, name="kernel.restored"):
    """The founder refused an edit, and the sealed text was put back."""

    path: str
    kept: str | None = None  # where the refused text is now
    note: str | None = None


class MemoryAdded(Event, name="memory.added"):
    path: str
    text: str  # only its start


class LessonChanged(Event, name="lesson.changed"):
    lesson: str  # the id of this change
    role: ActorId
    path: str = ""
    added: str | None = None
    removed: str | None = None
    reverts: str | None = None  # the change that this one undoes
    run: str | None = None
    owed_on: str | None = None  # the machine that is to commit it, where the company is in git


class LessonCommitted(Event, name="lesson.committed"):
    lesson: str
    role: ActorId = ""
    commit: str | None = None  # absent if git ignores the file, or another commit took the change along
