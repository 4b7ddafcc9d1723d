"""`orgos review`, `orgos answer`, `orgos tell` and `orgos attention`."""

import os
import sys
from contextlib import AbstractContextManager

import click

from orgos.cli import review_keys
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

_MOST_DIGITS = 9


def _parse_number(written: str) -> int:
    digits = written.strip("#.")
    if not digits.isdecimal() or len(digits) > _MOST_DIGITS:
        raise ValueError(f"'{text.one_line(written, limit=40)}' is not an item's number. See: orgos review")
    return int(digits)


def _as_founder(call: Call, doing: str) -> AbstractContextManager[Transaction]:
    """Open a transaction for a command that only the founder may give."""
    identity = call.actor()
    # The usual error tells a caller with no identity to name their role, which would be no remedy here.
    if not identity and not os.environ.get("ORGOS_ROLE"):
        raise OrgosError(f"only the founder can {doing}, at a terminal. Nothing was changed.")
    return call.company.act(identity)


@command()
@click.argument("n", type=_parse_number, required=False)
@click.option("--list", "listing", is_flag=True, help="Print the queue, and ask nothing.")
@click.option("--all", "everything", is_flag=True, help="Snoozed items too.")
def review(call: Call, *, n: int | None, listing: bool, everything: bool) -> None:
    """Go through all that waits on you.

    On a terminal each item takes one key. With a number, it shows that item whole.

    Example:
      orgos review
      orgos review --list
    """
    if n is not None:
        _show_item(call, n)
        return
    at_terminal = is_interactive() and sys.stdout.isatty() and not os.environ.get("ORGOS_ROLE")
    with call.read() as snap:
        items = snap.memo(queue.everything if everything else queue.waiting)
        if listing or call.json or not items or not at_terminal:
            call.show([queue.as_json(snap, item) for item in items], _queue_table(snap, items))
            return
    # Whoever may not answer is refused before the first item is shown.
    with _as_founder(call, "answer the queue") as tx:
        tx.require_founder("answer the queue")
    # No transaction is open now, so agents go on working while the founder reads.
    review_keys.go_through(call, items)


@command()
@click.argument("n", type=_parse_number)
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--unsnooze", is_flag=True, help="Bring a snoozed item back now. It takes no TEXT.")
def answer(call: Call, n: int, words: tuple[str, ...], *, unsnooze: bool) -> None:
    """Settle an item of the queue by its number.

    TEXT is yes, no, option 2, always or done, each with any note after it;
    snooze 2d; or a reply in your own words. To a decision, ask and a question
    goes to the role, and decides nothing. `orgos review N` says what each does.

    Example:
      orgos answer 12 no too risky
      orgos answer 12 ask 'What would it cost?'
      orgos answer 13 snooze 2d
    """
    if bool(words) == unsnooze:
        raise click.UsageError("give either TEXT, such as yes or no, or --unsnooze.")
    written = text_or_stdin(" ".join(words))
    with _as_founder(call, "answer the queue") as tx:
        item, message = answers.bring_back(tx, n) if unsnooze else answers.answer(tx, n, written)
    call.show({"n": n, "kind": item.kind, "id": item.id, "title": item.title, "message": message}, message)


@command("tell")
@click.argument("role", shell_complete=complete_role)
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
def tell_(call: Call, role: str, words: tuple[str, ...]) -> None:
    """Delegate in one line, and wake the role.

    Its reply comes back to your queue. Several roles can be named, as cpo,cto.

    Example:
      orgos tell cmo 'Draft the launch post'
    """
    with call.read() as snap:
        role, typed = tell.split_arguments(snap, role, words)
    written = text_or_stdin(typed)
    with _as_founder(call, "tell a role what to do") as tx:
        sent = tell.tell(tx, role, written)
        call.show(inbox.as_json(tx, sent), f"Told {', '.join(sent.to)}: {sent.title}")
        for line in forecast.describe_delivery(tx, sent):
            say(line)


@command("attention")
@click.option(
    "--days", default=7, type=click.IntRange(min=1, max=3660), help="How far to look back; by default 7."
)
def attention_(call: Call, days: int) -> None:
    """Show how much got done without you, and what waited.

    Example:
      orgos attention --days 30
    """
    with call.read() as snap:
        report = attention.measure(snap, days)
        call.show(weekly.as_json(snap, report), markdown(weekly.render(snap, report)))


def _show_item(call: Call, n: int) -> None:
    with call.read() as snap:
        item = answers.find_item(snap, n)
        page = f"{queue.item_page(snap, item)}\n\nYour answers:\n{queue.choices_page(item)}"
        call.show({**queue.as_json(snap, item), "text": page}, markdown(page))


def _queue_table(snap: Snapshot, items: list[Item]) -> str:
    rows = [_queue_row(snap, item) for item in items]
    lines = [table(("n", "kind", "from", "waited", "blocks", "title"), rows, "Nothing waits on you.")]
    if items:
        lines.append(f"\nRead one: orgos review {items[0].n}\n{_how_to_settle(items[0])}")
    if snoozed := len(snap.memo(queue.everything)) - len(items):
        lines.append(f"{snoozed} snoozed: orgos review --list --all")
    return "\n".join(lines)


def _queue_row(snap: Snapshot, item: Item) -> tuple[object, ...]:
    waited = times.span(max(snap.now - item.since, 0))
    title = item.title
    if item.needed_by:
        title = f"(needed by {snap.when(item.needed_by)}) {title}"
    if item.snoozed:
        title = f"(snoozed until {snap.when(item.snoozed)}) {title}"
    return item.n, item.kind, item.role or None, waited, item.blocks or None, title


def _how_to_settle(item: Item) -> str:
    choice = item.suggested
    if choice is None:
        return f"See: {item.command}"  # it is mended in a file, and no answer settles it
    return f"Settle it: orgos answer {item.n} {choice.words}    {text.one_line(choice.effect, limit=300)}"
