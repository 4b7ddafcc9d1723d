"""The board: tasks by column, and one task beside its proposal and QA report."""

from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import views
from orgos.features.tasks.board import Board, Task, load_board
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.web import view
from orgos.web.pages import file
from orgos.web.view import Address, Paged, Values

_TONES = {"ci_failed": "red", "qa_fail": "red", "ci_passed": "green", "qa_pass": "green", "done": "green"}


class Card(NamedTuple):
    task: Task
    assignee: str
    changed: float
    blockers: list[str]
    tone: str  # red where it failed, green where it passed


def values(company: Company, here: Address) -> Values:
    with company.read() as snap:
        tasks = load_board(snap)
        found = view.frame(snap) | (_task(snap, tasks, here) if here["task"] else _columns(snap, tasks, here))
    if chosen := found.setdefault("chosen", None):
        written = chosen.task.header
        paths = {"Proposal": written.proposal, "QA report": written.report}
        found["papers"] = {name: path and _paper(company, path) for name, path in paths.items()}
    return found


def _columns(snap: Snapshot, tasks: Board, here: Address) -> Values:
    role, words = here["for"] and snap.team.role(here["for"]).id, here["q"].casefold()
    columns: dict[str, Paged[Card]] = {}
    for name, column in tasks.columns().items():
        mine = (task for task in column if not role or tasks.is_for(task, role))
        kept = [task for task in mine if words in f"{task.title} {task.id}".casefold()]
        shown = here.paged(kept, 20, f"page-{text.slug(name) or len(columns)}")
        columns[name] = shown.map(lambda task: _card(tasks, task))
    unread = here.paged(list(tasks.unreadable.values()), 5, "unread")
    return {"columns": columns, "total": len(tasks.tasks), "unread": unread, "roles": list(snap.team.roles)}


def _task(snap: Snapshot, tasks: Board, here: Address) -> Values:
    task = tasks.find(here["task"])
    steps = [step | {"at": times.from_iso(step["at"])} for step in reversed(views.history(snap, task))]
    return {
        "chosen": _card(tasks, task),
        "body": views.body(snap, task),
        "needs": tasks.dependencies(task),
        "steps": here.paged(steps, 20, "steps"),
    }


def _card(tasks: Board, task: Task) -> Card:
    tone = _TONES.get(tasks.workflow.acts_as(task.status), "")
    return Card(task, tasks.assignee(task), tasks.status_since(task), tasks.blockers(task), tone)


def _paper(company: Company, path: str) -> file.Document | str:
    """The document, or why it cannot be shown."""
    try:
        return file.read(company.root, path)
    except OrgosError as error:
        return str(error)
