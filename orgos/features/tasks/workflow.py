"""`protocols/workflow.yaml`: the states, the moves between them, their columns, and who is told."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Literal, NamedTuple

from orgos.core.state.keys import FileKind
from orgos.core.state.roles import FOUNDER, NAMES_ROLE
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.events import Verdict
from orgos.features.tasks.task_files import is_branch_name, state_name
from orgos.files import times
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.files.records import Also, Argv, Duration, Spelled

PATH = "protocols/workflow.yaml"
FILE_KIND = FileKind("workflow", PATH)
StateName = Annotated[str, Spelled(state_name)]
# The states that orgos itself acts on. One of another name takes such a part with `acts_as`.
ActsAs = Literal[
    "", "in_progress", "pr_submitted", "ci_passed", "ci_failed", "qa_pass", "qa_fail", "done", "cancelled"
]
BEFORE_QA = ("pr_submitted", "ci_passed", "ci_failed")
AFTER_QA = ("qa_pass", "qa_fail")
IN_REVIEW = (*BEFORE_QA, *AFTER_QA)

# Besides roles and departments, `tell` takes the assignee and two offices. The first role that exists holds one.
ASSIGNEE = "assignee"
_OFFICES = {"pm": ("pm", "product-manager", "cpo"), "qa": ("qa", "tester")}

# Words that people type for a status, where the workflow has no state of that name.
_WORDS_FOR_FIRST_STATE = ("", "new", "open", "todo", "to_do", "backlog")
_WORDS_FOR_PARTS = {
    "done": ("done", "closed", "completed"),
    "in_progress": ("in_progress", "doing"),
    "cancelled": ("canceled",),
}
_VERDICTS: dict[str, Verdict] = {"qa_pass": "pass", "qa_fail": "fail"}


class State(NamedTuple):
    column: str = ""
    to: Annotated[tuple[StateName, ...], Also("moves")] = ()  # the states that a command may move a task to
    tell: Annotated[
        tuple[str, ...], Also("notify"), NAMES_ROLE
    ] = ()  # who gets a signal when a task comes here
    ready: bool = False  # a task here is offered as work to claim
    acts_as: ActsAs = ""
    lines: dict[str, int] = {}  # the line of each key, which the reader fills in for messages


class Ci(NamedTuple):
    """The check that is run on a task's branch, where there is no pull request."""

    command: Argv
    timeout: Duration = 30 * times.MINUTE

    def validate(self) -> None:
        if not (self.command and self.timeout):
            raise ValueError("needs a command, and time for it. Write it like {command: [make, test]}.")


def _checked_branch(written: str) -> str:
    if not is_branch_name(written):
        raise ValueError("is not a branch's name. Write it like main.")
    return written


class WorkflowFile(NamedTuple):
    lease: Duration = 30 * times.MINUTE
    attempts: int = 3
    retry_delay: Duration = 30
    ci: Ci | None = None
    base: Annotated[str, Spelled(_checked_branch)] = ""  # that tasks' branches start from and are merged into
    states: dict[str, State] = {}
    lines: dict[str, int] = {}

    def validate(self) -> None:
        if not (self.lease and self.attempts):
            raise ValueError("'lease' and 'attempts' must be more than 0. Write, say, 30m and 3.")


_AFTER_WORK = ("pr_submitted", "done", "cancelled")
DEFAULT = {
    "new": State(
        column="Backlog", to=("pending", "approved", "in_progress", *_AFTER_WORK), tell=("pm",), ready=True
    ),
    "pending": State(column="Backlog", to=("approved", "new", "cancelled")),
    "approved": State(
        column="Backlog",
        to=("dispatched", "pending", "in_progress", *_AFTER_WORK),
        tell=(ASSIGNEE,),
        ready=True,
    ),
    "dispatched": State(column="In Progress", to=("approved", "in_progress", *_AFTER_WORK), ready=True),
    "in_progress": State(column="In Progress", to=("approved", *_AFTER_WORK)),
    "pr_submitted": State(column="Review", to=("ci_passed", "ci_failed", "in_progress", "cancelled")),
    "ci_passed": State(
        column="Review", to=("qa_pass", "qa_fail", "ci_failed", "pr_submitted", "cancelled"), tell=("qa",)
    ),
    "ci_failed": State(
        column="Review",
        to=("in_progress", "pr_submitted", "ci_passed", "cancelled"),
        tell=(ASSIGNEE,),
        ready=True,
    ),
    "qa_pass": State(column="QA", to=("done", "qa_fail", "pr_submitted", "cancelled"), tell=(ASSIGNEE,)),
    "qa_fail": State(
        column="QA", to=("in_progress", "pr_submitted", "cancelled"), tell=(ASSIGNEE,), ready=True
    ),
    "done": State(column="Done", to=("new",)),
    "cancelled": State(column="Done", to=("new",)),
}


class Workflow:
    """The states in force. Get it with `snap.memo(Workflow)`, which raises while the file cannot be used."""

    def __init__(self, snap: Snapshot) -> None:
        self._snap = snap
        self.rules = snap.docs.file(PATH, WorkflowFile).need()
        self.states = {state_name(name): state for name, state in (self.rules.states or DEFAULT).items()}
        self._state_by_part = {state.acts_as or name: name for name, state in self.states.items()}
        self.first = next(iter(self.states))
        self.closed = {self.state_for("done"), self.state_for("cancelled")} - {""}
        self.state_by_word = self._words_for_states()
        self._validate()

    def state_for(self, part: str) -> str:
        """The state that acts as this part, or "" if the workflow has none."""
        return self._state_by_part.get(part, "")

    @property
    def last_check(self) -> str:
        """The state from which a merge closes a task. A workflow without QA asks only for a green build."""
        return self.state_for("qa_pass") or self.state_for("ci_passed")

    @property
    def has_ci_states(self) -> bool:
        return all(self.state_for(part) for part in BEFORE_QA)

    def acts_as(self, status: str) -> str:
        """The part that a state plays, which by default is its own name."""
        if status in self.states:
            return self.states[status].acts_as or status
        return status

    def verdict_of(self, status: str) -> Verdict | None:
        """What QA says by a move to this state, if anything."""
        return _VERDICTS.get(self.acts_as(status))

    def find_state(self, written: str) -> str:
        if state_name(written) not in self.state_by_word:
            raise OrgosError(unknown("status", written, self.states))
        return self.state_by_word[state_name(written)]

    def told_of(self, status: str, assignee: str) -> tuple[str, ...]:
        """Who hears of a move to `status`."""
        names = self.states[status].tell
        return tuple(dict.fromkeys(role for name in names for role in self.recipients(name, assignee)))

    def recipients(self, name: str, assignee: str = "") -> tuple[str, ...]:
        """Whom one name in `tell` stands for. What has nobody to go to goes to the founder."""
        team = self._snap.team
        office = name.casefold()
        if office == ASSIGNEE:
            # An assignee that is itself written "assignee" would recur for ever.
            is_assigned = assignee.casefold() not in ("", ASSIGNEE)
            return self.recipients(assignee if is_assigned else "pm")
        for candidate in _OFFICES.get(office, (name,)):
            with suppress(OrgosError):
                return team.recipients([candidate])
        if office == "pm" and (triage := team.find(self._snap.settings.triage)):
            return (triage,)
        return (FOUNDER,)

    def _words_for_states(self) -> dict[str, str]:
        state_by_word = dict.fromkeys(_WORDS_FOR_FIRST_STATE, self.first)
        for part, words in _WORDS_FOR_PARTS.items():
            if state := self.state_for(part):
                state_by_word |= dict.fromkeys(words, state)
        # The states' own names come last, so that they win over a word for another state.
        return state_by_word | {name: name for name in self.states}

    def _validate(self) -> None:
        for name, state in self.states.items():
            if stray := next((target for target in state.to if target not in self.states), None):
                message = f"{name}: to: {unknown('state', stray, self.states)}"
                raise OrgosError(message, PATH, state.lines.get("to"))
        if not self.state_for("done"):
            remedy = "Add one called done, or give one 'acts_as: done'."
            raise OrgosError(f"no state finishes a task. {remedy}", PATH, self.rules.lines.get("states"))


def problems(snap: Snapshot) -> Iterator[Problem]:
    file = snap.docs.file(PATH, WorkflowFile)
    yield from file.problems
    if file.record is None:
        return
    try:
        workflow = snap.memo(Workflow)  # making one checks the moves between its states
    except OrgosError as error:
        yield error.problem
    else:
        if file.record.ci and not workflow.has_ci_states:
            message = f"ci: is never run. It needs a state that acts as each of {', '.join(BEFORE_QA)}."
            yield Problem(PATH, file.record.lines.get("ci"), "error", message)
    for name, state in file.record.states.items():
        try:
            snap.team.recipients(who for who in state.tell if who.casefold() not in (ASSIGNEE, *_OFFICES))
        except OrgosError as error:
            yield Problem(PATH, state.lines.get("tell"), "error", f"{name}: tell: {error}")
