"""The board: tasks by column, and one task beside its proposal and QA report."""

from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import views
from orgos.features.tasks.board import Board, Task, load_board
from orgos.files import text, times
from orgos.files.errors import OrgosError, Problem
from orgos.web.address import Address, Paged
from orgos.web.pages import file
from orgos.web.rendering import Frame, Page

_TONES = {"ci_failed": "red", "qa_fail": "red", "ci_passed": "green", "qa_pass": "green", "done": "green"}
_CARDS_A_PAGE = 20
_STEPS_A_PAGE = 20


class Card(NamedTuple):
    task: Task
    assignee: str
    changed_at: float
    blockers: list[str]
    tone: str  # red where it failed, green where it passed


class Step(NamedTuple):
    at: float
    actor: str
    what: str
    note: str | None


class Paper(NamedTuple):
    """A document that a task's header may name. With neither field, it names none."""

    document: file.Document | None = None
    fault: str = ""  # why it cannot be shown


class _BoardValues(TypedDict):
    chosen: None
    columns: dict[str, Paged[Card]]
    total: int
    unreadable: Paged[Problem]
    roles: list[str]


class _TaskValues(TypedDict):
    chosen: Card
    body: str
    dependencies: list[str]
    steps: Paged[Step]
    papers: dict[str, Paper]


def read_page(company: Company, here: Address) -> Page:
    return _task_page(company, here) if here["task"] else _board_page(company, here)


def _board_page(company: Company, here: Address) -> Page:
    with company.read() as snap:
        board = load_board(snap)
        values = _BoardValues(
            chosen=None,
            columns=_columns(snap, board, here),
            total=len(board.tasks),
            unreadable=here.paged_problems(board.unreadable.values()),
            roles=list(snap.team.roles),
        )
        return Page("board.html", Frame(snap), values)


def _columns(snap: Snapshot, board: Board, here: Address) -> dict[str, Paged[Card]]:
    role = snap.team.role(here["for"]).id if here["for"] else None
    words = here["q"].casefold()
    columns = {}
    for number, (name, tasks) in enumerate(board.columns().items()):
        assigned = (task for task in tasks if not role or board.is_for(task, role))
        matching = [task for task in assigned if words in f"{task.title} {task.id}".casefold()]
        slug = text.slug(name) or number  # a name in another script has none
        shown = here.paged(matching, _CARDS_A_PAGE, key=f"page-{slug}")
        columns[name] = shown.map(lambda task: _card(board, task))
    return columns


def _task_page(company: Company, here: Address) -> Page:
    with company.read() as snap:
        frame = Frame(snap)
        board = load_board(snap)
        task = board.find(here["task"])
        values = _TaskValues(
            chosen=_card(board, task),
            body=views.body(snap, task),
            dependencies=list(board.dependencies(task)),
            steps=here.paged(_steps(snap, task), _STEPS_A_PAGE, key="steps"),
            papers={},
        )
    # A long document is slow to render, so the lock is let go first.
    values["papers"] = {
        "Proposal": _paper(company, task.header.proposal),
        "QA report": _paper(company, task.header.report),
    }
    return Page("board.html", frame, values)


def _steps(snap: Snapshot, task: Task) -> list[Step]:
    """The latest first."""
    return [
        Step(at=times.from_iso(step["at"]), actor=step["actor"], what=step["what"], note=step["note"])
        for step in reversed(views.history(snap, task))
    ]


def _card(board: Board, task: Task) -> Card:
    return Card(
        task=task,
        assignee=board.assignee(task),
        changed_at=board.status_since(task),
        blockers=board.blockers(task),
        tone=_TONES.get(board.workflow.acts_as(task.status), ""),
    )


def _paper(company: Company, path: str) -> Paper:
    if not path:
        return Paper()
    try:
        return Paper(document=file.read_document(company, path))
    except OrgosError as error:
        return Paper(fault=str(error))
