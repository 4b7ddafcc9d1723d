"""What people and agents do with tasks: add, edit, move and close."""

import os
from collections.abc import Iterable, Mapping
from typing import TypedDict, Unpack

from orgos.core.signals.actions import checked_note
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.tasks import changes, graph, header_edits, leases, qa, task_files
from orgos.features.tasks.board import Board, Task, load_board
from orgos.features.tasks.events import NEW_TEXT, HeaderKeys, TaskAdded, TaskChange, TaskEdited, TaskMoved
from orgos.features.tasks.history import ROUTED
from orgos.features.tasks.qa import Report
from orgos.features.tasks.task_files import FOLDER, TITLE_LENGTH, Header
from orgos.files import documents, header, records, text
from orgos.files.errors import OrgosError

VALUE_LENGTH = 1000
_ID_SLUG_LENGTH = 24
_ID_RANDOM_BYTES = 3


class MoveKeys(TypedDict, total=False):
    """The header's keys that a move may set. Here and in the two below, None leaves a key alone."""

    pr: str | None
    branch: str | None
    assignee: str | None
    proposal: str | None


class AddKeys(MoveKeys, total=False):
    priority: str | None
    depends_on: tuple[str, ...] | None
    release: str | None
    goal: str | None


class EditKeys(AddKeys, total=False):
    title: str | None


def add(tx: Transaction, title: str, body: str = "", **wanted: Unpack[AddKeys]) -> Task:
    """Create a task in the workflow's first state."""
    board = load_board(tx)
    if text.is_cut(title, TITLE_LENGTH):
        body = f"{title.strip()}\n\n{body}"  # as with a signal, so that none of it is lost
    keys = _checked_keys(tx, {"title": text.one_line(title, TITLE_LENGTH), **wanted})
    fields: dict[str, object] = {"title": keys["title"], "status": board.workflow.first, "priority": "normal"}
    fields |= {key: value for key, value in keys.items() if value}
    fields["created"] = tx.iso(tx.now)
    content = header.render(fields, body)
    _require_within_limit(content)

    slug = text.slug(title, _ID_SLUG_LENGTH) or "task"
    task_id = f"{slug}-{os.urandom(_ID_RANDOM_BYTES).hex()}"
    path = f"{FOLDER}/{task_id}.md"
    # Read back before it is created, so that no file is written that the board could not read.
    written = documents.parse(content, path, task_files.read).need()
    # An id never comes back, not even that of a task whose file is gone.
    if task_id in board.routed or not tx.create(path, content):
        return add(tx, title, body, **wanted)  # which draws another random part
    task = Task(id=task_id, path=path, status=board.workflow.first, header=written)
    changes.apply(tx, task, TaskAdded(task=task_id), {}, actor=tx.actor or HOUSEKEEPER)
    return load_board(tx).tasks[task_id]


def edit(tx: Transaction, name: str, body: str | None = None, **wanted: Unpack[EditKeys]) -> Task:
    """Set the body, and keys other than the status. An empty value removes a key."""
    task = load_board(tx).find(name)
    keys = _checked_keys(tx, wanted, task.id)
    if body is None:
        return _edit(tx, task, keys)
    # A trial, so that a body which is refused leaves the keys alone too.
    _require_within_limit(header_edits.set_body(tx.docs.text(task.path), task.path, body))
    if keys:
        _edit(tx, task, keys)
    # The file comes first: after a crash the new body is there, as if a person had saved it.
    if tx.edit(task.path, lambda content: header_edits.set_body(content, task.path, body)):
        rewritten = load_board(tx).tasks[task.id]
        changes.apply(tx, rewritten, TaskEdited(task=task.id, note=NEW_TEXT), {}, actor=tx.actor)
    return load_board(tx).tasks[task.id]


def move(
    tx: Transaction,
    name: str,
    status: str,
    note: str = "",
    report: Report | None = None,
    lease: str = "",
    **wanted: Unpack[MoveKeys],
) -> Task:
    """Make an allowed move, which ends the task's lease and tells whom the workflow names."""
    from orgos.features.tasks.branches import handing_in  # here, since adding a task has no need of git

    board = load_board(tx)
    task = board.find(name)
    status = board.workflow.find_state(status)
    part = board.workflow.acts_as(status)
    # An empty value is dropped: only `edit` removes a key.
    keys = _checked_keys(tx, {key: value for key, value in wanted.items() if value}, task.id)
    leases.require_free_or_held(tx, task, lease)
    if status == task.status and keys:
        if report and (report.path or report.text):
            raise OrgosError(f"{task.id} is {status} already, so it takes no report. Nothing was changed.")
        return _edit(tx, task, keys, note)
    if part in ("pr_submitted", "done") and (branch := handing_in.implied_branch(tx, task)):
        keys.setdefault("branch", branch)
    # A role that takes up nobody's task makes it its own.
    if part in ("in_progress", "pr_submitted") and tx.actor != FOUNDER:
        keys.setdefault("assignee", task.header.assignee or tx.actor)
    # Judged with the new keys, since the move itself may bring the pull request or the branch that it needs.
    after = task._replace(header=task.header.with_keys(keys))
    require_allowed(board, after, status)
    head = handing_in.checked_head(tx, after, status) if after.local_branch else None
    if part == "done" and not note.strip():
        raise OrgosError(f"say what came of {task.id}: a move to {status} needs a note, as its summary.")

    event = _move_event(tx, task, status, note, report or Report()).replace(head=head)
    if head and part == "pr_submitted":
        event = event.replace(machine=tx.clone.machine)
    if event.report:
        keys["report"] = event.report
    keys["status"] = status
    changes.apply(tx, task, event, keys, actor=tx.actor)
    return load_board(tx).tasks[task.id]


def close(tx: Transaction, name: str, summary: str, lease: str = "") -> tuple[Task, list[Task]]:
    """Finish a task. The second result is what that has unblocked."""
    if not summary.strip():
        raise OrgosError("say what came of it, with --summary TEXT.")
    task = move(tx, name, load_board(tx).workflow.state_for("done"), note=summary, lease=lease)
    return task, unblocked(load_board(tx), task)


def unblocked(board: Board, task: Task) -> list[Task]:
    """The tasks that waited for this one, if it is closed, and that now wait for nothing."""
    if task.status not in board.workflow.closed:
        return []
    return [other for other in graph.waiting_on(board, task.id) if not board.blockers(other)]


def _edit(tx: Transaction, task: Task, keys: HeaderKeys, note: str = "") -> Task:
    if not keys:
        raise OrgosError("nothing to change. Name a key, as in --priority high.")
    key, noun = ("pr", "pull request") if task.header.pr else ("branch", "branch")
    if keys.get(key) == "" and load_board(tx).needs_review(task) and tx.actor != FOUNDER:
        raise OrgosError(f"only the founder can take the {noun} from {task.id}, since that skips QA.")
    changes.apply(tx, task, TaskEdited(task=task.id, note=checked_note(note)), keys, actor=tx.actor)
    return load_board(tx).tasks[task.id]


def require_allowed(board: Board, task: Task, status: str) -> None:
    workflow = board.workflow
    allowed = workflow.states[task.status].to
    part = workflow.acts_as(status)
    passed = workflow.state_for("qa_pass")
    if status == task.status:
        raise OrgosError(f"{task.id} is {status} already.")
    if part == "done" and board.needs_review(task) and passed and task.status != passed:
        code = "a pull request" if task.header.pr else "a branch"
        raise OrgosError(f"{task.id} has {code}, so it is done only after {passed}. It is {task.status}.")
    if status not in allowed:
        ways = f"It can go to: {', '.join(allowed)}." if allowed else "No move leads out of that state."
        raise OrgosError(f"{task.id} is {task.status}, and cannot go to {status}. {ways}")
    if part == "pr_submitted" and not (task.header.pr or task.local_branch):
        remedy = "Add --pr NUMBER or its URL, or commit the work and add --branch NAME."
        raise OrgosError(f"{status} needs a pull request or a branch. {remedy}")
    if part == "done" and (blockers := board.blockers(task)):
        remedy = f"Finish that first, or drop it: {command('task edit', task.id, '--depends-on none')}"
        raise OrgosError(f"{task.id} still waits for {', '.join(blockers)}. {remedy}")
    if task.attempts.dead and status not in workflow.closed:
        raise OrgosError(f"{task.id} is a dead letter. Reopen it first: {command('task retry', task.id)}")


def _move_event(tx: Transaction, task: Task, status: str, note: str, report: Report) -> TaskMoved:
    """Where the move is QA's verdict, its report is checked and saved."""
    kept_note = checked_note(note)  # before the report, so that a refusal leaves no file behind
    verdict = load_board(tx).workflow.verdict_of(status)
    if verdict:
        qa.read_report(tx, report)  # for its refusal of a report that is missing, empty or too long
    elif report.path or report.text:
        raise OrgosError(f"a report goes with QA's verdict, not with {status}. Use --note.")
    if verdict == "pass":
        if tx.actor != FOUNDER and tx.actor in _authors(tx, task):
            raise OrgosError(f"{task.id} is the work of {tx.actor}, so the pass is for someone else to give.")
        qa.require_clean(tx, report)
    return TaskMoved(
        task=task.id,
        note=kept_note,
        verdict=verdict,
        report=qa.save_report(tx, task.id, report) if verdict else None,
        lease=task.lease.id if task.lease else None,
        fresh=bool(task.attempts.failures) or None,
    )


def _authors(tx: Transaction, task: Task) -> set[str]:
    """Who may not pass it: its assignee, whoever named or submitted its code, and the assignee then."""
    board = load_board(tx)
    authors = {board.assignee(task)}
    for event in tx.ledger.events(ROUTED, task.id):
        if not isinstance(event, TaskChange):
            continue
        part = board.workflow.acts_as(event.status or "")
        previous = board.workflow.acts_as(event.previous or "")
        # To send a task back from review is only to call for a new build, as QA itself may.
        handed_in = part == "pr_submitted" and previous not in ("ci_passed", "qa_pass")
        skipped_handing_in = part == "ci_passed" and previous != "pr_submitted"
        if handed_in or (event.edit and event.edit.keys.get("pr")):
            authors.add(event.actor)
        if event.assignee and (handed_in or skipped_handing_in):
            authors.add(event.assignee)
    return authors


def _require_within_limit(content: str) -> None:
    if len(content.encode(errors="replace")) > text.MIB:
        raise OrgosError("the task is over the limit of 1 MiB. Put the bulk in a file, and name that.")


def _checked_keys(tx: Transaction, wanted: Mapping[str, object], task_id: str = "") -> HeaderKeys:
    """Keys as they will be written, without those that are None. A task that is yet to be added has no id."""
    keys: HeaderKeys = {}
    for key, value in wanted.items():
        assert key in Header._fields and key != "status"
        if isinstance(value, str):
            keys[key] = _checked_text(key, value)
        elif isinstance(value, Iterable):
            keys[key] = _checked_dependencies(load_board(tx), task_id, value)
    if keys.get("title") == "":
        raise OrgosError("a task needs a title.")
    if keys.get("assignee"):
        assignees = tx.team.recipients([str(keys["assignee"])])
        if len(assignees) > 1:
            raise OrgosError("assignee: names more than one role. Keep one, or name their department.")
        keys["assignee"] = assignees[0]
    return keys


def _checked_text(key: str, value: str) -> str:
    limit = TITLE_LENGTH if key == "title" else VALUE_LENGTH
    if text.is_cut(value, limit):
        raise OrgosError(f"{key}: is over the limit of {limit:,} characters. Shorten it.")
    line = text.one_line(value, limit)
    if line and key == "branch" and not task_files.is_branch_name(line):
        raise OrgosError(f"branch: '{text.one_line(line)}' is not a branch's name. Write it like fix/login.")
    if line and key in ("priority", "pr"):
        # By the reader's own rule for the key, so that a command takes just what a file may say.
        return str(records.convert(Header.__annotations__[key], line, key))
    return line


def _checked_dependencies(board: Board, task_id: str, names: Iterable[str]) -> tuple[str, ...]:
    named = (board.find(name).id for name in text.between_commas(names) if name != "none")
    ids = list(dict.fromkeys(named))
    # Nothing depends on a task that is yet to be added, so it can close no cycle.
    if task_id and (cycle := graph.cycle_through(board, task_id, ids)):
        raise OrgosError(
            f"that would make a dependency cycle: {graph.show_cycle(cycle)}. Nothing was changed."
        )
    return tuple(ids)
