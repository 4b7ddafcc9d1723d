"""Every task at one instant: its file, joined with the journal. A reader sees what the next writer will record."""

import os
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from orgos.core.state.priorities import RANK
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import expiry, task_files
from orgos.features.tasks.history import (
    ATTEMPTS,
    ROUTED,
    Attempts,
    Lease,
    Routed,
    fold_attempts,
)
from orgos.features.tasks.task_files import FOLDER, Header
from orgos.features.tasks.workflow import ASSIGNEE, Workflow
from orgos.files.errors import OrgosError, Problem, nearest, unknown
from orgos.files.journal import Line

_UNMET, _UNTRIED = Routed(n=2**62), Attempts()


class Task(NamedTuple):
    id: str
    path: str
    status: str
    header: Header
    routed: Routed = _UNMET
    attempts: Attempts = _UNTRIED

    @property
    def title(self) -> str:
        return self.header.title or self.id

    @property
    def lease(self) -> Lease | None:
        return self.attempts.lease


class Board:
    """Get it with `of(snap)`. While the workflow cannot be read that raises, and no task moves."""

    def __init__(self, snap: Snapshot) -> None:
        self._snap, self.workflow = snap, snap.memo(Workflow)
        self.files = snap.docs.folder(FOLDER, Header, task_files.read, deep=False, skip="archive")
        self.routed = snap.ledger.live(ROUTED)
        self.tasks: dict[str, Task] = {}
        self.unreadable: dict[str, Problem] = {}  # by id
        self.refused: dict[str, str] = {}  # why a pass that was typed by hand does not count, by id
        self.unwritten: list[str] = []  # tasks whose last change is journalled, and not yet in the file
        self.lapsed: list[tuple[Task, dict[str, Any]]] = []  # with the fields of the event that is owed
        self._assignees: dict[str, str] = {"": ""}
        for path, file in self.files.items():
            key = path[len(FOLDER) + 1 : path.rfind(".")]
            if file.record:
                self._add(key, path, file.record, file.digest)
            elif file.error:
                self.unreadable[key] = file.error
        for key, attempts in snap.ledger.live(ATTEMPTS).items():
            if key in self.tasks:
                self._attach(self.tasks[key]._replace(attempts=attempts))

    def find(self, name: str) -> Task:
        name = name.removeprefix(f"{FOLDER}/").removesuffix(".md")
        found = self.matching(name)
        if len(found) > 1:
            raise OrgosError(f"'{name}' starts several tasks: {', '.join(found[:8])}. Write more of the id.")
        if found and found[0] in self.unreadable:
            raise OrgosError.from_problem(self.unreadable[found[0]])
        if not found:
            near = nearest(name, self.tasks)
            raise OrgosError(
                f"no task '{name[:80]}'.{f' Did you mean {near!r}?' if near else ''} See: orgos task list"
            )
        return self.tasks[found[0]]

    def matching(self, name: str) -> list[str]:
        """The id that is `name`, in any case, or else the first of those that start with it."""
        if name in self.tasks or name in self.unreadable:
            return [name]
        plain = name.casefold()
        at = bisect_left(self._folded, (plain, ""))
        found = [pair for pair in self._folded[at : at + 9] if plain and pair[0].startswith(plain)]
        return [key for folded, key in found if folded == plain or found[0][0] != plain]

    def dependencies(self, task: Task) -> list[str]:
        """The ids that a task depends on. One that names no task stays as it was written."""
        return [name if name in self.tasks else self._dependency(name) for name in task.header.depends_on]

    def blockers(self, task: Task) -> list[str]:
        if self._closed.issuperset(task.header.depends_on):
            return []
        return [key for key in self.dependencies(task) if key not in self._closed]

    def assignee(self, task: Task) -> str:
        """The id of its role or department, or what is written where that names none."""
        written = task.header.assignee
        if written not in self._assignees:
            self._assignees[written] = self._snap.team.find(written) or written.casefold()
        return self._assignees[written]

    def is_for(self, task: Task, role: str) -> bool:
        return role in self._snap.team.members(self.assignee(task))

    def is_handed_over(self, task: Task) -> bool:
        """Whether its state tells the assignee, and that is no longer the one who was told."""
        return task.status in self._telling and self.assignee(task) != task.routed.assignee

    def skips_qa(self, task: Task) -> bool:
        """Whether it has a pull request and was typed done without QA's pass, and is not yet routed."""
        flow, before = self.workflow, task.routed.status
        unpassed = flow.state_for("qa_pass") and before not in ("", task.status, flow.state_for("qa_pass"))
        return bool(task.header.pr and unpassed and task.status == flow.state_for("done"))

    def is_free(self, task: Task) -> bool:
        """Whether neither a holder, its past attempts nor another task stands in the way of a claim."""
        tried = task.attempts
        return not (tried.leases or tried.dead or tried.not_before > self._snap.now or self.blockers(task))

    def ready(self, role: str | None = None) -> list[Task]:
        """Unblocked work by priority and then age: all of it, or a role's own and what is nobody's."""
        states, working = self.workflow.states, self.workflow.state_for("in_progress")
        wanted = (
            task
            for task in self.tasks.values()
            if states[task.status].ready
            or (task.status == working and (task.attempts.failures or not task.header.assignee))
        )
        # Most of what is blocked names an open task outright, which spares a large board the slower test.
        unfinished = self.tasks.keys() - self._closed
        likely = (task for task in wanted if unfinished.isdisjoint(task.header.depends_on))
        mine = (task for task in likely if not role or not task.header.assignee or self.is_for(task, role))
        return by_urgency(filter(self.is_free, mine))

    def listing(self, role: str | None = None, status: str = "") -> list[Task]:
        """Open tasks by priority, and then the closed ones."""
        found = (task for task in self.tasks.values() if not role or self.is_for(task, role))
        status = status and self.workflow.state(status)
        chosen = by_urgency(task for task in found if status in ("", task.status))
        return sorted(chosen, key=lambda task: task.status in self.workflow.closed)

    def column(self, task: Task) -> str:
        return self.workflow.states[task.status].column or task.status

    def columns(self) -> dict[str, list[Task]]:
        """Each column's tasks, newest change first."""
        columns: dict[str, list[Task]] = {s.column or name: [] for name, s in self.workflow.states.items()}
        for task in sorted(self.tasks.values(), key=lambda task: (-self.status_since(task), task.id)):
            columns[self.column(task)].append(task)
        return columns

    def status_since(self, task: Task) -> float:
        """When it came to its status."""
        if task.status == task.routed.status:
            return task.routed.at
        return min(self.files[task.path].mtime, self._snap.now)

    def problem(self, path: str, key: str, message: str, *, warning: bool = False) -> Problem:
        line = task_files.line_of(self._snap.docs.text(path), key)
        return Problem(path, line, "warning" if warning else "error", f"{key}: {message}")

    @cached_property
    def missing(self) -> set[str]:
        """The ids that the journal knows, and no file has."""
        return self.routed.keys() - self.tasks.keys() - self.unreadable.keys()

    @cached_property
    def _telling(self) -> set[str]:
        return {name for name, s in self.workflow.states.items() if ASSIGNEE in map(str.casefold, s.tell)}

    @cached_property
    def _folded(self) -> list[tuple[str, str]]:
        return sorted((key.casefold(), key) for key in (*self.tasks, *self.unreadable))

    def _dependency(self, name: str) -> str:
        found = [] if name in self.routed else self.matching(name)
        whole = [key for key in found if not key[len(name) : len(name) + 1].isalnum()]  # t1 is never t10
        return whole[0] if len(whole) == 1 else name

    @cached_property
    def _closed(self) -> set[str]:
        """A finished task stays finished once its file has been cleared away."""
        closed = self.workflow.closed
        here = {key for key, task in self.tasks.items() if task.status in closed}
        return here | {key for key in self.missing if self.routed[key].status in closed}

    def _add(self, key: str, path: str, written: Header, digest: str) -> None:
        routed = self.routed.get(key, _UNMET)
        if (
            routed.edit
            and routed.edit["file"].startswith(digest)
            and routed.edit["file"] == version(self._snap, path, digest)
        ):
            written = with_keys(written, routed.edit["keys"])
            self.unwritten.append(key)
        status = self.workflow.names.get(written.status)
        if status is None:
            self.unreadable[key] = self.problem(
                path, "status", unknown("status", written.status, self.workflow.states)
            )
            return
        if routed.stale and routed.stale.get("status") == status and routed.status in self.workflow.states:
            status = routed.status  # a merge has left the other machine's word in the file
        if key in self.tasks:
            first, second = sorted((self.tasks.pop(key).path, path))
            self.unreadable[key] = Problem(
                second, None, "error", f"has the same id as {first}. Rename one of the two."
            )
            return
        if (
            status != routed.status
            and routed.status in self.workflow.states
            and status == self.workflow.state_for("qa_pass")
        ):
            from orgos.features.tasks import qa

            if why := qa.against_pass(self._snap, written.report):
                self.refused[key], status = why, routed.status
        self.tasks[key] = Task(key, path, status, written, routed)

    def _attach(self, task: Task) -> None:
        """Give a task its attempts, as they are once a lease that has run out is journalled."""
        snap, lease = self._snap, task.lease
        if (
            lease
            and task.status == task.routed.status
            and (end := expiry.until(snap, task.id, lease)) < snap.now
        ):
            note = f"the lease of {lease.holder} ran out"
            fields = expiry.ending(self.workflow.rules, task.attempts, lease, "dead", end, note)
            self.lapsed.append((task, fields))
            attempts = fold_attempts(task.attempts, Line(0, "", end, "task.released", fields), task.id)
            written = with_keys(task.header, self.restored(task))
            task = Task(
                task.id, task.path, self.workflow.names[written.status], written, task.routed, attempts
            )
        self.tasks[task.id] = task

    def restored(self, task: Task) -> dict[str, str]:
        """The keys that its claim changed, as they were, unless a person has changed them since."""
        assert task.lease
        back = task.lease.back
        intact = {
            "status": back.get("status") in self.workflow.states,
            "assignee": self.assignee(task) == task.lease.holder,
        }
        return {key: str(value) for key, value in back.items() if intact.get(key)}


def load_board(snap: Snapshot) -> Board:
    return snap.memo(Board)


def usable_board(snap: Snapshot) -> Board | None:
    """The board, or None while it is suspended. `check` and the brief say why."""
    try:
        return load_board(snap)
    except OrgosError:
        return None


def by_urgency(tasks: Iterable[Task]) -> list[Task]:
    return sorted(tasks, key=lambda task: (RANK[task.header.priority], task.routed.n, task.id))


def version(snap: Snapshot, path: str, digest: str) -> str:
    """Tells a file that was never touched from one that a person has changed back."""
    return f"{digest} {os.stat(snap.root / path).st_ctime_ns}"


def with_keys(written: Header, keys: dict[str, Any]) -> Header:
    known: dict[str, Any] = {
        key: tuple(value) if key == "depends_on" else str(value) or Header._field_defaults[key]
        for key, value in keys.items()
        if key in Header._fields
    }
    return written._replace(**known)
