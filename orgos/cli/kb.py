"""`orgos kb`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import click

from orgos.cli.base import Call, Command, complete_role, group, say, table, text_or_stdin
from orgos.files import text

if TYPE_CHECKING:
    from orgos.features.knowledge.find import Result
    from orgos.features.knowledge.kernel import ChangeKind
    from orgos.files.errors import Problem

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_PROBLEMS_NAMED = 3  # of the files that a search had to leave out


class KernelChangeJson(TypedDict):
    path: str
    change: "ChangeKind"
    diff: str


@group()
def kb() -> None:
    """Search, add to and look after the knowledge base.

    Example:
      orgos kb search 'why did we drop the free tier'
      orgos kb review
    """


class _AnyText(Command):
    """A command whose arguments may begin with a dash."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click would read `-what` as a run of short options, one of which is -h. A space before it
        # makes it an argument, and means nothing in a query.
        words = [f" {word}" if re.match("-[^-].", word) else word for word in args]
        return super().parse_args(ctx, words)


@kb.command(cls=_AnyText, context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--limit",
    default=10,
    type=click.IntRange(min=1, max=10_000),
    metavar="N",
    help="At most N; 10 by default.",
)
@click.option(
    "--layer", "layers", multiple=True, metavar="NAME", help="Such as library, memory, runs or a vault."
)
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="With several, a note must have each.")
@click.option(
    "--author", default="", metavar="NAME", shell_complete=complete_role, help="Only what it wrote."
)
@click.option("--since", default="", metavar="WHEN", help="A date, or a duration back from now such as 30d.")
@click.option("--until", default="", metavar="WHEN", help="The last date to include.")
@click.option("--stale", is_flag=True, help="Include expired and superseded notes.")
@click.option(
    "--semantic/--keyword", default=None, help="By meaning too, or not. The default is by company.yaml."
)
def search(
    call: Call,
    *,
    query: tuple[str, ...],
    limit: int,
    layers: tuple[str, ...],
    tags: tuple[str, ...],
    author: str,
    since: str,
    until: str,
    stale: bool,
    semantic: bool | None,
) -> None:
    """Search notes, memory, deliverables, decisions, vaults and past runs.

    Any text is a query. Words in double quotes must stand together.

    Example:
      orgos kb search pricing --layer library --since 90d
      orgos kb search 'what did I try in March' --author cto --json
    """
    from orgos.features.knowledge import find

    _refuse_unknown_options(query)
    options = find.Options(
        limit=limit,
        layers=text.between_commas(layers),
        tags=tags,
        author=author,
        since=since,
        until=until,
        stale=stale,
        semantic=semantic,
    )
    found = find.search(call.company, " ".join(query), options, _show_progress)
    _say_left_out(found.problems)
    if not found.results and not call.json:
        hint = "" if stale else " Expired and superseded notes are searched with --stale."
        say(f"Nothing found.{hint}")
    call.show(found.as_json, "\n\n".join(map(_result_lines, found.results)))


@kb.command()
@click.argument("heading", metavar="[TITLE]", default="")
@click.option(
    "--title", default="", metavar="TEXT", help="The same as TITLE. By default the body's first line."
)
@click.option("--body", default="", metavar="TEXT", help="Markdown; - reads standard input.")
@click.option("--file", type=_FILE, help="Take the body, and any header, from a file.")
@click.option(
    "--type", "note_type", default="", metavar="WORD", help="fact (the default), judgment or market-data."
)
@click.option("--tags", "--tag", multiple=True, metavar="A,B", help="At least one.")
@click.option("--why", default="", metavar="TEXT", help="The reason, which a judgment must give.")
@click.option(
    "--valid-until", default="", metavar="WHEN", help="A date, a duration or never. Market data: 90d."
)
@click.option("--confidence", default="", metavar="LEVEL", help="high, medium, low, or 0 to 1.")
@click.option("--layer", default="inbox", metavar="NAME", help="inbox (the default) or library.")
@click.option("--supersedes", multiple=True, metavar="NOTE", help="The note that this one replaces.")
@click.option(
    "--distinct-from", multiple=True, metavar="NOTE", help="One that reads alike, about something else."
)
def add(
    call: Call,
    *,
    heading: str,
    title: str,
    body: str,
    file: Path | None,
    note_type: str,
    tags: tuple[str, ...],
    why: str,
    valid_until: str,
    confidence: str,
    layer: str,
    supersedes: tuple[str, ...],
    distinct_from: tuple[str, ...],
) -> None:
    """Write a note, unless one says the same already.

    First ask whether it can be derived from what is there. If so, do not store it.

    Example:
      orgos kb add 'Rival charges $12 a seat' --type market-data --tags pricing --as cto
      orgos kb add 'Stay monthly' --type judgment --why 'Clubs budget by term' --tags pricing --as cto
    """
    from orgos.features.knowledge import drafts, writing

    # Beside --title, the argument is the body.
    argument_body = heading if title else ""
    sources = [source for source in (argument_body, body, file) if source]
    if len(sources) > 1:
        raise click.UsageError("Give the note's text once: --body or --file.")
    body = body or argument_body
    draft = drafts.Draft(
        title=title or heading,
        body=text_or_stdin(body),
        type=note_type,
        tags=tags,
        why=why,
        valid_until=valid_until,
        confidence=confidence,
        layer=layer,
        supersedes=supersedes,
        distinct_from=distinct_from,
    )
    if file:
        draft = drafts.from_file(draft, _read(file), str(file))
    elif body == "-":
        draft = drafts.from_file(draft, draft.body, "-")
    added = writing.add(call.company, call.actor(), draft)
    if added.expired:
        say("Stored as expired, by its own date. Only `kb search --stale` finds it.")
    if added.nearest and not call.json:
        say("Stored. Notes on the same subject:")
        say("\n".join(f"  {hit.path}: {hit.title}" for hit in added.nearest))
    call.show(added.as_json(), added.path)


@kb.command()
@click.argument("note")
def promote(call: Call, note: str) -> None:
    """Move a note from the inbox to the library.

    NOTE is its path, its name or the start of its name.

    Example:
      orgos kb promote company/inbox/2026-04-05-rival-prices-3fa2.md --as cto
    """
    from orgos.features.knowledge import writing

    with call.act() as tx:
        path = writing.promote(tx, note)
    call.show({"path": path}, path)


@kb.command()
@click.option("--dry-run", is_flag=True, help="Only list them.")
def review(call: Call, *, dry_run: bool) -> None:
    """List the notes that need a look, and send each owner one signal.

    They are the expired, duplicate, unprocessed, long-untouched and unreadable, and those with a broken link
    or supersession.

    Example:
      orgos kb review --dry-run
      orgos kb review
    """
    from orgos.features.knowledge import review as reviewing

    findings = reviewing.findings(call.company)
    sent = []
    if findings and not dry_run:
        with call.write() as tx:
            sent = reviewing.notify(tx, findings)
        say(f"Sent {text.count(len(sent), 'signal')}." if sent else "Each owner has an open signal already.")
    listed = table(reviewing.Finding._fields, findings, "Nothing to review.")
    call.show({"findings": [finding._asdict() for finding in findings], "signals": sent}, listed)


@kb.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Only show how the kernel differs from its seal.")
def seal(call: Call, *, files: tuple[str, ...], dry_run: bool) -> None:
    """Approve the kernel as it stands. Only the founder can.

    Boots and search serve the sealed text, whatever is done to the files afterwards.

    Example:
      orgos kb seal --dry-run
      orgos kb seal company/kernel/axioms.md
    """
    from orgos.features.knowledge import kernel

    if dry_run:
        with call.read() as snap:
            changes = kernel.changes(snap, files)
    else:
        # Not `act`, which would tell a role to name itself and boot, only to be refused.
        with call.company.write(call.actor()) as tx:
            changes = kernel.seal(tx, files)
    rows = [
        KernelChangeJson(path=change.path, change=change.kind, diff="\n".join(change.diff()))
        for change in changes
    ]
    label = "Not sealed" if dry_run else "Sealed"
    blocks = [f"{label}: {row['path']} ({row['change']})\n{row['diff']}" for row in rows]
    call.show(rows, "\n\n".join(blocks) or "The kernel is as it was sealed.")


@kb.command()
@click.argument("file")
@click.option("--body", metavar="TEXT", help="The file's whole new text; - reads standard input.")
@click.option("--from", "draft", type=_FILE, help="A file that has the new text.")
@click.option("--why", default="", metavar="TEXT", help="The reason, for the founder.")
def propose(call: Call, *, file: str, body: str | None, draft: Path | None, why: str) -> None:
    """Ask the founder to change or add a kernel file. Approval applies and seals it.

    With neither --body nor --from, FILE is itself the new text: an edited
    kernel file, or a draft for the kernel file of the same name.

    Example:
      orgos kb propose pricing --body 'Never discount.' --why 'Buyers learn to wait' --as cpo
      orgos kb propose axioms --from new-axioms.md --why 'The third is unclear' --as cpo
    """
    from orgos.features.decisions import record
    from orgos.features.knowledge import proposals

    if draft and body is not None:
        raise click.UsageError("Give the new text once: --body or --from.")
    content = None
    if draft:
        content = _read(draft)
    elif body is not None:
        content = text_or_stdin(body)
    with call.act() as tx:
        decision, is_new = proposals.propose(tx, file, content, why)
        label = "Asked" if is_new else "Asked already:"
        message = f"{label} {decision.id}. The kernel holds until the founder approves."
        call.show(record.as_json(tx, decision), message)


@kb.command()
def pull(call: Call) -> None:
    """Fast-forward each vault that is a git clone, as the kb-pull job does.

    Example:
      orgos kb pull
    """
    from orgos.features.knowledge import vaults

    pulled = vaults.pull(call.company)
    call.show([vault._asdict() for vault in pulled], vaults.report(pulled))


def _read(file: Path) -> str:
    from orgos.features.knowledge import notes

    return text.read(Path(), str(file), notes.SIZE_LIMIT)


def _refuse_unknown_options(query: tuple[str, ...]) -> None:
    """Alone, `--force` is a query. Beside other words it is a slip."""
    if len(query) == 1:
        return
    for word in query:
        if word.startswith("--") and word[2:3].isalpha() and " " not in word:
            raise click.NoSuchOption(word)


def _say_left_out(problems: list["Problem"]) -> None:
    for problem in problems[:_PROBLEMS_NAMED]:
        say(f"Left out: {problem}")
    if len(problems) > _PROBLEMS_NAMED:
        say(f"And {len(problems) - _PROBLEMS_NAMED} more. See: orgos check")


def _result_lines(result: "Result") -> str:
    stale = (result.stale or "").upper()
    facts = ", ".join(filter(None, (result.layer, result.date, stale)))
    return f"{result.path}\n  {result.title} ({facts})\n  {result.snippet}".rstrip()


def _show_progress(parts: list[str]) -> Iterator[str]:
    with click.progressbar(parts, label="Embedding new text", file=sys.stderr, show_pos=True) as bar:
        yield from bar
