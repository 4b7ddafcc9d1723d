"""`orgos decision` and `orgos propose`."""

from pathlib import Path

import click

from orgos.cli.base import (
    Call,
    command,
    completing,
    group,
    is_interactive,
    markdown,
    say,
    table,
    text_or_stdin,
)
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import (
    asking,
    choices,
    exchange,
    pages,
    proposals,
    record,
    stale,
    standing,
    verdicts,
)
from orgos.features.decisions.record import Decision, Question
from orgos.files import text

_OPTION_LENGTH = 200


def _waiting_ids(snap: Snapshot) -> list[str]:
    return [waiting.id for waiting in record.waiting(snap)]


_id_argument = click.argument("name", metavar="ID", shell_complete=completing(_waiting_ids))
_note_option = click.option("--note", default="", metavar="TEXT", help="Passed on to whoever asked.")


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
@click.option(
    "--option",
    "options",
    multiple=True,
    metavar="TEXT",
    help="One of the choices; repeat it. A question's first is its yes.",
)
@click.option("--recommend", default="", metavar="TEXT", help="An option's number or text, or advice.")
@click.option("--blocks", multiple=True, metavar="TEXT", help="Something that waits for it; repeat it.")
@click.option("--topic", default="", metavar="WORD", help="Such as pricing; gates.yaml makes some one-way.")
@click.option("--body", default="", metavar="TEXT", help="More detail; - reads standard input.")
@click.option(
    "--needed-by",
    default="",
    metavar="TIME",
    help="A time or a duration. Past it you are told; nothing is approved.",
)
def ask(
    call: Call,
    *,
    title: str,
    door: str,
    why: str,
    options: tuple[str, ...],
    recommend: str,
    blocks: tuple[str, ...],
    topic: str,
    body: str,
    needed_by: str,
) -> None:
    """Take a decision through one of the two doors.

    Example:
      orgos decision ask 'Drop the free plan?' --door one-way --why 'It costs more than it brings' \\
        --option 'Drop it' --option 'Cap it' --recommend 2 --blocks 'The launch post' --as cpo
    """
    question = Question(
        title=title,
        why=why,
        door=door,
        options=options,
        recommend=recommend,
        blocks=blocks,
        topic=topic,
        body=text_or_stdin(body),
    )
    with call.act() as tx:
        asked, is_new = asking.ask(tx, question, needed_by=needed_by)
        call.show(record.as_json(tx, asked), _what_happens_next(asked, is_new=is_new))


@decision.command("list")
@click.option("--all", "everything", is_flag=True, help="Settled and two-way ones too.")
def list_(call: Call, *, everything: bool) -> None:
    """List the decisions that wait, oldest first.

    Example:
      orgos decision list --all
    """
    with call.read() as snap:
        decisions = record.history(snap) if everything else record.waiting(snap)
        rows = (
            (each.id, each.question.door, each.state, each.asker or None, _dated_title(snap, each))
            for each in decisions
        )
        listing = table(("id", "door", "state", "from", "title"), rows, "No decision waits.")
        call.show([record.as_json(snap, each) for each in decisions], listing)


@decision.command()
@_id_argument
def show(call: Call, name: str) -> None:
    """Show a decision and its verdict, as the journal has them.

    Example:
      orgos decision show drop-the-free-plan
    """
    with call.read() as snap:
        shown = record.find(snap, name)
        turns = exchange.turns(snap, shown)
        page = f"{pages.page(snap, shown, turns)}\n\nState: **{shown.state}**"
        data = {**record.as_json(snap, shown), "exchange": [turn._asdict() for turn in turns]}
        call.show(data, markdown(page))


@decision.command()
@_id_argument
@click.option("--option", default="", metavar="N", help="By default the recommended one.")
@_note_option
@click.option(
    "--always", is_flag=True, help="For a held action: a standing rule for that role, with any content."
)
def approve(call: Call, *, name: str, option: str, note: str, always: bool) -> None:
    """Approve a decision. Only the founder can.

    Example:
      orgos decision approve drop-the-free-plan --option 2 --note 'From May'
    """
    # A script names who acts, and must not meet a prompt even where it has a terminal.
    is_person = call.is_anonymous and is_interactive()
    if is_person and not option and call.actor():
        option = _ask_which_option(call, name)
    with call.act() as tx:
        settled = verdicts.approve(tx, name, option=option, note=note, always=always)
        confirmation = verdicts.describe(tx, settled)
    if not option and choices.is_yes_unclear(settled.question):
        taken = text.one_line(settled.choice, limit=_OPTION_LENGTH)
        first = text.one_line(settled.question.options[0], limit=_OPTION_LENGTH)
        say(
            f"With no --option this took the recommended option {settled.option} ({taken}), "
            f"and not the question's yes, which is option 1 ({first})."
        )
    call.show(record.as_json(tx, settled), confirmation)


def _ask_which_option(call: Call, name: str) -> str:
    """The number that the founder types, or "" where a plain approval is clear."""
    with call.read() as snap:
        asked = record.find(snap, name)
    question = asked.question
    if asked.state != "waiting" or not choices.is_yes_unclear(question):
        return ""
    say(question.title)
    for number, option in enumerate(question.options, 1):
        mark = " (recommended)" if number == question.recommended else ""
        say(f"{number}. {text.one_line(option, limit=_OPTION_LENGTH)}{mark}")
    numbers = click.IntRange(min=1, max=len(question.options))
    return str(click.prompt("Approve which option?", type=numbers, prompt_suffix=" ", err=True))


@decision.command()
@_id_argument
@_note_option
def reject(call: Call, name: str, note: str) -> None:
    """Reject a decision, or have a two-way one undone. Only the founder can.

    Example:
      orgos decision reject drop-the-free-plan --note 'Too early'
    """
    with call.act() as tx:
        settled = verdicts.reject(tx, name, note)
        confirmation = verdicts.describe(tx, settled)
    call.show(record.as_json(tx, settled), confirmation)


@decision.command()
@_id_argument
@click.option("--note", default="", metavar="TEXT", help="Why, for the founder's brief.")
def withdraw(call: Call, name: str, note: str) -> None:
    """Take back a question of yours that still waits.

    Example:
      orgos decision withdraw drop-the-free-plan --note 'The launch moved' --as cpo
    """
    with call.act() as tx:
        left = stale.withdraw(tx, name, note)
    message = f"Withdrew {left.id}. It has left the founder's queue, and is not approved."
    if left.state == "waiting":
        others = ", ".join(left.askers)
        message = f"You no longer ask {left.id}, and will get no verdict. It still waits, for {others}."
    call.show(record.as_json(tx, left), message)


@decision.command()
@_id_argument
def revoke(call: Call, name: str) -> None:
    """End the standing rule that approves a decision's question.

    Example:
      orgos decision revoke send-the-newsletter-3fa2c1
    """
    with call.act() as tx:
        revoked = standing.revoke(tx, name)
    call.show(record.as_json(tx, revoked), f"It waits for you again from now on: {revoked.question.title}")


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
        target = file if draft else proposals.file_replaced_by(tx, file)
        asked, is_new = proposals.propose(tx, target, content, why)
        call.show(record.as_json(tx, asked), _what_happens_next(asked, is_new=is_new))


def _dated_title(snap: Snapshot, listed: Decision) -> str:
    if listed.needed_by and listed.state == "waiting":
        return f"(needed by {snap.when(listed.needed_by)}) {listed.question.title}"
    return listed.question.title


def _what_happens_next(asked: Decision, *, is_new: bool) -> str:
    """For whoever asked: whether to go ahead, and if not, why."""
    if asked.state == "recorded":
        return f"Recorded {asked.id}. Go ahead."
    if asked.by_rule:
        return f"Approved {asked.id}, by the founder's standing rule. Go ahead."
    opening = "Asked" if is_new else "Asked already:"
    lines = [f"{opening} {asked.id}. It waits for the founder, so do not go ahead."]
    # The other remarks are for the founder.
    lines += [remark for remark in asked.remarks if remark.startswith("One-way")]
    if asked.askers:
        lines.append("The verdict will come as a signal.")
    return "\n".join(lines)
