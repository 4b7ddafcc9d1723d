"""`orgos garden`."""

import click

from orgos.cli.base import Call, group
from orgos.features.garden import challenges


@group()
def garden() -> None:
    """Challenge the founder's week, as a reviewer.

    Example:
      orgos garden challenge --quote 'Simple over complex.' --deviation 'A third queue was added' --as cpo
    """


@garden.command()
@click.option(
    "--quote", required=True, metavar="TEXT", help="A whole line of company/context/ or the kernel."
)
@click.option("--deviation", required=True, metavar="TEXT", help="What the founder did that departs from it.")
@click.option(
    "--angle",
    default="values",
    type=click.Choice(list(challenges.ANGLES), case_sensitive=False),
    help="The kind of deviation.",
)
def challenge(call: Call, *, quote: str, deviation: str, angle: str) -> None:
    """Add a challenge to the next Memory Garden's document.

    Example:
      orgos garden challenge --quote 'Simple over complex.' --deviation 'A third queue was added' --as cpo
    """
    with call.act() as tx:
        accepted = challenges.add(tx, quote, deviation, angle)
    call.show(accepted._asdict(), f"Accepted, quoting {accepted.source}.")
