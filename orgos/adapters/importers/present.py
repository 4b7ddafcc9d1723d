"""What the company holds already, and free names for what is to join it."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from orgos.adapters.importers import linked, timetable
from orgos.adapters.importers.bundle import identifier
from orgos.core.schedule import jobs
from orgos.core.state import roles, settings
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge.folders import MEMORY
from orgos.features.tasks import task_files, workflow
from orgos.files import text
from orgos.files.errors import OrgosError

SKILLS = "skills"
SKILL_MARK = ".imported-from"


class Names:
    """The names in use for one kind of thing, and by key those that an import gave."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {name.casefold() for name in taken}
        self.given: dict[str, str] = {}

    def give(self, key: str, wanted: str, *prefixes: str) -> str:
        if key not in self.given:
            longer = [f"{prefix}-{wanted}" for prefix in prefixes if prefix]
            choices = chain([wanted], longer, (f"{wanted}-{n}" for n in count(2)))
            self.given[key] = next(name for name in choices if name.casefold() not in self.taken)
            self.taken.add(self.given[key].casefold())
        return self.given[key]


class _Marked(NamedTuple):
    imported_from: str = ""


class Present:
    """With no snapshot, a folder that is not a company yet."""

    def __init__(self, root: Path, snap: Snapshot | None) -> None:
        self.root = root
        self.team = snap.team if snap else roles.Team({})
        self.runners: dict[str, settings.Runner | None] = snap.settings.runners if snap else {}
        people = [name for r in self.team.roles.values() for name in (r.id, r.name, *r.header.aliases)]
        reserved = (roles.FOUNDER, roles.EVERYONE, "readme")
        used = [*reserved, *map(identifier, (*people, *self.team.departments))]
        self.roles, self.departments = Names([*used, *self._entries(MEMORY)]), Names(used)
        self.skills, self.jobs = Names(self._entries(SKILLS)), Names(jobs.DEFAULTS)
        self.tasks = Names(["readme", *(file.stem for file in (root / task_files.FOLDER).rglob("*.md"))])
        self.paths = {f"role {role.id}": role.path for role in self.team.roles.values()}
        self.linked: set[str] = set()
        self.states: dict[str, str] = {"": "new"} | {name: name for name in workflow.DEFAULT}
        for name in self._entries(SKILLS):
            with suppress(OrgosError):
                self.skills.given[text.read(root, f"{SKILLS}/{name}/{SKILL_MARK}").strip()] = name
        if snap:
            self._recall(snap)

    def runner(self, cli: str) -> tuple[str, bool]:
        """The runner to name for a role made for that CLI, and whether its model means anything there."""
        kinds = {name: runner.kind for name, runner in self.runners.items() if runner}
        usual = next(iter(kinds.values())) if len(kinds) == 1 else kinds.get("default")
        if not cli or not kinds or usual == cli:
            return "", True
        same = next((name for name, kind in kinds.items() if kind == cli), "")
        return same, bool(same) or usual in (None, "command")

    def _entries(self, folder: str) -> list[str]:
        return [entry.name for entry in (self.root / folder).glob("*")]

    def _recall(self, snap: Snapshot) -> None:
        for name, file in snap.role_keys(linked.Keys).items():
            if file.record:
                self.roles.given[file.record.imported_from] = name
                self.linked |= {name} if file.record.linked else set()
        for path, task in snap.docs.folder(task_files.FOLDER, _Marked).items():
            if task.record:
                self.tasks.given[task.record.imported_from] = Path(path).stem
                self.paths[f"task {Path(path).stem}"] = path
        self.jobs = Names(jobs.written(snap) or ())
        self.jobs.given = timetable.imported(snap)
        flow = snap.memo(workflow.Workflow)
        self.states = {part: flow.state_for(part) for part in workflow.DEFAULT} | {"": flow.first}
