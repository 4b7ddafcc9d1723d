"""`orgos runs undo`."""

import shlex
from typing import TYPE_CHECKING

import click

from orgos.cli.base import Call, command, is_interactive, say, text_or_stdin
from orgos.core.state import snapshot
from orgos.core.state.roles import FOUNDER
from orgos.files import text

if TYPE_CHECKING:
    from orgos.features.receipts.undo import UndoJson


@command("undo")
@click.argument("run_id", metavar="ID")
@click.option("--note", default="", metavar="TEXT", help="For the role's next boot; - reads standard input.")
@click.option(
    "--file",
    "files",
    multiple=True,
    metavar="PATH",
    help="Restore this file or folder too, though the change may be another's. Repeatable.",
)
@click.option("--all-files", is_flag=True, help="Restore every such file too.")
@click.option(
    "--keep",
    multiple=True,
    metavar="PATH",
    help="Leave this file or folder as it is, such as one that you edited. Repeatable.",
)
@click.option("--dry-run", is_flag=True, help="List what it would undo and keep, and change nothing.")
def undo_(
    call: Call,
    run_id: str,
    *,
    note: str,
    files: tuple[str, ...],
    all_files: bool,
    keep: tuple[str, ...],
    dry_run: bool,
) -> None:
    """Take back what a run did. For the founder.

    It restores the run's files, reopens the signals that it consumed, withdraws those that it sent and its
    waiting questions, and puts its tasks back. It never overwrites a later change, and lists all that it keeps.
    What it replaces goes to .orgos/undone/.

    Example:
      orgos runs undo cto-3fa9 --dry-run
      orgos runs undo cto-3fa9 --note 'Leave the old notes alone.'
    """
    from orgos.features.receipts import undo

    note = text_or_stdin(note)
    with call.read() as snap:
        paths = [undo.path_from_root(snap, typed) for typed in files]
        spared = [undo.path_from_root(snap, typed) for typed in keep]
        if dry_run:
            planned = undo.preview(snap, run_id, files=paths, all_files=all_files, keep=spared, note=note)
            call.show(planned, _describe(planned, dry_run=True))
            return
    if is_interactive() and call.actor() == FOUNDER and not (files or all_files or call.json):
        with call.read() as snap:
            planned = undo.preview(snap, run_id, keep=spared)
        # No lock is held while they think.
        spared += _ask_about_unwatched_files(planned)
        paths = _ask_about_doubtful_files(planned)
    with call.act() as tx:
        done = undo.undo(tx, run_id, files=paths, all_files=all_files, keep=spared, note=note)
    call.show(done, _describe(done, dry_run=False))


def _ask_about_unwatched_files(planned: "UndoJson") -> list[str]:
    """The paths that the founder says to keep."""
    from orgos.features.receipts import showing

    paths = planned["unwatched"]
    if not paths:
        return []
    say(f"{showing.section('Files that changed', paths)}\n{planned['caution']}")
    if click.confirm(
        "Put them all back as they were before the run? If not, you choose each", default=True, err=True
    ):
        return []
    return [path for path in paths if not click.confirm(f"Put back {text.one_line(path)}?", err=True)]


def _ask_about_doubtful_files(planned: "UndoJson") -> list[str]:
    """The paths that the founder confirms."""
    from orgos.features.receipts import showing

    paths = planned["unconfirmed"]
    if not paths:
        return []
    lines = (f"{kept['what']}: {kept['why']}" for kept in planned["kept"] if kept["what"] in paths)
    say(showing.section("These changes may not be the run's", lines))
    question = "Put these files back too, as they were before the run? The rest is undone either way"
    is_confirmed = click.confirm(question, err=True)
    return paths if is_confirmed else []


def _describe(result: "UndoJson", *, dry_run: bool) -> str:
    from orgos.features.receipts import showing

    undone = (f"{entry['what']}: {entry['how']}" for entry in result["undone"])
    kept = (f"{entry['what']}: {entry['why']}" for entry in result["kept"])
    lines = [
        showing.section("Would undo" if dry_run else "Undone", undone)
        or f"Nothing to undo in {result['run']}.",
        showing.section("Would keep" if dry_run else "Kept", kept),
    ]
    if result["caution"]:
        remedy = " To leave a file as it is, add: --keep PATH" if dry_run else ""
        lines.append(result["caution"] + remedy)
    if result["unconfirmed"]:
        example = f"--file {shlex.quote(result['unconfirmed'][0])}"
        naming = snapshot.command("runs undo", result["run"], example)
        lines.append(f"To restore a doubtful file all the same, name it (or pass --all-files): {naming}")
    if result["replaced"] and not dry_run:
        lines.append(f"What was overwritten or removed is kept in {result['replaced']}/.")
    if result["told"] and not dry_run:
        lines.append(f"{result['told']} is told at its next boot.")
    return "\n".join(lines)
