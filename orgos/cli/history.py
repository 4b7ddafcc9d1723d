"""`orgos history`."""

from typing import Any

import click

from orgos.cli.base import Call, command, complete_role, say, table
from orgos.features.knowledge import history as journal
from orgos.files import times


@command()
@click.argument("name", metavar="[ROLE|SIGNAL|TASK]", default="")
@click.option(
    "--role", default="", metavar="ROLE", shell_complete=complete_role, help="What it did, and its runs."
)
@click.option("--signal", default="", metavar="ID", help="Its life, and what followed from it.")
@click.option("--task", default="", metavar="ID", help="Its life, and the signals about it.")
@click.option("--since", default="", metavar="WHEN", help="A time, or a duration back from now such as 7d.")
@click.option(
    "--limit", default=50, type=click.IntRange(1, 10**9), metavar="N", help="The last N; 50 by default."
)
def history(call: Call, name: str, limit: int, **filters: Any) -> None:
    """Show the journal, or a role's, signal's or task's part.

    The oldest comes first.

    Example:
      orgos history --role cto --since 7d
      orgos history --json
    """
    with call.read() as snap:
        found = journal.events(
            snap, limit=limit + 1, **filters | (journal.subject(snap, name) if name else {})
        )
    shown = found[-limit:]
    rows = (
        (times.show(e.at, snap.zone, "%Y-%m-%d %H:%M"), e.actor, e.name, journal.describe(e)) for e in shown
    )
    if len(found) > limit:
        say(f"The last {limit}. For earlier events, raise --limit.")
    call.show([event.data for event in shown], table(("when", "who", "event", "about"), rows, "No events."))
