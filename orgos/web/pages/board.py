"""The board: tasks by column, and one task beside its proposal and QA report."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.state.priorities import RANK
from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import goal_files, standing
from orgos.features.tasks import views
from orgos.features.tasks.board import Board, Task, load_board
from orgos.files import text, times
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.web import warm_signals
from orgos.web.address import Address, Paged
from orgos.web.pages import file, task_card
from orgos.web.pages.task_card import Card, Offer
from orgos.web.rendering import Frame, Page

_CARDS_A_PAGE = 20
_STEPS_A_PAGE = 20
_UNASSIGNED = "-"  # in the address; no role can have this id


class Step(NamedTuple):
    at: float
    actor: str
    what: str
    note: str | None


class NamedDocument(NamedTuple):
    """A document that a task's header may name. With neither field, it names none."""

    document: file.Document | None = None
    fault: str = ""  # why it cannot be shown


class Choices(NamedTuple):
    """What the forms' lists offer."""

    assignees: list[str]
    goals: list[str]
    priorities: list[str]


class _BoardValues(TypedDict):
    columns: dict[str, Paged[Card]]
    total: int
    matching: int
    unreadable: Paged[Problem]
    choices: Choices
    unassigned: str
    moving: Card | None
    offer: Offer | None


class _TaskValues(TypedDict):
    chosen: Card
    body: str
    dependencies: list[str]
    steps: Paged[Step]
    papers: dict[str, NamedDocument]
    choices: Choices
    offer: Offer


def read_page(company: Company, here: Address) -> Page:
    return _task_page(company, here) if here["task"] else _board_page(company, here)


def _board_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        board = load_board(snap)
        columns = _columns(snap, board, here)
        moving = board.find(here["move"]) if here["move"] else None
        values = _BoardValues(
            columns=columns,
            total=len(board.tasks),
            matching=sum(column.total for column in columns.values()),
            unreadable=here.paged_problems(board.unreadable.values()),
            choices=_choices(snap),
            unassigned=_UNASSIGNED,
            moving=task_card.card(board, moving) if moving else None,
            offer=task_card.offer(board, moving, here["column"]) if moving else None,
        )
        return Page("board.html", Frame(snap), values)


def _columns(snap: Snapshot, board: Board, here: Address) -> dict[str, Paged[Card]]:
    filters = list(_filters(snap, board, here))
    columns = {}
    for number, (name, tasks) in enumerate(board.columns().items()):
        matching = [task for task in tasks if all(keeps(task) for keeps in filters)]
        slug = text.slug(name) or number  # a name in another script has none
        shown = here.paged(matching, _CARDS_A_PAGE, key=f"page-{slug}")
        columns[name] = shown.map(lambda task: task_card.card(board, task))
    return columns


def _filters(snap: Snapshot, board: Board, here: Address) -> Iterator[Callable[[Task], bool]]:
    if words := here["q"].casefold():
        yield lambda task: words in f"{task.title} {task.id}".casefold()
    if here["for"] == _UNASSIGNED:
        yield lambda task: not task.header.assignee
    elif here["for"]:
        names = snap.team.recipients([here["for"]])
        roles = {role for name in names for role in snap.team.members(name)}
        yield lambda task: not roles.isdisjoint(snap.team.members(board.assignee(task)))
    if here["goal"]:
        goals = _goal_and_those_below(snap, here["goal"])
        yield lambda task: goal_files.bare_id(task.header.goal).casefold() in goals
    if priority := here["priority"]:
        if priority not in RANK:
            raise OrgosError(unknown("priority", priority, RANK))
        yield lambda task: task.header.priority == priority
    if here["blocked"]:
        yield lambda task: bool(task_card.blockers(board, task))


def _goal_and_those_below(snap: Snapshot, name: str) -> set[str]:
    wanted = standing.find(snap, name).id
    return {
        goal.id.casefold()
        for goal in standing.goals(snap).values()
        if wanted in (goal.id, *(above.id for above in standing.parents(snap, goal)))
    }


def _choices(snap: Snapshot) -> Choices:
    return Choices(
        assignees=list(dict.fromkeys([*sorted(snap.team.roles), *snap.team.departments])),
        goals=list(standing.goals(snap)),
        priorities=list(RANK),
    )


def _task_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        frame = Frame(snap)
        board = load_board(snap)
        task = board.find(here["task"])
        values = _TaskValues(
            chosen=task_card.card(board, task),
            body=views.body(snap, task),
            dependencies=list(board.dependencies(task)),
            steps=here.paged(_steps(snap, task), _STEPS_A_PAGE, key="steps"),
            papers={},
            choices=_choices(snap),
            offer=task_card.offer(board, task),
        )
    # A long document is slow to render, so the lock is let go first.
    values["papers"] = {
        "Proposal": _named_document(company, task.header.proposal),
        "QA report": _named_document(company, task.header.report),
    }
    return Page("task.html", frame, values)


def _steps(snap: Snapshot, task: Task) -> list[Step]:
    """The latest first."""
    return [
        Step(at=times.from_iso(step["at"]), actor=step["actor"], what=step["what"], note=step["note"])
        for step in reversed(views.history(snap, task))
    ]


def _named_document(company: Company, path: str) -> NamedDocument:
    if not path:
        return NamedDocument()
    try:
        return NamedDocument(document=file.read_document(company, path))
    except OrgosError as error:
        return NamedDocument(fault=str(error))
