"""`orgos review`, `orgos answer`, `orgos tell` and `orgos attention`."""

import os
import sys
from contextlib import AbstractContextManager

import click

from orgos.cli import keys
from orgos.cli.base import Call, command, complete_role, is_interactive, markdown, say, table, text_or_stdin
from orgos.core.reports import queue
from orgos.core.reports.items import Item
from orgos.core.schedule import forecast
from orgos.core.signals import inbox
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.desk import answers, attention, tell, weekly
from orgos.files import text, times
from orgos.files.errors import OrgosError

_KEYS = {"yes": "y", "no": "n", "always": "a", "done": "d", "text": "r"}
_SCREEN = 30  # lines of an item that are shown before `m` is pressed


def _number(written: str) -> int:
    digits = written.strip("#.")
    if not digits.isdecimal() or len(digits) > 9:
        raise ValueError(f"'{text.one_line(written, 40)}' is not an item's number. See: orgos review")
    return int(digits)


def _as_founder(call: Call, doing: str) -> AbstractContextManager[Transaction]:
    """The usual advice to one with no identity, to name their role, would be no remedy here."""
    if not (identity := call.actor()) and not os.environ.get("ORGOS_ROLE"):
        raise OrgosError(f"only the founder can {doing}, at a terminal. Nothing was changed.")
    return call.company.act(identity)


@command()
@click.argument("n", type=_number, required=False)
@click.option("--list", "listing", is_flag=True, help="Print the queue, and ask nothing.")
@click.option("--all", "everything", is_flag=True, help="Snoozed items too.")
def review(call: Call, n: int | None, listing: bool, everything: bool) -> None:
    """Go through all that waits on you.

    On a terminal each item takes one key. With a number, it shows that item whole.

    Example:
      orgos review
      orgos review --list
    """
    with call.read() as snap:
        if n is not None:
            item = answers.find(snap, n)
            page = queue.item_page(snap, item)
            return call.show(queue.as_json(snap, item) | {"text": page}, markdown(page))
        items = snap.memo(queue.everything if everything else queue.waiting)
        asking = is_interactive() and sys.stdout.isatty() and not os.environ.get("ORGOS_ROLE")
        if listing or call.json or not (items and asking):
            return call.show([queue.as_json(snap, item) for item in items], _listing(snap, items))
    with _as_founder(call, "answer the queue") as tx:
        tx.require_founder("answer the queue")
    for place, item in enumerate(items, 1):
        if not _go_through(call, item, f"{place} of {len(items)}"):
            break
    with call.read() as snap:
        left = len(snap.memo(queue.waiting))
    return click.echo(f"\n{text.count(left, 'item')} left." if left else "\nNothing waits on you.")


@command()
@click.argument("n", type=_number)
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
def answer(call: Call, n: int, words: tuple[str, ...]) -> None:
    """Settle an item of the queue by its number.

    TEXT is yes, no, option 2, always or done, each with any note after it;
    snooze 2d; or a reply in your own words.

    Example:
      orgos answer 12 no too risky
      orgos answer 13 snooze 2d
    """
    said = text_or_stdin(" ".join(words))
    with _as_founder(call, "answer the queue") as tx:
        item, message = answers.answer(tx, n, said)
    call.show({"n": n, "kind": item.kind, "id": item.id, "title": item.title, "message": message}, message)


@command("tell")
@click.argument("role", shell_complete=complete_role)
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
def tell_(call: Call, role: str, words: tuple[str, ...]) -> None:
    """Delegate in one line, and wake the role.

    Its reply comes back to your queue.

    Example:
      orgos tell cmo 'Draft the launch post'
    """
    said = text_or_stdin(" ".join(words))
    with _as_founder(call, "tell a role what to do") as tx:
        sent = tell.tell(tx, role, said)
        call.show(inbox.as_json(tx, sent), f"Told {', '.join(sent.to)}: {sent.title}")
        for line in forecast.describe_delivery(tx, sent):
            say(line)


@command("attention")
@click.option("--days", default=7, type=click.IntRange(1, 3660), help="How far to look back; by default 7.")
def attention_(call: Call, days: int) -> None:
    """Show how much got done without you, and what waited.

    Example:
      orgos attention --days 30
    """
    with call.read() as snap:
        report = attention.report(snap, days)
        call.show(weekly.as_json(snap, report), markdown(weekly.render(snap, report)))


def _listing(snap: Snapshot, items: list[Item]) -> str:
    rows = (
        (
            item.n,
            item.kind,
            item.role or None,
            times.span(max(snap.now - item.since, 0)),
            item.blocks or None,
            f"(snoozed until {snap.when(item.snoozed)}) {item.title}" if item.snoozed else item.title,
        )
        for item in items
    )
    lines = [table(("n", "kind", "from", "waited", "blocks", "title"), rows, "Nothing waits on you.")]
    if items:
        first = items[0]  # one with no verbs is mended in a file, and no answer settles it
        verb = next(("done" if verb == "text" else verb for verb in first.verbs), "")
        remedy = f"Settle it: orgos answer {first.n} {verb}" if verb else f"See: {first.command}"
        lines.append(f"\nRead one: orgos review {first.n}    {remedy}")
    if snoozed := len(snap.memo(queue.everything)) - len(items):
        lines.append(f"{snoozed} snoozed: orgos review --list --all")
    return "\n".join(lines)


def _go_through(call: Call, item: Item, place: str) -> bool:
    """Show an item and take keys until it is answered or skipped. False to quit. No lock is held meanwhile."""
    assert item.n
    with call.read() as snap:
        if not (current := next((i for i in snap.memo(queue.everything) if i.n == item.n), None)):
            return True  # settled meanwhile, from chat or by an earlier answer
        lines = markdown(queue.item_page(snap, current)).splitlines()
    shown, rest = [f"\n--- {place}", *lines[:_SCREEN]], lines[_SCREEN:]
    while True:
        with keys.listening():  # before the item is shown, so that no key typed ahead of it counts
            click.echo("".join(f"{line}\n" for line in shown), nl=False)
            key, shown = _key(current, len(rest)), []
        if key in ("q", " "):
            return key == " "
        if key == "m":
            shown, rest = rest, []
        elif words := _words(key):
            try:
                with call.act() as tx:
                    message = answers.answer(tx, item.n, words).message
            except OrgosError as error:
                say(str(error))
            else:
                click.echo(text.printable(message))
                return True


def _key(item: Item, more: int) -> str:
    offered = {_KEYS[verb]: "reply" if verb == "text" else verb for verb in item.verbs}
    offered |= {key.upper(): f"{offered[key]} with a note" for key in "yn" if key in offered}
    offered |= {str(n): f"option {n}" for n in range(1, len(item.options[:9]) + 1)}
    offered |= {"m": f"{more} more lines"} if more else {}
    offered |= {"s": "snooze", " ": "skip", "q": "quit"}
    while True:
        try:
            click.echo("  ".join(f"[{key.strip() or 'space'}] {what}" for key, what in offered.items()))
            key = keys.read()
        except KeyboardInterrupt:
            return "q"
        key = {"\r": " ", "\n": " ", "\x1b": "q", "\x04": "q", "": "q"}.get(key, key)
        if key in offered:
            return key
        click.echo("Nothing was changed. Press just one of these keys:")


def _words(key: str) -> str:
    """What a key says, asking for the rest where there is more. Empty if the founder thinks better of it."""
    if key == "s":
        return f"snooze {click.prompt('Snooze for', default='1d')}"
    if key == "r":
        return str(click.prompt("Reply", default="", show_default=False)).strip()
    verb = next((verb for verb, letter in _KEYS.items() if letter == key.lower()), f"option {key}")
    return f"{verb}: {click.prompt('Note', default='', show_default=False)}" if key.isupper() else verb
