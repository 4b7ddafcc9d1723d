"""A task as the board shows it, and the moves that it is offered."""

from typing import NamedTuple

from orgos.core.state.roles import FOUNDER
from orgos.features.tasks import messages, moves
from orgos.features.tasks.board import Board, Task
from orgos.files.errors import OrgosError
from orgos.web import seen

_TONES = {"ci_failed": "red", "qa_fail": "red", "ci_passed": "green", "qa_pass": "green", "done": "green"}


class Card(NamedTuple):
    task: Task
    assignee: str
    changed_at: float
    blockers: list[str]
    is_given_up: bool
    tone: str  # red where it failed, green where it passed
    seen: object


class Move(NamedTuple):
    status: str
    column: str
    effect: str
    part: str  # what the state acts as
    takes_report: bool


class Offer(NamedTuple):
    """The moves that the workflow allows from a task's state."""

    moves: list[Move]
    suggested: str = ""  # the first that leads to the column where the card was dropped
    refusal: str = ""  # why none does


def card(board: Board, task: Task) -> Card:
    return Card(
        task=task,
        assignee=board.assignee(task),
        changed_at=board.status_since(task),
        blockers=blockers(board, task),
        is_given_up=task.attempts.dead and task.status not in board.workflow.closed,
        tone=_TONES.get(board.workflow.acts_as(task.status), ""),
        seen=seen.of_task(task),
    )


def blockers(board: Board, task: Task) -> list[str]:
    """A task that is closed waits for nothing, whatever it depended on."""
    return [] if task.status in board.workflow.closed else board.blockers(task)


def offer(board: Board, task: Task, column: str = "") -> Offer:
    allowed = [_move(board, task, status) for status in board.workflow.states[task.status].to]
    # Cancelled tasks lie beside those that are done, and a card that is dropped there is meant to be done.
    leading_there = [move for move in allowed if move.column == column and move.part != "cancelled"]
    if leading_there:
        return Offer(moves=allowed, suggested=leading_there[0].status)
    return Offer(moves=allowed, refusal=_refusal(board, task, column))


def _move(board: Board, task: Task, status: str) -> Move:
    workflow = board.workflow
    part = workflow.acts_as(status)
    takes_report = bool(workflow.verdict_of(status))
    moved = task._replace(status=status)
    signal = messages.move_signal(board, moved, FOUNDER)
    sentences = [f"Tells {', '.join(signal.to)}."] if signal else []
    if task.lease:
        sentences.append(f"Ends the lease of {task.lease.holder}.")
    if part == "done":
        sentences.append("Needs a note on what came of it.")
    elif part == "pr_submitted" and not (task.header.pr or task.local_branch):
        sentences.append("Needs a pull request or a branch.")
    elif takes_report:
        sentences.append("Needs QA's report.")
    column = board.column(moved)
    return Move(
        status=status, column=column, effect=" ".join(sentences), part=part, takes_report=takes_report
    )


def _refusal(board: Board, task: Task, column: str) -> str:
    """The workflow's own words against the first state of that column."""
    states = [name for name, state in board.workflow.states.items() if (state.column or name) == column]
    if states:
        try:
            moves.require_allowed(board, task, states[0])
        except OrgosError as error:
            return str(error)
    return ""
