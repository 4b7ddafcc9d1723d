"""`orgos decision` and `orgos propose`."""

from pathlib import Path

import click

from orgos.cli.base import Call, command, completing, group, markdown, table, text_or_stdin
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import asking, proposals, record, showing, standing, verdicts
from orgos.features.decisions.record import Decision, Question
from orgos.files import text

_id = click.argument(
    "name", metavar="ID", shell_complete=completing(lambda snap: (d.id for d in record.waiting(snap)))
)
_note = click.option("--note", default="", metavar="TEXT", help="Passed on to whoever asked.")


@group()
def decision() -> None:
    """Record a choice, or put it to the founder.

    Example:
      orgos decision ask 'Use SQLite' --door two-way --why 'One file' --as cto
      orgos decision list
    """


@decision.command()
@click.argument("title")
@click.option(
    "--door", required=True, metavar="DOOR", help="two-way goes ahead at once; one-way waits for the founder."
)
@click.option("--why", required=True, metavar="TEXT", help="The reason.")
@click.option("--option", "options", multiple=True, metavar="TEXT", help="One of the choices; repeat it.")
@click.option("--recommend", default="", metavar="TEXT", help="An option's number or text, or advice.")
@click.option("--blocks", multiple=True, metavar="TEXT", help="Something that waits for it; repeat it.")
@click.option("--topic", default="", metavar="WORD", help="Such as pricing; gates.yaml makes some one-way.")
@click.option("--body", default="", metavar="TEXT", help="More detail; - reads standard input.")
def ask(
    call: Call,
    title: str,
    door: str,
    why: str,
    options: tuple[str, ...],
    recommend: str,
    blocks: tuple[str, ...],
    topic: str,
    body: str,
) -> None:
    """Take a decision through one of the two doors.

    Example:
      orgos decision ask 'Drop the free plan?' --door one-way --why 'It costs more than it brings' \\
        --option 'Drop it' --option 'Cap it' --recommend 2 --blocks 'The launch post' --as cpo
    """
    question = Question(title, why, door, options, recommend, blocks, topic, text_or_stdin(body))
    with call.act() as tx:
        _asked(call, tx, *asking.ask(tx, question))


@decision.command("list")
@click.option("--all", "everything", is_flag=True, help="Settled and two-way ones too.")
def list_(call: Call, everything: bool) -> None:
    """List the decisions that wait, oldest first.

    Example:
      orgos decision list --all
    """
    with call.read() as snap:
        found = record.history(snap) if everything else record.waiting(snap)
        rows = ((d.id, d.question.door, d.state, d.asker or None, d.question.title) for d in found)
        words = table(("id", "door", "state", "from", "title"), rows, "No decision waits.")
        call.show([record.as_json(snap, decision) for decision in found], words)


@decision.command()
@_id
def show(call: Call, name: str) -> None:
    """Show a decision and its verdict, as the journal has them.

    Example:
      orgos decision show drop-the-free-plan
    """
    with call.read() as snap:
        found = record.find(snap, name)
        page = f"{showing.page(snap, found)}\n\nState: **{found.state}**"
        call.show(record.as_json(snap, found), markdown(page))


@decision.command()
@_id
@click.option("--option", default="", metavar="N", help="By default the recommended one.")
@_note
@click.option("--always", is_flag=True, help="For a held action: make it a standing rule for that role.")
def approve(call: Call, name: str, option: str, note: str, always: bool) -> None:
    """Approve a decision. Only the founder can.

    Example:
      orgos decision approve drop-the-free-plan --option 2 --note 'From May'
    """
    with call.act() as tx:
        settled = verdicts.approve(tx, name, option=option, note=note, always=always)
    call.show(record.as_json(tx, settled), verdicts.outcome(settled))


@decision.command()
@_id
@_note
def reject(call: Call, name: str, note: str) -> None:
    """Reject a decision, or have a two-way one undone. Only the founder can.

    Example:
      orgos decision reject drop-the-free-plan --note 'Too early'
    """
    with call.act() as tx:
        settled = verdicts.reject(tx, name, note)
    call.show(record.as_json(tx, settled), verdicts.outcome(settled))


@decision.command()
@_id
def revoke(call: Call, name: str) -> None:
    """End the standing rule that approves a decision's question.

    Example:
      orgos decision revoke send-the-newsletter-3fa2c1
    """
    with call.act() as tx:
        found = standing.revoke(tx, name)
    call.show(record.as_json(tx, found), f"It waits for you again from now on: {found.question.title}")


@command()
@click.argument("file", type=click.Path())
@click.option(
    "--from", "draft", type=click.Path(), metavar="DRAFT", help="The new text; - reads standard input."
)
@click.option("--why", default="", metavar="TEXT", help="The reason.")
def propose(call: Call, file: str, draft: str | None, why: str) -> None:
    """Ask the founder to change a role, a schedule or a protocol.

    FILE stays as it is until the diff is approved. Without --from, FILE is
    itself the new text, for the role or protocol that has the same file name.

    Example:
      orgos propose roles/cmo.md --from new-cmo.md --why 'Posts run long' --as cmo
      orgos propose drafts/schedules.yaml --as secretary
    """
    content = text_or_stdin("-") if draft == "-" else text.read(Path(), draft or file)
    with call.act() as tx:
        target = file if draft else proposals.replaced_by(tx, file)
        _asked(call, tx, *proposals.propose(tx, target, content, why))


def _asked(call: Call, snap: Snapshot, found: Decision, new: bool) -> None:
    if found.state == "recorded":
        lines = [f"Recorded {found.id}. Go ahead."]
    elif found.by_rule:
        lines = [f"Approved {found.id}, by the founder's standing rule. Go ahead."]
    else:
        lines = [
            f"{'Asked' if new else 'Asked already:'} {found.id}. It waits for the founder, so do not go ahead.",
            *(remark for remark in found.remarks if remark.startswith("One-way")),
            "The verdict will come as a signal." if found.askers else "",
        ]
    call.show(record.as_json(snap, found), "\n".join(lines))
