"""Every task at one instant: its file, joined with the journal. A reader sees what the next writer will record."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from orgos.core.state.priorities import RANK
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import expiry, task_files
from orgos.features.tasks.events import HeaderKeys, TaskReleased
from orgos.features.tasks.history import ATTEMPTS, ROUTED, Attempts, Lease, Routed
from orgos.features.tasks.task_files import FOLDER, Header
from orgos.features.tasks.workflow import ASSIGNEE, IN_REVIEW, Workflow
from orgos.files.errors import OrgosError, Problem, nearest, unknown

_NEVER_ROUTED = Routed(first_event=2**62)  # which sorts after every task that the journal knows
_NO_ATTEMPTS = Attempts()
_MATCHES_NAMED = 8


class Task(NamedTuple):
    """A task's file joined with what the journal knows of it. Tasks sort by id."""

    id: str
    path: str
    status: str  # the one that counts: the header may use another word for it, or have a pass that is refused
    header: Header
    routed: Routed = _NEVER_ROUTED
    attempts: Attempts = _NO_ATTEMPTS

    @property
    def title(self) -> str:
        return self.header.title or self.id

    @property
    def lease(self) -> Lease | None:
        return self.attempts.lease

    @property
    def local_branch(self) -> str:
        """The branch that orgos follows. With a pull request there is none, since GitHub's word counts."""
        branch = self.header.branch
        return branch if branch and not self.header.pr and task_files.is_branch_name(branch) else ""

    @property
    def code(self) -> str:
        """Its pull request or else its branch, in words."""
        return f"pull request {self.header.pr}" if self.header.pr else f"branch {self.header.branch}"


class Board:
    """All the tasks. Get it with `load_board`, and again after recording anything, since it does not update."""

    def __init__(self, snap: Snapshot) -> None:
        self._snap = snap
        self.workflow = snap.memo(Workflow)
        self.files = snap.docs.folder_once(FOLDER, Header, task_files.read, skip="archive")
        # These are all by the task's id.
        self.routed = snap.ledger.live(ROUTED)
        self.tasks: dict[str, Task] = {}
        self.unreadable: dict[str, Problem] = {}
        self.refused_passes: dict[str, str] = {}  # why a pass that was typed by hand does not count
        self.unwritten: dict[str, HeaderKeys] = {}  # edits that are journalled, and not yet in the file
        # Each task whose lease has run out, as it was while held, and the event that is owed for it.
        self.lapsed: list[tuple[Task, TaskReleased]] = []
        self._assignee_ids: dict[str, str] = {"": ""}

        # The id is cut from the path by hand, since making a Path for each of thousands of tasks is slow.
        id_start = len(FOLDER) + 1
        for path, file in self.files.items():
            task_id = path[id_start : path.rfind(".")]
            if file.record:
                self._add(task_id, path, file.record, file.digest)
            elif file.error:
                self.unreadable[task_id] = file.error
        for task_id, attempts in snap.ledger.live(ATTEMPTS).items():
            if task_id in self.tasks:
                bounded = expiry.with_bounded_times(self.workflow.rules, attempts)
                self.tasks[task_id] = self._unless_lapsed(self.tasks[task_id]._replace(attempts=bounded))

    def find(self, name: str) -> Task:
        """The task that an id, a unique prefix or a path names."""
        name = name.removeprefix(f"{FOLDER}/").removesuffix(".md")
        matches = self._matching_ids(name)
        if len(matches) > 1:
            several = ", ".join(matches[:_MATCHES_NAMED])
            raise OrgosError(f"'{name}' starts several tasks: {several}. Write more of the id.")
        if not matches:
            near = nearest(name, self.tasks)
            hint = f" Did you mean {near!r}?" if near else ""
            raise OrgosError(f"no task '{name[:80]}'.{hint} See: orgos task list")
        if matches[0] in self.unreadable:
            raise OrgosError.from_problem(self.unreadable[matches[0]])
        return self.tasks[matches[0]]

    def dependencies(self, task: Task) -> list[str]:
        """The ids that a task depends on. One that names no task stays as it was written."""
        return [name if name in self.tasks else self._dependency_id(name) for name in task.header.depends_on]

    def blockers(self, task: Task) -> list[str]:
        """Those of its dependencies that are not closed."""
        # One test of sets answers for most tasks, with no prefix to look up.
        if self._closed_ids.issuperset(task.header.depends_on):
            return []
        return [task_id for task_id in self.dependencies(task) if not self._is_closed(task_id)]

    def assignee(self, task: Task) -> str:
        """The id of its role or department, or what is written where that names none."""
        written = task.header.assignee
        if written not in self._assignee_ids:
            self._assignee_ids[written] = self._snap.team.find(written) or written.casefold()
        return self._assignee_ids[written]

    def is_for(self, task: Task, role: str) -> bool:
        return role in self._snap.team.members(self.assignee(task))

    def is_handed_over(self, task: Task) -> bool:
        """Whether its state tells the assignee, and that is no longer the one who was told."""
        return task.status in self._states_telling_assignee and self.assignee(task) != task.routed.assignee

    def needs_review(self, task: Task) -> bool:
        """Whether it has code that must pass QA: a pull request, or a branch in a company that checks those."""
        return bool(task.header.pr or (self.workflow.rules.ci and task.local_branch))

    def branches_in_review(self) -> list[Task]:
        with_branch = (task for task in self.tasks.values() if task.header.branch and task.local_branch)
        return [task for task in with_branch if self.workflow.acts_as(task.status) in IN_REVIEW]

    def skips_qa(self, task: Task) -> bool:
        """Whether it needs review and was typed done without QA's pass, and is not yet routed."""
        if task.status == task.routed.status or not self.needs_review(task):
            return False
        if task.status != self.workflow.state_for("done"):
            return False
        passed = self.workflow.state_for("qa_pass")
        # A task that is first met as done, as an imported one may be, has skipped nothing.
        return bool(passed) and task.routed.status not in ("", task.status, passed)

    def is_free(self, task: Task) -> bool:
        """Whether neither a holder, its past attempts nor another task stands in the way of a claim."""
        attempts = task.attempts
        if attempts.leases or attempts.dead or attempts.not_before > self._snap.now:
            return False
        return not self.blockers(task)

    def open_tasks(self) -> list[Task]:
        closed = self.workflow.closed
        return [task for task in self.tasks.values() if task.status not in closed]

    def ready(self, role: str | None = None) -> list[Task]:
        """Unblocked work by priority and then age: all of it, or a role's own and what is nobody's."""
        states = self.workflow.states
        in_progress = self.workflow.state_for("in_progress")
        claimable = (
            task
            for task in self.tasks.values()
            if states[task.status].ready
            # Work in progress is on offer again once an attempt was lost, or if it is nobody's.
            or (task.status == in_progress and (task.attempts.failures or not task.header.assignee))
        )
        # Most of what is blocked names an open task outright, which spares a large board the slower test.
        open_ids = self.tasks.keys() - self._closed_ids
        likely = [task for task in claimable if open_ids.isdisjoint(task.header.depends_on)]
        if role:
            likely = [task for task in likely if not task.header.assignee or self.is_for(task, role)]
        return by_urgency(filter(self.is_free, likely))

    def listing(self, role: str | None = None, status: str = "") -> list[Task]:
        """Open tasks by priority, and then the closed ones."""
        tasks = [task for task in self.tasks.values() if not role or self.is_for(task, role)]
        if status:
            state = self.workflow.find_state(status)
            tasks = [task for task in tasks if task.status == state]
        # The sort is stable, so each half stays in order of urgency.
        return sorted(by_urgency(tasks), key=lambda task: task.status in self.workflow.closed)

    def column(self, task: Task) -> str:
        return self.workflow.states[task.status].column or task.status

    def columns(self) -> dict[str, list[Task]]:
        """Each column's tasks, newest change first."""
        states = self.workflow.states
        columns: dict[str, list[Task]] = {state.column or name: [] for name, state in states.items()}
        for task in sorted(self.tasks.values(), key=lambda task: (-self.status_since(task), task.id)):
            columns[self.column(task)].append(task)
        return columns

    def status_since(self, task: Task) -> float:
        """When it came to its status: by the journal, or by its file if a person has only just typed it."""
        if task.status == task.routed.status:
            return task.routed.at
        # A file's time may lie ahead of the company's clock.
        return min(self.files[task.path].mtime, self._snap.now)

    def keys_to_restore(self, task: Task) -> HeaderKeys:
        """The keys that its claim changed, as they were, unless a person has changed them since."""
        assert task.lease
        before = task.lease.keys_before
        can_restore = {
            # The workflow may have lost that state while the task was held.
            "status": before.get("status") in self.workflow.states,
            "assignee": self.assignee(task) == task.lease.holder,
        }
        return {key: value for key, value in before.items() if can_restore.get(key)}

    def problem(
        self, path: str, key: str, message: str, severity: Literal["error", "warning"] = "error"
    ) -> Problem:
        """A problem at the line of one key in a task's file."""
        from orgos.features.tasks import header_edits

        line = header_edits.line_of(self._snap.docs.text(path), key)
        return Problem(path, line, severity, f"{key}: {message}")

    @cached_property
    def missing_ids(self) -> set[str]:
        """The ids that the journal knows, and no file has."""
        return self.routed.keys() - self.tasks.keys() - self.unreadable.keys()

    @cached_property
    def _closed_ids(self) -> set[str]:
        """Of the tasks that have a file. The archive grows for ever, and is asked only by id."""
        closed = self.workflow.closed
        return {task_id for task_id, task in self.tasks.items() if task.status in closed}

    def _is_closed(self, task_id: str) -> bool:
        """Also true of a closed task whose file was deleted or archived, so that it blocks nothing."""
        if task_id in self.tasks or task_id in self.unreadable:
            return task_id in self._closed_ids
        return task_id in self.routed and self.routed[task_id].status in self.workflow.closed

    @cached_property
    def _states_telling_assignee(self) -> set[str]:
        states = self.workflow.states
        return {name for name, state in states.items() if ASSIGNEE in map(str.casefold, state.tell)}

    @cached_property
    def _sorted_ids(self) -> list[tuple[str, str]]:
        """Each id in lower case and as it is, for finding a prefix by bisection."""
        return sorted((task_id.casefold(), task_id) for task_id in (*self.tasks, *self.unreadable))

    def _matching_ids(self, name: str) -> list[str]:
        """The id that is `name`, in any case, or else the first few of those that start with it."""
        if name in self.tasks or name in self.unreadable:
            return [name]
        if not name:
            return []
        prefix = name.casefold()
        first = bisect_left(self._sorted_ids, (prefix, ""))
        # Ids with one prefix lie side by side, so a few are enough to tell one match from several.
        nearby = self._sorted_ids[first : first + _MATCHES_NAMED + 1]
        whole = [task_id for folded, task_id in nearby if folded == prefix]
        return whole or [task_id for folded, task_id in nearby if folded.startswith(prefix)]

    def _dependency_id(self, name: str) -> str:
        if name in self.routed:
            return name  # its file is gone, and it is no prefix of another
        # A prefix must end where a word of the id ends: t1 is never t10.
        end = len(name)
        matches = [task_id for task_id in self._matching_ids(name) if not task_id[end : end + 1].isalnum()]
        return matches[0] if len(matches) == 1 else name

    def _add(self, task_id: str, path: str, written: Header, digest: str) -> None:
        """Join one file with the journal. This runs for every task in every command, so keep it tight."""
        routed = self.routed.get(task_id, _NEVER_ROUTED)
        # If the file is still the version that the last edit was for, a crash came before the writing.
        if routed.edit:
            version, keys = routed.edit
            # The digest is at hand, and nearly always spares asking for the whole version.
            if version.startswith(digest) and version == file_version(self._snap, path, digest):
                written = written.with_keys(keys)
                self.unwritten[task_id] = keys
        status = self.workflow.state_by_word.get(written.status)
        if status is None:
            message = unknown("status", written.status, self.workflow.states)
            self.unreadable[task_id] = self.problem(path, "status", message)
            return
        if task_id in self.tasks:  # two files that differ only in their ending
            first, second = sorted((self.tasks.pop(task_id).path, path))
            message = f"has the same id as {first}. Rename one of the two."
            self.unreadable[task_id] = Problem(second, None, "error", message)
            return
        if status != routed.status and not self._accepts_new_status(task_id, status, written, routed):
            status = routed.status
        self.tasks[task_id] = Task(task_id, path, status, written, routed)  # by position, which is quicker

    def _accepts_new_status(self, task_id: str, status: str, written: Header, routed: Routed) -> bool:
        """Whether the file's status stands against the journal's. A refused pass is noted with its reason."""
        if routed.status not in self.workflow.states:
            return True  # the task is new, or the workflow has lost its state: there is none to fall back on
        if routed.stale_keys and routed.stale_keys.get("status") == status:
            return False  # nobody typed it: a merge has left the other machine's word in the file
        if status == self.workflow.state_for("qa_pass"):
            from orgos.features.tasks import qa

            if reason := qa.reason_against_pass(self._snap, written.report):
                self.refused_passes[task_id] = reason
                return False
        return True

    def _unless_lapsed(self, task: Task) -> Task:
        """The task, or if its lease has run out, the task as it will be once that is journalled."""
        # A status that a person has typed ends the lease as any move does, at no cost.
        if not task.lease or task.status != task.routed.status:
            return task
        end = expiry.end_of(self._snap, task.lease)
        if end >= self._snap.now:
            return task
        note = f"the lease of {task.lease.holder} ran out"
        # The delay before a retry counts from the lease's end, however late that is noticed.
        release = expiry.release_event(self.workflow.rules, task.attempts, how="dead", at=end, note=note)
        release = release.replace(ran_out=end)
        self.lapsed.append((task, release))
        written = task.header.with_keys(self.keys_to_restore(task))
        return task._replace(
            status=self.workflow.state_by_word[written.status],
            header=written,
            attempts=task.attempts.after_release(release, end),
        )


def load_board(snap: Snapshot) -> Board:
    """The board as it stands. Raises while the workflow cannot be read, so that no task moves."""
    return snap.memo(Board)


def usable_board(snap: Snapshot) -> Board | None:
    """The board, or None while the workflow cannot be read. `check` and the brief say why."""
    try:
        return load_board(snap)
    except OrgosError:
        return None


def by_urgency(tasks: Iterable[Task]) -> list[Task]:
    """By priority, and then oldest first."""
    return sorted(tasks, key=lambda task: (RANK[task.header.priority], task.routed.first_event, task.id))


def file_version(snap: Snapshot, path: str, digest: str) -> str:
    """Its digest and its time of change, which tells an untouched file from one that a person changed back."""
    return f"{digest} {(snap.root / path).stat().st_ctime_ns}"
