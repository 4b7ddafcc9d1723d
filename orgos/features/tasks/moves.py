"""What people and agents do with tasks: add, edit, move and close."""

import os
from typing import Any

from orgos.core.signals.actions import checked_note
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.tasks import board, graph, leases, qa, router, task_files, views
from orgos.features.tasks.board import Board, Task, load_board
from orgos.features.tasks.qa import Report
from orgos.features.tasks.task_files import FOLDER, Header
from orgos.files import documents, header, records, text
from orgos.files.errors import OrgosError


def add(tx: Transaction, title: str, body: str = "", **given: Any) -> Task:
    """Create a task in the workflow's first state. `given` are keys of its header."""
    tasks = load_board(tx)
    keys = _checked(tx, tasks, "", {"title": title, **given})
    key = f"{text.slug(title, 24) or 'task'}-{os.urandom(3).hex()}"
    fields = {"title": keys["title"], "status": tasks.workflow.first, "priority": "normal"}
    content = header.render(fields | {k: v for k, v in keys.items() if v} | {"created": tx.iso(tx.now)}, body)
    if len(content.encode(errors="replace")) > text.MIB:
        raise OrgosError("the task is over the limit of 1 MiB. Put the bulk in a file, and name that.")
    path = f"{FOLDER}/{key}.md"
    file = documents.parse(content, path, task_files.read)
    task = Task(key, path, tasks.workflow.first, file.need())
    if key in tasks.routed or not tx.create(path, content):
        return add(tx, title, body, **given)
    router.change(tx, task, "task.added", tx.actor or HOUSEKEEPER, {}, {})
    return load_board(tx).tasks[key]


def edit(tx: Transaction, name: str, **given: Any) -> Task:
    """Set keys other than the status. None leaves a key alone, and an empty value removes it."""
    tasks = load_board(tx)
    task = tasks.find(name)
    keys = _checked(tx, tasks, task.id, given)
    if not keys:
        raise OrgosError("nothing to change. Name a key, as in --priority high.")
    if keys.get("pr") == "" and task.header.pr and tx.actor != FOUNDER:
        raise OrgosError(f"only the founder can take the pull request from {task.id}, since that skips QA.")
    router.change(tx, task, "task.edited", tx.actor, keys, {})
    return load_board(tx).tasks[task.id]


def move(
    tx: Transaction,
    name: str,
    status: str,
    note: str = "",
    report: Report | None = None,
    lease: str = "",
    **given: Any,
) -> Task:
    """Make an allowed move, which ends the task's lease and tells whom the workflow names."""
    tasks = load_board(tx)
    task, status = tasks.find(name), tasks.workflow.state(status)
    keys = _checked(tx, tasks, task.id, {key: value or None for key, value in given.items()})
    leases.require_free_or_held(tx, task, lease)
    if status == task.status and keys:
        return edit(tx, task.id, **keys)
    _require_allowed(tx, tasks, task._replace(header=board.with_keys(task.header, keys)), status)
    if tasks.workflow.acts_as(status) == "done" and not note.strip():
        raise OrgosError(f"say what came of {task.id}: a move to {status} needs a note, as its summary.")
    fields = {"note": checked_note(note)} | router.leaving(task)
    if router.verdict(tasks, status, ""):
        keys["report"] = _report(tx, tasks, task, status, report or Report())
        fields |= router.verdict(tasks, status, keys["report"])
    elif report and any(report):
        raise OrgosError(f"a report goes with QA's verdict, not with {status}. Use --note.")
    if tasks.workflow.acts_as(status) in ("in_progress", "pr_submitted") and tx.actor != FOUNDER:
        keys.setdefault("assignee", task.header.assignee or tx.actor)
    router.change(tx, task, "task.moved", tx.actor, keys | {"status": status}, fields)
    return load_board(tx).tasks[task.id]


def close(tx: Transaction, name: str, summary: str, lease: str = "") -> tuple[Task, list[Task]]:
    """Finish a task. The second result is what that has unblocked."""
    if not summary.strip():
        raise OrgosError("say what came of it, with --summary TEXT.")
    task = move(tx, name, load_board(tx).workflow.state_for("done"), summary, lease=lease)
    return task, unblocked(load_board(tx), task)


def unblocked(tasks: Board, task: Task) -> list[Task]:
    if task.status not in tasks.workflow.closed:
        return []
    return [other for other in graph.waiting_on(tasks, task.id) if not tasks.blockers(other)]


def _require_allowed(tx: Transaction, tasks: Board, task: Task, status: str) -> None:
    flow = tasks.workflow
    allowed, part, passed = flow.states[task.status].to, flow.acts_as(status), flow.state_for("qa_pass")
    if status == task.status:
        raise OrgosError(f"{task.id} is {status} already.")
    if part == "done" and task.header.pr and passed and task.status != passed:
        raise OrgosError(
            f"{task.id} has a pull request, so it is done only after {passed}. It is {task.status}."
        )
    if status not in allowed:
        ways = f"It can go to: {', '.join(allowed)}." if allowed else "No move leads out of that state."
        raise OrgosError(f"{task.id} is {task.status}, and cannot go to {status}. {ways}")
    if part == "pr_submitted" and not task.header.pr:
        raise OrgosError(f"{status} needs a pull request. Add --pr NUMBER, or its URL.")
    if part == "done" and (blockers := tasks.blockers(task)):
        remedy = f"Finish that first, or drop it: {command('task edit', task.id, '--depends-on none')}"
        raise OrgosError(f"{task.id} still waits for {', '.join(blockers)}. {remedy}")
    if task.attempts.dead and status not in flow.closed:
        raise OrgosError(f"{task.id} is a dead letter. Reopen it first: {command('task retry', task.id)}")


def _report(tx: Transaction, tasks: Board, task: Task, status: str, report: Report) -> str:
    qa.content(tx, report)
    if tasks.workflow.acts_as(status) == "qa_pass":
        if tx.actor != FOUNDER and tx.actor in _authors(tx, tasks, task):
            raise OrgosError(f"{task.id} is the work of {tx.actor}, so the pass is for someone else to give.")
        qa.require_clean(tx, report)
    return qa.keep(tx, task.id, report)


def _authors(tx: Transaction, tasks: Board, task: Task) -> set[str]:
    """Its assignee, whoever named or submitted its pull request, and whose task it was then."""
    found, reviewed = {tasks.assignee(task)}, ("ci_passed", "qa_pass")
    for event in views.events(tx, task):
        part, previous = (tasks.workflow.acts_as(str(event.data.get(key))) for key in ("status", "previous"))
        handed_in = part == "pr_submitted" and previous not in reviewed  # not a mere call for a new build
        if handed_in or event.data.get("edit", {}).get("keys", {}).get("pr"):
            found.add(event.actor)
        if handed_in or (part == "ci_passed" and previous != "pr_submitted"):
            found.add(str(event.data.get("assignee")))
    return found


def _checked(tx: Transaction, tasks: Board, key: str, given: dict[str, Any]) -> dict[str, Any]:
    """Keys as they will be written, without those that are None."""
    keys = {name: value for name, value in given.items() if value is not None}
    for name, value in keys.items():
        assert name in Header._fields and name != "status"
        if name == "depends_on":
            keys[name] = _dependencies(tasks, key, value)
        else:
            keys[name] = text.one_line(value, 200 if name == "title" else 1000)
        if name in ("priority", "pr") and keys[name]:
            keys[name] = records.convert(Header.__annotations__[name], keys[name], name)
    if keys.get("title") == "":
        raise OrgosError("a task needs a title.")
    if keys.get("assignee"):
        found = tx.team.recipients([keys["assignee"]])
        if len(found) > 1:
            raise OrgosError("assignee: names more than one role. Keep one, or name their department.")
        keys["assignee"] = found[0]
    return keys


def _dependencies(tasks: Board, key: str, given: tuple[str, ...]) -> tuple[str, ...]:
    names = text.between_commas(given)
    needs = list(dict.fromkeys(tasks.find(name).id for name in names if name != "none"))
    if key and (circle := graph.circle_through(tasks, key, needs)):
        raise OrgosError(f"that would make a dependency cycle: {graph.drawn(circle)}. Nothing was changed.")
    return tuple(needs)
