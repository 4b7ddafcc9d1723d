"""What an undo will do, and what it will leave. A dry run and the real thing use the same plan."""

from typing import Literal, TypedDict, get_args

from orgos.features.receipts.events import RunUndone
from orgos.features.receipts.store import Difference, Version
from orgos.files.events import Event

Part = Literal["file", "reopened", "withdrawn", "task", "decision"]


class Undone(TypedDict):
    what: str  # a path or an id
    how: str


class Kept(TypedDict):
    what: str
    why: str


class Plan:
    """Signals, tasks and decisions are planned before the files, since each has a say about some files."""

    def __init__(self, earlier: list[RunUndone]) -> None:
        # What the founder is shown.
        self.undone: list[Undone] = []
        self.kept: list[Kept] = []
        self.unconfirmed: list[str] = []  # files that are kept only because they may be another's
        self.presumed: list[str] = []  # files that are restored only because nothing shows another's hand

        # What is then done, and journalled.
        self.events: list[Event] = []
        self.files: list[Difference] = []  # each goes from its `after` back to its `before`
        self.names: dict[Part, list[str]] = {part: [] for part in get_args(Part)}
        self.spared: list[str] = []  # files that the founder has just said to keep

        # What the planning of one part tells that of a later one.
        self.kept_signals: dict[str, str] = {}  # why, for those that belong to a task that is kept
        self.settled_paths: set[str] = set()  # files that were planned with their task or decision
        self.certain_paths: set[str] = set()  # files whose change the journal shows to be the run's
        self.doubts: dict[str, str] = {}  # for files of whose change it explains only a part
        self.as_left: dict[str, Version] = {}  # files that orgos itself changed as the run ended
        self.returning_from: dict[str, str] = {}  # where a reopened signal's file is, by where it will be

        # What earlier undos of the same run did.
        self.spared_earlier = {path for undo in earlier for path in undo.spared}
        self._earlier: dict[Part, set[str]] = {
            "file": {name for undo in earlier for name in undo.files},
            "reopened": {name for undo in earlier for name in undo.reopened},
            "withdrawn": {name for undo in earlier for name in undo.withdrawn},
            "task": {name for undo in earlier for name in undo.tasks},
            "decision": {name for undo in earlier for name in undo.decisions},
        }

    def was_undone(self, part: Part, name: str) -> bool:
        """Whether an earlier undo took it back. Whatever has become of it since is then no longer the run's."""
        return name in self._earlier[part]

    def undo(self, part: Part, name: str, how: str) -> None:
        self.names[part].append(name)
        self.undone.append(Undone(what=name, how=how))

    def keep(self, what: str, why: str) -> None:
        self.kept.append(Kept(what=what, why=why))
