"""`orgos signal`."""

import click

from orgos.cli.base import Call, complete_role, completing, group, say, table, text_or_stdin
from orgos.cli.goal_option import goal_id, goal_option
from orgos.core.boot import boot_records, paths
from orgos.core.schedule import forecast
from orgos.core.signals import actions, inbox, resolve
from orgos.core.signals.drafts import MAX_HOPS, Draft
from orgos.core.signals.lifecycle import DOTS, Note, Signal
from orgos.core.state.snapshot import Snapshot
from orgos.files import text

_complete_id = completing(lambda snap: (pending.id for pending in inbox.pending(snap)))
_id = click.argument("name", metavar="ID", shell_complete=_complete_id)
_note = click.option(
    "--note", default="", metavar="TEXT", help="Kept with the signal, and passed on to what follows."
)


@group()
def signal() -> None:
    """Send, read and consume signals.

    A file written by hand into signals/ behaves exactly as a sent one.

    Example:
      orgos signal send --to cto --title 'The feed is empty'
      orgos signal list --for cto
    """


@signal.command()
@click.option(
    "--type", "kind", default="message", metavar="WORD", help="A type in signals.yaml gives the defaults."
)
@click.option(
    "--to",
    multiple=True,
    metavar="NAMES",
    shell_complete=complete_role,
    help="Roles, departments, founder or all.",
)
@click.option("--priority", default="", metavar="LEVEL", help="critical, high, normal or low.")
@click.option("--title", default="", metavar="TEXT", help="By default the body's first line.")
@click.option("--body", default="", metavar="TEXT", help="Markdown; - reads standard input.")
@click.option("--sla", default="", metavar="WHEN", help="A duration such as 24h, or a time.")
@click.option("--expires", default="", metavar="WHEN", help="A duration, a time, or never.")
@click.option("--not-before", default="", metavar="WHEN", help="Hide it until then.")
@click.option(
    "--key", default="", metavar="TEXT", help="While a signal with this key is open, return that one."
)
@click.option("--wake", is_flag=True, help="Start the recipient now, not at its next slot.")
@click.option(
    "--from", "sender", default="", metavar="TEXT", help="The sender, where no role acts: a script's name."
)
@goal_option
def send(
    call: Call,
    *,
    kind: str,
    to: tuple[str, ...],
    priority: str,
    title: str,
    body: str,
    sla: str,
    expires: str,
    not_before: str,
    key: str,
    wake: bool,
    sender: str,
    goal: str | None,
) -> None:
    """Send a signal, and say when its recipient runs next.

    Example:
      orgos signal send --type demand --priority high --title 'Calendar feed' --body 'Eleven asked.'
    """
    draft = Draft(
        type=kind,
        to=text.between_commas(to),
        title=title,
        body=text_or_stdin(body),
        priority=priority,
        sender=sender,
        sla=sla,
        expires=expires,
        not_before=not_before,
        wake=wake,
        key=key,
    )
    with call.write() as tx:
        sent, is_new = actions.send(tx, draft._replace(goal=goal_id(tx, goal) or ""))
        _show(call, tx, sent, "Sent" if is_new else "Open already with that key:")
        for line in forecast.describe_delivery(tx, sent):
            say(line)
        if near := resolve.mistyped(tx, sent.type):
            say(f"The type '{sent.type}' is not declared. Did you mean '{near}'?")


@signal.command("list")
@click.option(
    "--for",
    "recipient",
    metavar="NAME",
    shell_complete=complete_role,
    help="Only what waits on this recipient.",
)
@click.option("--all", "everything", is_flag=True, help="Closed, expired and withdrawn ones too.")
def list_(call: Call, *, recipient: str | None, everything: bool) -> None:
    """List open and scheduled signals, most urgent first.

    Example:
      orgos signal list --for cto
    """
    with call.read() as snap:
        listed = inbox.listing(snap, recipient, everything=everything)
        # Thousands of signals make either form costly, so only the one that is printed is made.
        words = "" if call.json else _table(snap, listed)
        call.show(lambda: [inbox.as_json(snap, one) for one in listed], words)
        if unreadable := len(inbox.unreadable_files(snap)):
            say(f"{text.count(unreadable, 'file')} in signals/ cannot be read. See: orgos check")


@signal.command()
@_id
def show(call: Call, name: str) -> None:
    """Show a signal, with the whole of its thread.

    Example:
      orgos signal show calendar-feed
    """
    with call.read() as snap:
        named = inbox.find(snap, name)
        thread = inbox.thread(snap, named)
        data = {**inbox.as_json(snap, named), "thread": [inbox.as_json(snap, one) for one in thread]}
        pages = [paths.for_reader(snap, call.reader, _page(snap, one), author=one.sender) for one in thread]
        call.show(data, "\n\n".join(pages))


@signal.command()
@_id
@_note
def done(call: Call, name: str, note: str) -> None:
    """Consume a signal. It closes once every recipient has.

    Example:
      orgos signal done calendar-feed --note 'Specified in T-12' --as cpo
    """
    note = text_or_stdin(note)
    with call.act() as tx:
        consumed = actions.done(tx, name, note)
        _show(call, tx, consumed, "Consumed")
        if boot_records.edited_since_boot(tx, tx.actor, consumed):
            say("It was edited after your boot. If this asks for more, reopen it:")
            say(text.quoted(inbox.full_text(tx, consumed)))


@signal.command()
@_id
@click.argument("message", metavar="TEXT")
def reply(call: Call, name: str, message: str) -> None:
    """Answer the other side of a signal's thread.

    A signal that waits on you is consumed. The result is the answer, a signal of its own.
    - as TEXT reads standard input.

    Example:
      orgos signal reply calendar-feed 'Not this quarter.' --as cpo
    """
    message = text_or_stdin(message)
    with call.act() as tx:
        original, answer = actions.reply(tx, name, message)
        if answer:
            recipients = ", ".join(answer.to)
            _show(call, tx, answer, f"Replied to {recipients} with")
        else:
            _show(call, tx, original, "Consumed")
        if not answer and original.hops >= MAX_HOPS:
            say(f"The reply was not sent: this chain has made {MAX_HOPS} hops. The founder's brief says so.")


@signal.command()
@_id
@click.argument("message", metavar="TEXT")
def nudge(call: Call, name: str, message: str) -> None:
    """Wake the roles that a signal waits on. For the founder.

    They get your words in its thread, and the signal stays open. - as TEXT reads standard input.

    Example:
      orgos signal nudge calendar-feed 'Today, please.'
    """
    message = text_or_stdin(message)
    with call.act() as tx:
        nudged = ", ".join(actions.nudge(tx, name, message))
        _show(call, tx, inbox.find(tx, name), f"Sent your words to {nudged}, about")


@signal.command()
@_id
@click.argument("names", metavar="[TO]...", nargs=-1, shell_complete=complete_role)
@click.option("--to", multiple=True, metavar="NAMES", shell_complete=complete_role, help="Who takes over.")
@_note
def forward(call: Call, *, name: str, names: tuple[str, ...], to: tuple[str, ...], note: str) -> None:
    """Pass your share of a signal on. Its clock keeps running.

    Example:
      orgos signal forward calendar-feed --to cto --note 'This is a bug.' --as cpo
    """
    with call.act() as tx:
        _show(call, tx, actions.forward(tx, name, text.between_commas(names + to), note), "Forwarded")


@signal.command()
@_id
@click.argument("when", nargs=-1)
@click.option("--until", "--for", "until", metavar="WHEN", help="The same as WHEN.")
def snooze(call: Call, name: str, when: tuple[str, ...], until: str | None) -> None:
    """Hide a signal from your inbox for a duration, or until a time.

    The default is one day. Its expiry moves out as far; its SLA does not.

    Example:
      orgos signal snooze calendar-feed 2d --as cpo
    """
    with call.act() as tx:
        _show(call, tx, actions.snooze(tx, name, until or " ".join(when) or "1d"), "Snoozed")


@signal.command()
@_id
def unsnooze(call: Call, name: str) -> None:
    """Bring a snoozed signal back now.

    A role ends its own snooze, and the founder everyone's.

    Example:
      orgos signal unsnooze calendar-feed --as cpo
    """
    with call.act() as tx:
        _show(call, tx, actions.bring_back(tx, name), "Brought back")


@signal.command()
@click.argument("name", metavar="ID")
@_note
def reopen(call: Call, name: str, note: str) -> None:
    """Open a closed or expired signal again, with a fresh clock.

    Example:
      orgos signal reopen calendar-feed --as cpo
    """
    with call.act() as tx:
        _show(call, tx, actions.reopen(tx, name, note), "Reopened")


def _show(call: Call, snap: Snapshot, shown: Signal, verb: str) -> None:
    waiting = _waiting_on(snap, shown)
    standing = f"waits on {waiting}, due {snap.when(shown.due)}" if waiting else "is closed"
    call.show(lambda: inbox.as_json(snap, shown), f"{verb} {shown.id}. It {standing}.")


def _table(snap: Snapshot, listed: list[Signal]) -> str:
    rows = (
        (one.id, _state(snap, one), one.priority, _waiting_on(snap, one), snap.when(one.due), one.title)
        for one in listed
    )
    return table(("id", "state", "priority", "waiting on", "due", "title"), rows, empty="No signal is open.")


def _page(snap: Snapshot, shown: Signal) -> str:
    sender = f" from {shown.sender}" if shown.sender else ""
    waiting = _waiting_on(snap, shown) or "nobody"
    expires = snap.when(shown.expires) if shown.expires else "never"
    lines = [
        f"# {shown.title}",
        f"{shown.id}: {shown.priority} {shown.type}{sender} to {', '.join(shown.to)}",
        f"{_state(snap, shown)}, waits on {waiting}.",
        f"Sent {snap.when(shown.created)}, due {snap.when(shown.due)}, expires {expires}.",
        "",
        text.quoted(inbox.full_text(snap, shown)),
        *(_note_line(snap, note) for note in shown.notes),
    ]
    return "\n".join(lines).strip()


def _note_line(snap: Snapshot, note: Note) -> str:
    line = f"- {snap.when(note.at)} {note.actor}, {note.what}"
    return f"{line}: {text.one_line(note.text, actions.NOTE_LIMIT)}" if note.text else line


def _state(snap: Snapshot, shown: Signal) -> str:
    """An open signal shows its colour."""
    state = shown.state(snap.now)
    colour = shown.colour(snap.now)
    return f"{DOTS[colour]} {colour}" if state == "open" else state


def _waiting_on(snap: Snapshot, shown: Signal) -> str:
    return ", ".join(inbox.waiting_on(snap, shown))
