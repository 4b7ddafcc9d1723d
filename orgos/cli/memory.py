"""`orgos remember` and `orgos lesson`."""

from typing import TYPE_CHECKING, TypedDict

import click

from orgos.cli.base import Call, command, complete_role, group, text_or_stdin

if TYPE_CHECKING:
    from orgos.features.knowledge.lesson_changes import Change
    from orgos.features.knowledge.lessons import Lesson

_SHORT_COMMIT = 8  # characters
_role_option = click.option("--role", default="", metavar="ROLE", help="For the founder: whose lessons.")


class ChangeJson(TypedDict):
    id: str
    role: str
    added: str | None
    removed: str | None
    run: str | None
    commit: str | None


@command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option(
    "--confidence", default="", metavar="LEVEL", help="high, medium, low, or 0 to 1: keep it for good."
)
def remember(call: Call, words: tuple[str, ...], confidence: str) -> None:
    """Add to your daily note or, with a confidence, to your MEMORY.md.

    Your boots show MEMORY.md, and the notes of today and yesterday.

    Example:
      orgos remember 'The feed is half done: the tests are next' --as cto
      orgos remember 'Deploys fail while the backup runs' --confidence high --as cto
    """
    from orgos.features.knowledge import memory

    entry = text_or_stdin(" ".join(words))
    with call.act() as tx:
        path = memory.remember(tx, entry, confidence)
    call.show({"path": path}, path)


@group()
def lesson() -> None:
    """Keep a role's lessons in its own file, one commit a change.

    Example:
      orgos lesson add 'Run the migration on a copy first' --as cto
      orgos lesson list
    """


@lesson.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@_role_option
def add(call: Call, words: tuple[str, ...], role: str) -> None:
    """Add a lesson to your own role file.

    Example:
      orgos lesson add 'Run the migration on a copy first: the last one locked the table' --as cto
    """
    from orgos.features.knowledge import lessons

    with call.act() as tx:
        change = lessons.add(tx, " ".join(words), role)
    _show_change(call, change)


@lesson.command()
@click.argument("old")
@click.argument("new", metavar="TEXT")
@_role_option
def replace(call: Call, *, old: str, new: str, role: str) -> None:
    """Reword one of your lessons, or drop it with an empty TEXT.

    OLD is its number in `lesson list`, its id, or words that only it has.

    Example:
      orgos lesson replace 1 'Run every migration on a copy first' --as cto
    """
    from orgos.features.knowledge import lessons

    with call.act() as tx:
        change = lessons.replace(tx, old, new, role)
    _show_change(call, change)


@lesson.command()
@click.argument("name", metavar="ID")
def revert(call: Call, name: str) -> None:
    """Undo one change to a role's lessons.

    Example:
      orgos lesson revert l3fa21c
    """
    from orgos.features.knowledge import lessons

    with call.act() as tx:
        change = lessons.revert(tx, name)
    _show_change(call, change)


@lesson.command("list")
@click.argument("role", default="", shell_complete=complete_role)
def list_(call: Call, role: str) -> None:
    """List one role's lessons, or everyone's.

    Example:
      orgos lesson list cto
    """
    from orgos.features.knowledge import lessons

    with call.read() as snap:
        learned = lessons.listing(snap, role)
    listed = "\n".join(map(_lesson_line, learned))
    call.show([entry._asdict() for entry in learned], listed or "No lessons yet.")


def _lesson_line(entry: "Lesson") -> str:
    origin = entry.id or "by hand"
    return f"{entry.role}  {entry.n}. {entry.text} ({origin})"


def _show_change(call: Call, change: "Change") -> None:
    as_json = ChangeJson(
        id=change.id,
        role=change.role,
        added=change.added or None,
        removed=change.removed or None,
        run=change.run or None,
        commit=change.commit or None,
    )
    message = f"{change.id}: changed the lessons of {change.role}."
    if change.owed_on:
        message += " Git cannot take the commit now; orgos makes it after the run, or with its next command."
    elif change.commit:
        message += f" Committed as {change.commit[:_SHORT_COMMIT]}."
    call.show(as_json, message)
