"""`orgos task`. What changes a task is imported where it is used, so that listing stays quick."""

import json
from collections.abc import Callable
from typing import Any

import click

from orgos.cli.base import Call, complete_role, completing, group, say, table, text_or_stdin
from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks import graph, views
from orgos.features.tasks.board import Task, load_board
from orgos.files import text, times

_tasks = completing(lambda snap: load_board(snap).tasks)
_id = click.argument("name", metavar="ID", shell_complete=_tasks)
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
_KEYS = {
    "title": click.option("--title", metavar="TEXT"),
    "priority": click.option("--priority", metavar="LEVEL", help="critical, high, normal or low."),
    "assignee": click.option(
        "--assignee", metavar="ROLE", shell_complete=complete_role, help="Or a department."
    ),
    "depends_on": click.option(
        "--depends-on", multiple=True, metavar="IDS", shell_complete=_tasks, help="Tasks that come first."
    ),
    "proposal": click.option("--proposal", metavar="PATH", help="What is to be built, from the root."),
    "pr": click.option("--pr", metavar="PR", help="Its pull request: 12, owner/repo#12 or the URL."),
    "release": click.option("--release", metavar="NAME", help="The release that it belongs to, or none."),
}


def _keys(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for name in reversed(names):
            function = _KEYS[name](function)
        return function

    return decorate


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
@_keys("priority", "assignee", "depends_on", "proposal", "pr", "release")
def add(call: Call, title: str, body: str, **keys: Any) -> None:
    """Add a task, and tell the PM.

    Example:
      orgos task add 'Announce the feed' --assignee cmo --depends-on calendar-feed
    """
    from orgos.features.tasks import moves

    body = text_or_stdin(body)
    with call.write() as tx:
        _show(call, tx, moves.add(tx, title, body, **keys), "Added")


@task.command()
@_for
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N.")
def ready(call: Call, role: str | None, limit: int | None) -> None:
    """List the work that can be claimed now, by priority.

    With --for, a role's own tasks and those that are nobody's.

    Example:
      orgos task ready --for cto
    """
    with call.read() as snap:
        found = load_board(snap).ready(role and snap.team.person(role))[:limit]
        _list(call, snap, found, "No task is ready.")
        for circle in [] if found else graph.circles(load_board(snap)):
            say(f"A dependency cycle keeps these back: {graph.drawn(circle)}. Remove one link.")


@task.command("list")
@_for
@click.option("--status", default="", metavar="STATE", help="Only those in this state.")
def list_(call: Call, role: str | None, status: str) -> None:
    """List tasks: open ones by priority, then the closed.

    Example:
      orgos task list --status ci_failed
    """
    with call.read() as snap:
        found = load_board(snap).listing(role and snap.team.person(role), status)
        _list(call, snap, found, "There is no such task. Add one: orgos task add TITLE")


@task.command()
@_id
def show(call: Call, name: str) -> None:
    """Show a task, with its history.

    Example:
      orgos task show calendar-feed
    """
    with call.read() as snap:
        found = load_board(snap).find(name)
        data, body, history = views.as_json(snap, found), views.body(snap, found), views.history(snap, found)
        keys = ("assignee", "depends_on", "proposal", "pr", "release", "report", "checkpoint", "path")
        facts = (f"{key}: {text.one_line(_plain(data[key]), 2000)}" for key in keys if data[key])
        past = (
            f"- {snap.when(times.from_iso(step['at']))} {step['actor']}, {step['what']}"
            + (f": {text.one_line(step['note'] or '', 20_000)}" if step["note"] else "")
            for step in history
        )
        head = [f"# {found.title}", f"{found.id}: {found.header.priority}, {_standing(snap, found)}", *facts]
        page = "\n\n".join(filter(None, ("\n".join(head), text.quoted(body), "\n".join(past))))
        call.show(data | {"body": body, "history": history}, page)


@task.command()
@click.argument("name", metavar="[ID]", required=False, shell_complete=_tasks)
def claim(call: Call, name: str | None) -> None:
    """Take a task, under a lease that nobody else can get.

    With no ID, the first that is ready for you.

    Example:
      orgos task claim calendar-feed --as cto
    """
    from orgos.features.tasks import leases

    found = leases.claim(call.company, call.actor(), name)
    with call.read() as snap:
        _show(call, snap, found, "Claimed")


@task.command()
@_id
@_checkpoint
@_lease
def heartbeat(call: Call, name: str, checkpoint: str, lease: str) -> None:
    """Extend your lease, and save your place.

    A run's lease needs no heartbeat for as long as the run lives.

    Example:
      orgos task heartbeat calendar-feed --checkpoint 'Parser done; time zones next.' --as cto
    """
    from orgos.features.tasks import leases

    checkpoint = text_or_stdin(checkpoint)
    with call.act() as tx:
        _show(call, tx, leases.heartbeat(tx, name, checkpoint, lease), "Extended")


@task.command()
@_id
@click.option("--failed", is_flag=True, help="Count this as a failed attempt.")
@_note
@_checkpoint
@_lease
def release(call: Call, name: str, failed: bool, note: str, checkpoint: str, lease: str) -> None:
    """Give a task back unfinished.

    Example:
      orgos task release calendar-feed --failed --note 'The sandbox has no network.' --as cto
    """
    from orgos.features.tasks import leases

    with call.act() as tx:
        found = leases.release(tx, name, note, failed=failed, checkpoint=checkpoint, lease=lease)
        _show(call, tx, found, "Released")


@task.command()
@_id
@click.option("--summary", required=True, metavar="TEXT", help="What came of it; - reads standard input.")
@_lease
def close(call: Call, name: str, summary: str, lease: str) -> None:
    """Finish a task, and say what that unblocks.

    Example:
      orgos task close calendar-feed --summary 'The feed is at /calendar.ics.' --as cto
    """
    from orgos.features.tasks import moves

    summary = text_or_stdin(summary)
    with call.act() as tx:
        found, freed = moves.close(tx, name, summary, lease)
        _show(call, tx, found, "Closed", freed)


@task.command()
@_id
@click.argument("status", shell_complete=completing(lambda snap: load_board(snap).workflow.states))
@_keys("pr", "assignee", "proposal")
@click.option(
    "--report", metavar="FILE", type=click.Path(), help="QA's Markdown report; - reads standard input."
)
@_note
@_lease
def move(call: Call, name: str, status: str, report: str | None, note: str, lease: str, **keys: Any) -> None:
    """Move a task to another state, and wake who is told.

    Example:
      orgos task move calendar-feed approved --assignee cto --as cpo
      orgos task move calendar-feed pr_submitted --pr 12 --as cto
      orgos task move calendar-feed qa_fail --report feed-qa.md --as qa
    """
    from orgos.features.tasks import moves, qa

    piped = qa.Report(text=text_or_stdin("-")) if report == "-" else None
    with call.act() as tx:
        found = moves.move(
            tx, name, status, note, piped or (qa.given(tx, report) if report else None), lease, **keys
        )
        _show(call, tx, found, "Moved", moves.unblocked(load_board(tx), found))


@task.command()
@_id
@_keys(*_KEYS)
def edit(call: Call, name: str, depends_on: tuple[str, ...], **keys: Any) -> None:
    """Change keys of a task's header, and no other byte.

    An empty value removes a key. --depends-on replaces the whole list.

    Example:
      orgos task edit calendar-feed --priority high --as cpo
    """
    from orgos.features.tasks import moves

    with call.act() as tx:
        _show(call, tx, moves.edit(tx, name, depends_on=depends_on or None, **keys), "Edited")


@task.command()
@_id
def retry(call: Call, name: str) -> None:
    """Reopen a dead letter, with all its attempts.

    Example:
      orgos task retry calendar-feed
    """
    from orgos.features.tasks import leases

    with call.act() as tx:
        _show(call, tx, leases.retry(tx, name), "Reopened")


def _show(call: Call, snap: Snapshot, found: Task, did: str, freed: list[Task] | None = None) -> None:
    lines = [f"{did} {found.id}. It is {_standing(snap, found)}."]
    if did == "Claimed" and found.header.checkpoint:
        lines.append(f"Last checkpoint:\n{text.quoted(found.header.checkpoint)}")
    lines += [f"Unblocked {other.id}: {other.title}" for other in freed or ()]
    more = {} if freed is None else {"unblocked": [other.id for other in freed]}
    call.show(views.as_json(snap, found) | more, "\n".join(lines))
    if found.header.proposal:
        from orgos.features.tasks import notices

        if message := notices.missing_proposal(snap, found):
            say(f"warning: proposal: {message}")


def _list(call: Call, snap: Snapshot, found: list[Task], empty: str) -> None:
    tasks = load_board(snap)
    if call.json:
        # A task to a line: indenting would take Python's slow encoder, which thousands of tasks would feel.
        encode = json.JSONEncoder(ensure_ascii=False).encode
        rows = ",\n".join(encode(views.as_json(snap, one)) for one in found)
        click.echo(f"[\n{rows}\n]" if rows else "[]")
    else:
        cells = (
            (t.id, t.header.priority, _standing(snap, t), tasks.assignee(t) or None, t.title) for t in found
        )
        call.show(None, table(("id", "priority", "status", "assignee", "title"), cells, empty))
    if tasks.unreadable:
        say(f"{text.count(len(tasks.unreadable), 'file')} in company/tasks/ cannot be read. See: orgos check")


def _standing(snap: Snapshot, found: Task) -> str:
    tasks, attempts = load_board(snap), found.attempts
    if found.status in tasks.workflow.closed:
        return found.status
    if attempts.leases:
        lease = views.lease_json(snap, found)
        until = lease["until"] and f" until {snap.when(times.from_iso(lease['until']))}"
        return f"{found.status}, held by {lease['holder']}{until or ''}"
    if attempts.dead:
        return f"{found.status}, a dead letter"
    if attempts.not_before > snap.now:
        return f"{found.status}, back in {times.span(attempts.not_before - snap.now)}"
    blockers = tasks.blockers(found)
    return (
        f"{found.status}, blocked by {text.one_line(', '.join(blockers), 40)}" if blockers else found.status
    )


def _plain(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(value)
