"""`protocols/workflow.yaml`: the states, the moves between them, their columns, and who is told."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.task_files import state_name
from orgos.files import times
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.files.records import Also, Duration, Spelled

PATH = "protocols/workflow.yaml"
ASSIGNEE = "assignee"
Name = Annotated[str, Spelled(state_name)]
# The states that orgos itself acts on. One of another name takes such a part with `acts_as`.
Part = Literal[
    "", "in_progress", "pr_submitted", "ci_passed", "ci_failed", "qa_pass", "qa_fail", "done", "cancelled"
]
_OFFICES = {"pm": ("pm", "product-manager", "cpo"), "qa": ("qa", "tester")}
_OTHER_NAMES = {
    **dict.fromkeys(("", "new", "open", "todo", "to_do", "backlog"), ""),
    **dict.fromkeys(("done", "closed", "completed"), "done"),
    **dict.fromkeys(("in_progress", "doing"), "in_progress"),
    "canceled": "cancelled",
}


class State(NamedTuple):
    column: str = ""
    to: Annotated[tuple[Name, ...], Also("moves")] = ()
    tell: Annotated[tuple[str, ...], Also("notify")] = ()
    ready: bool = False
    acts_as: Part = ""
    lines: dict[str, int] = {}


class Written(NamedTuple):
    lease: Duration = 30 * times.MINUTE
    attempts: int = 3
    retry_delay: Duration = 30
    states: dict[str, State] = {}
    lines: dict[str, int] = {}

    def validate(self) -> None:
        if not (self.lease and self.attempts):
            raise ValueError("'lease' and 'attempts' must be more than 0. Write, say, 30m and 3.")


_ON = ("in_progress", "pr_submitted", "done", "cancelled")
DEFAULT = {
    "new": State("Backlog", ("pending", "approved", *_ON), ("pm",), ready=True),
    "pending": State("Backlog", ("approved", "new", "cancelled")),
    "approved": State("Backlog", ("dispatched", "pending", *_ON), (ASSIGNEE,), ready=True),
    "dispatched": State("In Progress", ("approved", *_ON), ready=True),
    "in_progress": State("In Progress", ("approved", *_ON[1:])),
    "pr_submitted": State("Review", ("ci_passed", "ci_failed", "in_progress", "cancelled")),
    "ci_passed": State("Review", ("qa_pass", "qa_fail", "ci_failed", "pr_submitted", "cancelled"), ("qa",)),
    "ci_failed": State(
        "Review", ("in_progress", "pr_submitted", "ci_passed", "cancelled"), (ASSIGNEE,), ready=True
    ),
    "qa_pass": State("QA", ("done", "qa_fail", "pr_submitted", "cancelled"), (ASSIGNEE,)),
    "qa_fail": State("QA", ("in_progress", "pr_submitted", "cancelled"), (ASSIGNEE,), ready=True),
    "done": State("Done", ("new",)),
    "cancelled": State("Done", ("new",)),
}


class Workflow:
    """Get it with `snap.memo(Workflow)`, which raises while the file cannot be used."""

    def __init__(self, snap: Snapshot) -> None:
        self._snap, self.rules = snap, snap.docs.file(PATH, Written).need()
        self.states = {state_name(name): state for name, state in (self.rules.states or DEFAULT).items()}
        self.first = next(iter(self.states))
        self._parts = {state.acts_as or name: name for name, state in self.states.items()}
        self.closed = {self.state_for("done"), self.state_for("cancelled")} - {""}
        others = {word: self.state_for(part) if part else self.first for word, part in _OTHER_NAMES.items()}
        self.names = {word: name for word, name in others.items() if name} | {n: n for n in self.states}
        for name, state in self.states.items():
            if stray := next((target for target in state.to if target not in self.states), None):
                message = f"{name}: to: {unknown('state', stray, self.states)}"
                raise OrgosError(message, PATH, state.lines.get("to"))
        if not self.state_for("done"):
            remedy = "Add one called done, or give one 'acts_as: done'."
            raise OrgosError(f"no state finishes a task. {remedy}", PATH, self.rules.lines.get("states"))

    def state_for(self, part: str) -> str:
        """The state that plays this part, or "" if the workflow has none."""
        return self._parts.get(part, "")

    def acts_as(self, status: str) -> str:
        return (self.states[status].acts_as or status) if status in self.states else status

    def state(self, written: str) -> str:
        if state_name(written) not in self.names:
            raise OrgosError(unknown("status", written, self.states))
        return self.names[state_name(written)]

    def told(self, status: str, assignee: str) -> tuple[str, ...]:
        """Who hears of a move to `status`. What has nobody to go to goes to the founder."""
        names = self.states[status].tell
        return tuple(dict.fromkeys(found for name in names for found in self.recipients(name, assignee)))

    def recipients(self, name: str, assignee: str = "") -> tuple[str, ...]:
        office, team = name.casefold(), self._snap.team
        if office == ASSIGNEE:
            return self.recipients(assignee if assignee.casefold() not in ("", ASSIGNEE) else "pm")
        for candidate in _OFFICES.get(office, (name,)):
            try:
                return team.recipients([candidate])
            except OrgosError:
                continue
        return ((office == "pm" and team.find(self._snap.settings.triage)) or FOUNDER,)


def problems(snap: Snapshot) -> Iterator[Problem]:
    file = snap.docs.file(PATH, Written)
    yield from file.problems
    if file.record is None:
        return
    try:
        snap.memo(Workflow)
    except OrgosError as error:
        yield error.problem
    for name, state in file.record.states.items():
        try:
            snap.team.recipients(who for who in state.tell if who.casefold() not in (ASSIGNEE, *_OFFICES))
        except OrgosError as error:
            yield Problem(PATH, state.lines.get("tell"), "error", f"{name}: tell: {error}")
