"""What a source offers, in orgos's terms but under the source's own names.

A `key` identifies a thing across imports, and is written into the company as `imported_from`.
A `source` says where the thing was found, for the account that the user reads.
"""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from orgos.adapters.importers.timings import Timing

ItemKind = Literal[
    "role", "skill", "task", "job", "document", "memory", "settings", "include", "file", "folder"
]
# The default workflow's states, which a company's own may call otherwise. "" is the first state.
TaskState = Literal["", "pending", "in_progress", "done", "cancelled"]
# A Markdown header, in the order in which it is written. Empty values are left out.
Header = dict[str, object]

_NAME_READ = 200  # characters of a name that are looked at
_IDENTIFIER_LENGTH = 60


class Item(NamedTuple):
    """One line of the account. What is `kept` is there already, and is left as it is."""

    kind: ItemKind
    source: str
    outcome: Literal["imported", "kept", "skipped"]
    id: str = ""
    path: str = ""
    reason: str = ""
    notes: tuple[str, ...] = ()


class File(NamedTuple):
    source: str
    name: str  # below the folder that it goes to
    text: str


class Role(NamedTuple):
    key: str
    source: str
    id: str
    body: str
    header: Header  # only the keys whose values need no renaming
    department: str = ""
    reports_to: str = ""
    skills: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()  # names of the bundle's documents, or of its own memory files
    memory: tuple[File, ...] = ()
    runner_kind: str = ""  # the CLI that it was written for, whose name for a model its `model` is
    notes: tuple[str, ...] = ()
    other_sources: tuple[str, ...] = ()  # the other files that it is made of, which share its outcome


class Skill(NamedTuple):
    key: str
    source: str
    id: str
    files: tuple[File, ...]  # SKILL.md comes first


class Task(NamedTuple):
    key: str
    source: str
    id: str
    body: str
    header: Header
    state: TaskState = ""
    assignee: str = ""
    depends_on: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Job(NamedTuple):
    key: str
    source: str
    id: str
    role: str
    timing: Timing
    do: str = ""
    prompt: str = ""
    timeout: str = ""
    runs_at_source: bool = False  # whether the source's own scheduler is seen to run it
    # What the user does to stop it at its source, and to start it there again.
    how_to_stop: str = ""
    how_to_start: str = ""
    notes: tuple[str, ...] = ()


class Bundle:
    """All that a reader found in one source."""

    def __init__(self, kind: str, origin: str) -> None:
        self.kind = kind  # the source's format
        self.origin = identifier(origin) or kind  # the source's name
        # These three are for a company that the import starts.
        self.title = ""
        self.about = ""
        self.goals: list[str] = []

        self.roles: list[Role] = []
        self.skills: list[Skill] = []
        self.tasks: list[Task] = []
        self.jobs: list[Job] = []
        self.documents: list[File] = []
        self.account: list[Item] = []  # of what is none of the above
        self.opened: set[Path] = set()  # the files that its reader has dealt with
        self.secrets: set[str] = set()  # values that the source's settings hold, to be kept out of every text

    def key(self, name: str) -> str:
        """The key of the thing that has this name in the source."""
        return f"{self.origin}:{name}"

    def skip(self, kind: ItemKind, source: str, reason: str) -> None:
        self.account.append(Item(kind=kind, source=source, outcome="skipped", reason=reason))

    def account_for_settings(self, source: str, note: str) -> None:
        self.account.append(Item(kind="settings", source=source, outcome="imported", notes=(note,)))


def identifier(name: str) -> str:
    """A name, in any script, as a file's stem that needs no quoting."""
    hyphenated = re.sub(r"[^\w]+", "-", name[:_NAME_READ].casefold()).strip("-_")
    return hyphenated[:_IDENTIFIER_LENGTH].rstrip("-")


def not_carried_over(keys: list[str]) -> list[str]:
    """The note on these keys of a source, if there are any."""
    return [f"not carried over: {', '.join(keys)}"] if keys else []
