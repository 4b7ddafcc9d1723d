"""What a source offers, in orgos's terms but under the source's own names.

A `key` identifies a thing across imports. It is written into the company as `imported_from`.
"""

import re
from pathlib import Path
from typing import Any, Literal, NamedTuple


class Item(NamedTuple):
    """One line of the account. `kept` is there already, and is left as it is."""

    kind: str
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
    fields: dict[str, Any]  # header keys that need no renaming
    department: str = ""
    boss: str = ""
    skills: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()  # names of the bundle's documents, or of its own memory files
    memory: tuple[File, ...] = ()
    cli: str = ""  # the kind of runner that its model is named for
    notes: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()  # the other files that it is made of, which share its outcome


class Skill(NamedTuple):
    key: str
    source: str
    id: str
    files: tuple[File, ...]


class Task(NamedTuple):
    key: str
    source: str
    id: str
    body: str
    fields: dict[str, Any]
    part: str = ""  # of the workflow; "" is its first state
    assignee: str = ""
    depends_on: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Job(NamedTuple):
    key: str
    source: str
    id: str
    role: str
    fields: dict[str, Any]
    running: bool = False  # whether the source's own scheduler is seen to run it
    stop: str = ""  # how to switch it off there
    start: str = ""
    notes: tuple[str, ...] = ()


class Bundle:
    def __init__(self, kind: str, origin: str) -> None:
        self.kind, self.origin = kind, identifier(origin) or kind
        self.title, self.about = "", ""  # for a company that the import starts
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
        return f"{self.origin}:{name}"

    def skip(self, kind: str, source: str, reason: str) -> None:
        self.account.append(Item(kind, source, "skipped", reason=reason))


def identifier(name: str) -> str:
    """A name, in any script, as a file's stem that needs no quoting."""
    return re.sub(r"[^\w]+", "-", name[:200].casefold()).strip("-_")[:60].rstrip("-")


def text_of(value: Any) -> str:
    """Other programs' files may hold anything under a key. What is not one value is no text."""
    return str(value).strip() if isinstance(value, str | int | float) else ""


def map_of(value: Any, *path: str) -> dict[str, Any]:
    for key in path:
        value = map_of(value).get(key)
    return value if isinstance(value, dict) else {}


def list_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def names_of(value: Any) -> tuple[str, ...]:
    """A list of names, or `a, b`."""
    items = value.split(",") if isinstance(value, str) else list_of(value)
    return tuple(dict.fromkeys(filter(None, map(text_of, items))))
