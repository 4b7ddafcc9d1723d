"""`orgos task`. What changes a task is imported where it is used, so that listing stays quick."""

from __future__ import annotations

import json
import math
from typing import TYPE_CHECKING, Unpack

import click

from orgos.cli.base import Call, complete_role, completing, group, say, table, text_or_stdin
from orgos.cli.goal_option import goal_id, goal_option
from orgos.core.boot import paths
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import expiry, graph, views
from orgos.features.tasks.board import Board, Task, load_board
from orgos.files import text, times

if TYPE_CHECKING:
    from orgos.features.tasks.moves import AddKeys, EditKeys, MoveKeys

_complete_task = completing(lambda snap: load_board(snap).tasks)
_complete_state = completing(lambda snap: load_board(snap).workflow.states)

_id = click.argument("name", metavar="ID", shell_complete=_complete_task)
_for = click.option("--for", "role", metavar="ROLE", shell_complete=complete_role, help="Only this role's.")
_lease = click.option(
    "--lease", default="", metavar="ID", help="Refuse unless this lease still holds the task."
)
_note = click.option("--note", default="", metavar="TEXT", help="Kept in the task's history, and passed on.")
_checkpoint = click.option(
    "--checkpoint",
    default="",
    metavar="TEXT",
    help="What is done and what is next, for whoever holds it next.",
)

# The options that set the header's key of the same name.
_title = click.option("--title", metavar="TEXT")
_priority = click.option("--priority", metavar="LEVEL", help="critical, high, normal or low.")
_assignee = click.option(
    "--assignee", "--to", "assignee", metavar="ROLE", shell_complete=complete_role, help="Or a department."
)
_depends_on = click.option(
    "--depends-on", multiple=True, metavar="IDS", shell_complete=_complete_task, help="Tasks that come first."
)
_proposal = click.option("--proposal", metavar="PATH", help="What is to be built, from the root.")
_pr = click.option("--pr", metavar="PR", help="Its pull request: 12, owner/repo#12 or the URL.")
_branch = click.option("--branch", metavar="NAME", help="Its local branch, where there is no pull request.")
_release = click.option("--release", metavar="NAME", help="The release that it belongs to, or none.")


@group()
def task() -> None:
    """Add, claim, move and close tasks.

    A task is a Markdown file in company/tasks/, which a person may edit.

    Example:
      orgos task add 'Calendar feed' --priority high
      orgos task ready
    """


@task.command()
@click.argument("title")
@click.option("--body", default="", metavar="TEXT", help="Markdown; - reads standard input.")
@_priority
@_assignee
@_depends_on
@_proposal
@_pr
@_branch
@_release
@goal_option
def add(call: Call, *, title: str, body: str, **keys: Unpack[AddKeys]) -> None:
    """Add a task, and tell the PM.

    Example:
      orgos task add 'Announce the feed' --assignee cmo --depends-on calendar-feed
    """
    from orgos.features.tasks import moves

    body = text_or_stdin(body)
    with call.write() as tx:  # not `act`: adding a task needs no actor
        keys["goal"] = goal_id(tx, keys.get("goal"))
        task = moves.add(tx, title, body, **keys)
        _print_change(call, tx, task, "Added")


@task.command()
@_for
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N.")
def ready(call: Call, *, role: str | None, limit: int | None) -> None:
    """List the work that can be claimed now, by priority.

    With --for, a role's own tasks and those that are nobody's.

    Example:
      orgos task ready --for cto
    """
    with call.read() as snap:
        board = load_board(snap)
        role_id = snap.team.person(role) if role else None
        tasks = board.ready(role_id)[:limit]
        _print_list(call, snap, tasks, if_empty="No task is ready.")
        if not tasks:
            for cycle in graph.find_cycles(board):
                say(f"A dependency cycle keeps these back: {graph.show_cycle(cycle)}. Remove one link.")


@task.command("list")
@_for
@click.option("--status", default="", metavar="STATE", help="Only those in this state.")
def list_(call: Call, *, role: str | None, status: str) -> None:
    """List tasks: open ones by priority, then the closed.

    Example:
      orgos task list --status ci_failed
    """
    with call.read() as snap:
        role_id = snap.team.person(role) if role else None
        tasks = load_board(snap).listing(role_id, status)
        _print_list(call, snap, tasks, if_empty="There is no such task. Add one: orgos task add TITLE")


@task.command()
@_id
def show(call: Call, name: str) -> None:
    """Show a task, with its history.

    Example:
      orgos task show calendar-feed
    """
    with call.read() as snap:
        task = load_board(snap).find(name)
        body = views.body(snap, task)
        history = views.history(snap, task)
        history_lines = "\n".join(_history_line(snap, entry) for entry in history)
        page = "\n\n".join(filter(None, (_summary(snap, task), text.quoted(body), history_lines)))
        page = paths.for_reader(snap, call.reader, page)
        call.show({**views.as_json(snap, task), "body": body, "history": history}, page)


@task.command()
@click.argument("name", metavar="[ID]", required=False, shell_complete=_complete_task)
def claim(call: Call, name: str | None) -> None:
    """Take a task, under a lease that nobody else can get.

    With no ID, the first that is ready for you.

    Example:
      orgos task claim calendar-feed --as cto
    """
    from orgos.features.tasks import leases
    from orgos.features.tasks.branches import checkouts

    # It takes the lock itself, since between machines it must let go of it to push.
    task = leases.claim(call.company, call.actor(), name)
    worktree = checkouts.enter(call.company, task)
    with call.read() as snap:
        _print_change(call, snap, task, "Claimed", checkpoint=task.header.checkpoint)
    if worktree:
        say(worktree)


@task.command()
@_id
@_checkpoint
@_lease
def heartbeat(call: Call, *, name: str, checkpoint: str, lease: str) -> None:
    """Extend your lease, and save your place.

    A run's lease needs no heartbeat for as long as the run lives.

    Example:
      orgos task heartbeat calendar-feed --checkpoint 'Parser done; time zones next.' --as cto
    """
    from orgos.features.tasks import leases

    checkpoint = text_or_stdin(checkpoint)
    with call.act() as tx:
        task = leases.heartbeat(tx, name, checkpoint=checkpoint, lease=lease)
        _print_change(call, tx, task, "Extended")


@task.command()
@_id
@click.option("--failed", is_flag=True, help="Count this as a failed attempt.")
@_note
@_checkpoint
@_lease
def release(call: Call, *, name: str, failed: bool, note: str, checkpoint: str, lease: str) -> None:
    """Give a task back unfinished.

    Example:
      orgos task release calendar-feed --failed --note 'The sandbox has no network.' --as cto
    """
    from orgos.features.tasks import leases

    with call.act() as tx:
        task = leases.release(tx, name, why=note, failed=failed, checkpoint=checkpoint, lease=lease)
        _print_change(call, tx, task, "Released")


@task.command()
@_id
@click.option("--summary", required=True, metavar="TEXT", help="What came of it; - reads standard input.")
@_lease
def close(call: Call, *, name: str, summary: str, lease: str) -> None:
    """Finish a task, and say what that unblocks.

    Example:
      orgos task close calendar-feed --summary 'The feed is at /calendar.ics.' --as cto
    """
    from orgos.features.tasks import moves

    summary = text_or_stdin(summary)
    with call.act() as tx:
        task, unblocked = moves.close(tx, name, summary, lease=lease)
        _print_change(call, tx, task, "Closed", unblocked=unblocked)


@task.command()
@_id
@click.argument("status", shell_complete=_complete_state)
@_pr
@_branch
@_assignee
@_proposal
@click.option(
    "--report", metavar="FILE", type=click.Path(), help="QA's Markdown report; - reads standard input."
)
@_note
@_lease
def move(
    call: Call, *, name: str, status: str, report: str | None, note: str, lease: str, **keys: Unpack[MoveKeys]
) -> None:
    """Move a task to another state, and wake who is told.

    Example:
      orgos task move calendar-feed approved --assignee cto --as cpo
      orgos task move calendar-feed pr_submitted --pr 12 --as cto
      orgos task move calendar-feed pr_submitted --branch feed --as cto
      orgos task move calendar-feed qa_fail --report feed-qa.md --as qa
    """
    from orgos.features.tasks import moves, qa

    # Standard input is read first, since waiting for it must not hold the company's lock.
    qa_report = qa.Report(text=text_or_stdin(report)) if report == "-" else None
    with call.act() as tx:
        if report and report != "-":
            qa_report = qa.find_report(tx, report)
        task = moves.move(tx, name, status, note=note, report=qa_report, lease=lease, **keys)
        _print_change(call, tx, task, "Moved", unblocked=moves.unblocked(load_board(tx), task))


@task.command()
@_id
@_title
@click.option("--body", metavar="TEXT", help="Replaces the text below the header; - reads standard input.")
@_priority
@_assignee
@_depends_on
@_proposal
@_pr
@_branch
@_release
@goal_option
def edit(call: Call, *, name: str, body: str | None, **keys: Unpack[EditKeys]) -> None:
    """Change a task's keys or its body, and no other byte.

    An empty value removes a key. --depends-on replaces the whole list.

    Example:
      orgos task edit calendar-feed --priority high --as cpo
    """
    from orgos.features.tasks import moves

    # For an option that may be repeated and is absent, click gives (), which would remove the key.
    depends_on = keys.pop("depends_on") or None
    wanted: EditKeys = {"depends_on": depends_on, **keys}
    if body is not None:
        body = text_or_stdin(body)
    with call.act() as tx:
        wanted["goal"] = goal_id(tx, keys.get("goal"))
        task = moves.edit(tx, name, body, **wanted)
        _print_change(call, tx, task, "Edited")


@task.command()
@_id
def retry(call: Call, name: str) -> None:
    """Reopen a dead letter, with all its attempts.

    Example:
      orgos task retry calendar-feed
    """
    from orgos.features.tasks import leases

    with call.act() as tx:
        task = leases.retry(tx, name)
        _print_change(call, tx, task, "Reopened")


def _print_change(
    call: Call,
    snap: Snapshot,
    task: Task,
    verb: str,
    *,
    unblocked: list[Task] | None = None,
    checkpoint: str = "",
) -> None:
    """What a command did to a task. Only those that can close one pass `unblocked`."""
    data: dict[str, object] = dict(views.as_json(snap, task))
    lines = [f"{verb} {task.id}. It is {_status_in_words(snap, load_board(snap), task)}."]
    if checkpoint:
        lines.append(f"Last checkpoint:\n{text.quoted(checkpoint)}")
    if unblocked is not None:
        data["unblocked"] = [other.id for other in unblocked]
        lines += [f"Unblocked {other.id}: {other.title}" for other in unblocked]
    call.show(data, "\n".join(lines))
    if task.header.proposal or task.local_branch:
        from orgos.features.tasks import checks

        if message := checks.missing_proposal(snap, task):
            say(f"warning: proposal: {message}")
        if message := checks.missing_ci(load_board(snap), task):
            say(f"warning: {message}")


def _print_list(call: Call, snap: Snapshot, tasks: list[Task], *, if_empty: str) -> None:
    board = load_board(snap)
    if call.json:
        # A task to a line: indenting would take Python's slow encoder, which thousands of tasks would feel.
        encode = json.JSONEncoder(ensure_ascii=False).encode
        lines = ",\n".join(encode(views.as_json(snap, task)) for task in tasks)
        click.echo(f"[\n{lines}\n]" if lines else "[]")
    else:
        rows = (
            (
                task.id,
                task.header.priority,
                _status_in_words(snap, board, task),
                board.assignee(task) or None,
                task.title,
            )
            for task in tasks
        )
        call.show(None, table(("id", "priority", "status", "assignee", "title"), rows, if_empty))
    if board.unreadable:
        say(f"{text.count(len(board.unreadable), 'file')} in company/tasks/ cannot be read. See: orgos check")


def _status_in_words(snap: Snapshot, board: Board, task: Task) -> str:
    """The status, and whatever keeps the task from being claimed."""
    attempts = task.attempts
    if task.status in board.workflow.closed:
        return task.status
    if attempts.leases and (lease := attempts.lease):
        end = expiry.end_of(snap, lease)
        until = f" until {snap.when(end)}" if end < math.inf else ""
        return f"{task.status}, held by {lease.holder}{until}"
    if attempts.dead:
        return f"{task.status}, a dead letter"
    if attempts.not_before > snap.now:
        return f"{task.status}, back in {times.span(attempts.not_before - snap.now)}"
    if blockers := board.blockers(task):
        listed = text.one_line(", ".join(blockers), limit=40)
        return f"{task.status}, blocked by {listed}"
    return task.status


def _summary(snap: Snapshot, task: Task) -> str:
    board = load_board(snap)
    facts = {
        "assignee": board.assignee(task),
        "depends_on": ", ".join(board.dependencies(task)),
        "proposal": task.header.proposal,
        "pr": task.header.pr,
        "branch": task.header.branch,
        "release": task.header.release,
        "report": task.header.report,
        "checkpoint": task.header.checkpoint,
        "path": task.path,
    }
    lines = [f"# {task.title}", f"{task.id}: {task.header.priority}, {_status_in_words(snap, board, task)}"]
    lines += [f"{key}: {text.one_line(value, limit=2000)}" for key, value in facts.items() if value]
    return "\n".join(lines)


def _history_line(snap: Snapshot, entry: views.HistoryEntry) -> str:
    when = snap.when(times.from_iso(entry["at"]))
    line = f"- {when} {entry['actor']}, {entry['what']}"
    if entry["note"]:
        note = text.one_line(entry["note"], limit=20_000)
        line += f": {note}"
    return line
