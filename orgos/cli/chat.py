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
        listed = checking.list_channels(snap)
        problems = list(channels.problems(snap))
    rows = []
    for entry in listed:
        recipients = ", ".join(entry["for"])
        receives = "yes" if entry["receives"] else "no"
        rows.append((entry["name"], entry["kind"], recipients, receives, entry["variable"], entry["waiting"]))
    head = ("name", "kind", "for", "receives", "secret in", "waiting")
    # A channel with a mistake is not listed, so then an empty table does not mean that there is none.
    empty = "" if problems else checking.NO_CHANNEL
    call.show(listed, table(head, rows, empty=empty))
    for problem in problems:
        say(str(problem))
    for entry in listed:
        if entry["trouble"]:
            say(entry["trouble"])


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

    results = checking.test_channels(call.company, call.identity, names)
    lines = []
    for result in results:
        verdict = "ok" if result["ok"] else "FAILED"
        lines.append(f"{verdict:6}  {result['name']} ({result['kind']}): {result['message']}")
    call.show(results, "\n".join(lines))
    if not all(result["ok"] for result in results):
        raise click.exceptions.Exit(1)
