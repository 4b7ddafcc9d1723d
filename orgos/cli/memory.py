"""`orgos remember` and `orgos lesson`."""

from typing import TYPE_CHECKING

import click

from orgos.cli.base import Call, command, complete_role, group, text_or_stdin

if TYPE_CHECKING:
    from orgos.features.knowledge.lessons import Change

_role = click.option("--role", default="", metavar="ROLE", help="For the founder: whose lessons.")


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
    """Keep what a role has learned in its own file, one commit a change.

    Example:
      orgos lesson add 'Run the migration on a copy first' --as cto
      orgos lesson list
    """


@lesson.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@_role
def add(call: Call, words: tuple[str, ...], role: str) -> None:
    """Add a lesson to your own role file.

    Example:
      orgos lesson add 'Run the migration on a copy first: the last one locked the table' --as cto
    """
    from orgos.features.knowledge import lessons

    with call.act() as tx:
        change = lessons.add(tx, " ".join(words), role)
    _show(call, change)


@lesson.command()
@click.argument("old")
@click.argument("new", metavar="TEXT")
@_role
def replace(call: Call, old: str, new: str, role: str) -> None:
    """Reword one of your lessons, or drop it with an empty TEXT.

    OLD is its number in `lesson list`, its id, or words that only it has.

    Example:
      orgos lesson replace 1 'Run every migration on a copy first' --as cto
    """
    from orgos.features.knowledge import lessons

    with call.act() as tx:
        change = lessons.replace(tx, old, new, role)
    _show(call, change)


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
    _show(call, change)


@lesson.command("list")
@click.argument("role", default="", shell_complete=complete_role)
def list_(call: Call, role: str) -> None:
    """List one role's lessons, or everyone's.

    Example:
      orgos lesson list cto
    """
    from orgos.features.knowledge import lessons

    with call.read() as snap:
        found = lessons.listing(snap, role)
    lines = (f"{one.role}  {one.n}. {one.text} ({one.id or 'by hand'})" for one in found)
    call.show([one._asdict() for one in found], "\n".join(lines) or "No lessons yet.")


def _show(call: Call, change: "Change") -> None:
    fields = {
        name: getattr(change, name) or None for name in ("id", "role", "added", "removed", "run", "commit")
    }
    receipt = f"Committed as {change.commit[:8]}." if change.commit else ""
    if change.owed_on:
        receipt = "Git cannot take the commit now; orgos makes it after the run, or with its next command."
    call.show(fields, f"{change.id}: changed the lessons of {change.role}. {receipt}".strip())
