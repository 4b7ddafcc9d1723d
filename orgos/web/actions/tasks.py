"""Adding, editing, assigning and moving a task."""

from orgos.core.company import Company
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import standing
from orgos.features.tasks import leases, moves, qa, views
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.events import TaskChange
from orgos.features.tasks.history import ROUTED
from orgos.features.tasks.task_files import TITLE_LENGTH
from orgos.files import text
from orgos.web import seen
from orgos.web.forms import Action, Done, Form


def add(company: Company, form: Form) -> str:
    form.require("title")
    with company.act(FOUNDER) as tx:
        task = moves.add(
            tx,
            form.line("title", limit=TITLE_LENGTH),
            form["body"],
            priority=form["priority"],
            assignee=form["assignee"],
            goal=_goal_id(tx, form["goal"]),
        )
        return f"Added {task.id}. It is {task.status}.{_told(tx, task)}"


def edit(company: Company, form: Form) -> str:
    """The form has every key, and only those that differ are written."""
    with company.act(FOUNDER) as tx:
        task = _unchanged_task(tx, form)
        old = task.header

        def changed(key: str, value: str, limit: int = moves.VALUE_LENGTH) -> str | None:
            """The form's value, or None where it is still `value`, which tells `moves.edit` to leave the key."""
            return None if form[key] == value else form.line(key, limit=limit)

        depends_on = text.between_commas(form["depends_on"])
        moves.edit(
            tx,
            task.id,
            title=changed("title", task.title, limit=TITLE_LENGTH),
            priority=changed("priority", old.priority),
            assignee=changed("assignee", load_board(tx).assignee(task)),
            goal=_goal_id(tx, changed("goal", old.goal)),
            proposal=changed("proposal", old.proposal),
            pr=changed("pr", old.pr),
            release=changed("release", old.release),
            depends_on=None if depends_on == old.depends_on else depends_on,
        )
        return f"Edited {task.id}.{_told(tx, task)}"


def edit_body(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        task = load_board(tx).find(form.require("task"))
        form.require_unchanged(f"The text of {task.id}", views.body(tx, task))
        moves.edit(tx, task.id, form["body"])
    return f"Saved the text of {task.id}."


def assign(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        task = _unchanged_task(tx, form)
        assigned = moves.edit(tx, task.id, assignee=form["assignee"])
        assignee = load_board(tx).assignee(assigned) or "nobody"
        return f"Assigned {task.id} to {assignee}.{_told(tx, task)}"


def move(company: Company, form: Form) -> str | Done:
    status = form.require("status")
    with company.act(FOUNDER) as tx:
        task = _unchanged_task(tx, form)
        report = qa.Report(text=form["report"])
        moved = moves.move(
            tx, task.id, status, note=form["note"], report=report, pr=form["pr"], branch=form["branch"]
        )
        unblocked = [other.id for other in moves.unblocked(load_board(tx), moved)]
        message = f"Moved {task.id} to {moved.status}.{_told(tx, task)}"
    if unblocked:
        message += f" Unblocked {', '.join(unblocked)}."
    if form["board"]:  # the query of the board that the move was opened on
        return Done(message=message, go_to="/board?" + form["board"].partition("?")[2])
    return message


def retry(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        task = leases.retry(tx, _unchanged_task(tx, form).id)
    return f"Reopened {task.id}, with all its attempts."


def _unchanged_task(snap: Snapshot, form: Form) -> Task:
    task = load_board(snap).find(form.require("task"))
    form.require_unchanged(task.id, seen.of_task(task))
    return task


def _goal_id(snap: Snapshot, chosen: str | None) -> str | None:
    return standing.find(snap, chosen).id if chosen else chosen


def _told(snap: Snapshot, task: Task) -> str:
    """A sentence to append, if the change that was just made has sent a signal."""
    change = snap.ledger.events(ROUTED, task.id)[-1]
    told = change.told if isinstance(change, TaskChange) else None
    return f" Told {', '.join(told)}." if told else ""


ACTIONS: dict[str, Action] = {
    "task-add": add,
    "task-edit": edit,
    "task-body": edit_body,
    "task-assign": assign,
    "task-move": move,
    "task-retry": retry,
}
