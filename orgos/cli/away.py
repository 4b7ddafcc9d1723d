"""`orgos away`."""

import click

from orgos.cli.base import Call, command, complete_role, markdown, say
from orgos.features.away import absence, leaving, wording


@command()
@click.argument("until", nargs=-1, metavar="[DURATION or TIME]")
@click.option(
    "--deputy",
    default="",
    metavar="ROLE",
    shell_complete=complete_role,
    help="Who gets your signals meanwhile.",
)
@click.option("--end", is_flag=True, help="Come back now, and read what happened.")
def away(call: Call, *, until: tuple[str, ...], deputy: str, end: bool) -> None:
    """Take time off, and come back to one page.

    What waits on you does not turn late or expire, and chat pushes only what is critical. Run it again
    to change the time and the deputy, or with nothing after it to see them.

    Example:
      orgos away 10d --deputy cpo
      orgos away --end
    """
    if end and (until or deputy):
        raise click.UsageError("--end takes no time and no deputy.")
    if deputy and not until:
        raise click.UsageError("Say for how long, as in: orgos away 10d --deputy ROLE")
    if end:
        _come_back(call)
    elif until:
        with call.act() as tx:
            leaving.leave(tx, " ".join(until), deputy)
            call.show(leaving.as_json(tx, absence.current(tx)), wording.for_founder(tx))
    else:
        with call.read() as snap:
            call.show(leaving.as_json(snap, absence.current(snap)), wording.for_founder(snap))


def _come_back(call: Call) -> None:
    with call.act() as tx:
        account = leaving.come_back(tx)
        data = {**leaving.as_json(tx, absence.latest(tx)), "path": account.path, "text": account.text}
    call.show(data, markdown(account.text))
    say(f"Saved {account.path}")
