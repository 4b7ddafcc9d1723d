"""`orgos channel`."""

import click

from orgos.cli.base import Call, group, say, table


@group()
def channel() -> None:
    """List and test the chat channels of company.yaml.

    Example:
      orgos channel list
      orgos channel test
    """


@channel.command("list")
def list_(call: Call) -> None:
    """List the channels, and how many messages wait for each.

    Example:
      orgos channel list
    """
    from orgos.adapters.chat import channels, checking

    with call.read() as snap:
        found, problems = checking.list_channels(snap), list(channels.problems(snap))
    rows = (
        (
            c["name"],
            c["kind"],
            ", ".join(c["for"]),
            "yes" if c["receives"] else "no",
            c["variable"],
            c["waiting"],
        )
        for c in found
    )
    head = ("name", "kind", "for", "receives", "secret in", "waiting")
    call.show(found, table(head, rows, "" if problems else checking.NONE))
    for line in (*problems, *(one["trouble"] for one in found if one["trouble"])):
        say(str(line))


@channel.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def test(call: Call, names: tuple[str, ...]) -> None:
    """Post a test message to each channel, and check that it can receive.

    Exits 1 if one fails. A channel that passes is tried again at the next tick, however long it was down.

    Example:
      orgos channel test
      orgos channel test founder
    """
    from orgos.adapters.chat import checking

    results = checking.test(call.company, call.identity, names)
    lines = (
        f"{'ok    ' if r['ok'] else 'FAILED'}  {r['name']} ({r['kind']}): {r['message']}" for r in results
    )
    call.show(results, "\n".join(lines))
    if not all(result["ok"] for result in results):
        raise click.exceptions.Exit(1)
