"""What the company holds already, and free names for what is to join it."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from orgos.adapters.importers import linked, schedules_file
from orgos.adapters.importers.bundle import TaskState, identifier
from orgos.core.schedule import jobs
from orgos.core.state import roles
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge.folders import MEMORY
from orgos.features.tasks import task_files, workflow
from orgos.files import folders, text
from orgos.files.errors import OrgosError

SKILLS_FOLDER = "skills"
SKILL_KEY_FILE = ".imported-from"  # a skill's own files are copied unchanged, so its key lies beside them
_RESERVED_NAMES = (roles.FOUNDER, roles.EVERYONE, "readme")


class Names:
    """The names in use for one kind of thing."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {name.casefold() for name in taken}
        self.by_key: dict[str, str] = {}  # the name of each imported thing, by its key

    def assign(self, key: str, wanted: str, *prefixes: str) -> str:
        """The name that this key has already, else the first that is free: as wanted, prefixed, or numbered."""
        if key not in self.by_key:
            prefixed = [f"{prefix}-{wanted}" for prefix in prefixes if prefix]
            numbered = (f"{wanted}-{number}" for number in count(start=2))
            choices = chain([wanted], prefixed, numbered)
            self.by_key[key] = next(name for name in choices if name.casefold() not in self.taken)
            self.taken.add(self.by_key[key].casefold())
        return self.by_key[key]


class RunnerChoice(NamedTuple):
    name: str  # "" for the company's default
    knows_model: bool  # whether the role's model means anything to it


class _TaskKeys(NamedTuple):
    imported_from: str = ""


class Existing:
    """With no snapshot, it describes a folder that is not a company yet."""

    def __init__(self, root: Path, snap: Snapshot | None) -> None:
        self.root = root
        self.team = snap.team if snap else roles.Team({})
        self.role_paths = {role.id: role.path for role in self.team.roles.values()}
        self.task_paths: dict[str, str] = {}
        self.linked_roles: set[str] = set()

        addresses = self._addresses()
        # A former role's memory must not pass to a newcomer of its name.
        self.roles = Names([*addresses, *self._names_in(MEMORY)])
        self.departments = Names(addresses)
        self.skills = Names(self._names_in(SKILLS_FOLDER))
        self.jobs = Names(jobs.DEFAULTS)
        self.tasks = Names(["readme", *folders.stems(root, task_files.FOLDER, ".md", deep=True)])

        self._runner_kinds: dict[str, str] = {}
        self._status_by_state: dict[str, str] = {"": "new"} | {state: state for state in workflow.DEFAULT}
        self._recall_skills()
        if snap:
            self._read_settings(snap)
            self._recall_imports(snap)

    def choose_runner(self, kind: str) -> RunnerChoice:
        """The runner for a role that was made for this kind of CLI."""
        kinds = self._runner_kinds
        default_kind = kinds.get("default")
        if len(kinds) == 1:  # a company's only runner is its default, whatever it is called
            (default_kind,) = kinds.values()
        if not kind or not kinds or default_kind == kind:
            return RunnerChoice("", knows_model=True)
        for name, its_kind in kinds.items():
            if its_kind == kind:
                return RunnerChoice(name, knows_model=True)
        return RunnerChoice("", knows_model=default_kind in (None, "command"))

    def task_status(self, state: TaskState) -> str:
        """What this company's workflow calls a state, or the nearest one where it has none such."""
        nearest = "done" if state == "cancelled" else ""
        return self._status_by_state.get(state) or self._status_by_state[nearest]

    def _addresses(self) -> list[str]:
        """Every name to which a signal can be sent."""
        people = (
            name for role in self.team.roles.values() for name in (role.id, role.name, *role.header.aliases)
        )
        return [*_RESERVED_NAMES, *map(identifier, (*people, *self.team.departments))]

    def _names_in(self, folder: str) -> list[str]:
        return [entry.name for _, entry in folders.listing(self.root, folder, deep=False)]

    def _read_settings(self, snap: Snapshot) -> None:
        self._runner_kinds = {name: runner.kind for name, runner in snap.settings.runners.items() if runner}
        company_workflow = snap.memo(workflow.Workflow)
        self._status_by_state = {state: company_workflow.state_for(state) for state in workflow.DEFAULT}
        self._status_by_state[""] = company_workflow.first

    def _recall_skills(self) -> None:
        for name in self._names_in(SKILLS_FOLDER):
            with suppress(OrgosError):  # one that was written here has no key
                key = text.read(self.root, f"{SKILLS_FOLDER}/{name}/{SKILL_KEY_FILE}").strip()
                self.skills.by_key[key] = name

    def _recall_imports(self, snap: Snapshot) -> None:
        for name, file in snap.role_keys(linked.RoleKeys).items():
            if file.record:
                self.roles.by_key[file.record.imported_from] = name
                if file.record.linked:
                    self.linked_roles.add(name)
        for path, task in snap.docs.folder(task_files.FOLDER, _TaskKeys).items():
            if task.record:
                self.tasks.by_key[task.record.imported_from] = Path(path).stem
                self.task_paths[Path(path).stem] = path
        self.jobs = Names(jobs.written(snap) or ())
        self.jobs.by_key = schedules_file.imported_jobs(snap)
