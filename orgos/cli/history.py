"""`orgos history`."""

import click

from orgos.cli.base import Call, command, complete_role, say, table
from orgos.features.knowledge import history as journal_history
from orgos.files import times


@command()
@click.argument("name", metavar="[ROLE|ID]", default="")
@click.option(
    "--role", default="", metavar="ROLE", shell_complete=complete_role, help="What it did, and its runs."
)
@click.option("--signal", default="", metavar="ID", help="Its life, and what followed from it.")
@click.option("--task", default="", metavar="ID", help="Its life, and the signals about it.")
@click.option("--since", default="", metavar="WHEN", help="A time, or a duration back from now such as 7d.")
@click.option(
    "--limit",
    default=50,
    type=click.IntRange(min=1, max=10**9),
    metavar="N",
    help="The last N; 50 by default.",
)
def history(call: Call, *, name: str, role: str, signal: str, task: str, since: str, limit: int) -> None:
    """Show the journal, or the part about one role or thing.

    ID is that of a signal, task, run or decision. The oldest comes first.

    Example:
      orgos history --role cto --since 7d
      orgos history --json
    """
    filters = journal_history.Filters(role=role, signal=signal, task=task, since=since)
    with call.read() as snap:
        if name:
            filters = journal_history.narrow_to(snap, filters, name)
        lines = journal_history.lines(snap, filters, limit=limit + 1)  # one more tells whether there are more
    if len(lines) > limit:
        say(f"The last {limit}. For earlier events, raise --limit.")
    shown = lines[-limit:]
    rows = (
        (
            times.show(line.at, snap.zone, "%Y-%m-%d %H:%M"),
            line.actor,
            line.name,
            journal_history.describe(line),
        )
        for line in shown
    )
    call.show([line.data for line in shown], table(("when", "who", "event", "about"), rows, "No events."))
