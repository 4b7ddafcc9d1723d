"""`orgos signal`."""

import click

from orgos.cli.base import Call, complete_role, completing, group, say, table, text_or_stdin
from orgos.core.boot import receipts
from orgos.core.schedule import forecast
from orgos.core.signals import actions, inbox, resolve
from orgos.core.signals.drafts import MAX_HOPS, Draft
from orgos.core.signals.lifecycle import DOTS, Signal
from orgos.core.state.snapshot import Snapshot
from orgos.files import text

_id = click.argument(
    "name", metavar="ID", shell_complete=completing(lambda snap: (s.id for s in inbox.pending(snap)))
)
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
def send(call: Call, kind: str, to: tuple[str, ...], body: str, wake: bool, **fields: str) -> None:
    """Send a signal, and say when its recipient runs next.

    Example:
      orgos signal send --type demand --priority high --title 'Calendar feed' --body 'Eleven asked.'
    """
    recipients = text.between_commas(to)
    draft = Draft(kind, recipients, body=text_or_stdin(body), wake=wake)._replace(**fields)  # type: ignore[arg-type]
    with call.write() as tx:
        sent, new = actions.send(tx, draft)
        _show(call, tx, sent, "Sent" if new else "Open already with that key:")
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
def list_(call: Call, recipient: str | None, everything: bool) -> None:
    """List open and scheduled signals, most urgent first.

    Example:
      orgos signal list --for cto
    """
    with call.read() as snap:
        found = inbox.listing(snap, recipient, everything=everything)
        rows = (
            (
                s.id,
                _standing(snap, s),
                s.priority,
                ", ".join(inbox.waiting_on(snap, s)),
                snap.when(s.due),
                s.title,
            )
            for s in ([] if call.json else found)
        )
        words = table(("id", "state", "priority", "waiting on", "due", "title"), rows, "No signal is open.")
        call.show(lambda: [inbox.as_json(snap, one) for one in found], words)
        if unread := len(inbox.unreadable_files(snap)):
            say(f"{text.count(unread, 'file')} in signals/ cannot be read. See: orgos check")


@signal.command()
@_id
def show(call: Call, name: str) -> None:
    """Show a signal, with the whole of its thread.

    Example:
      orgos signal show calendar-feed
    """
    with call.read() as snap:
        found = inbox.find(snap, name)
        thread = inbox.thread(snap, found)
        data = {**inbox.as_json(snap, found), "thread": [inbox.as_json(snap, one) for one in thread]}
        call.show(data, "\n\n".join(_page(snap, one) for one in thread))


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
        if receipts.edited_since_boot(tx, tx.actor, consumed):
            say("It was edited after your boot. If this asks for more, reopen it:")
            say(text.quoted(inbox.full_text(tx, consumed)))


@signal.command()
@_id
@click.argument("message", metavar="TEXT")
def reply(call: Call, name: str, message: str) -> None:
    """Consume a signal and answer its sender.

    The result is the answer, a signal of its own. - as TEXT reads standard input.

    Example:
      orgos signal reply calendar-feed 'Not this quarter.' --as cpo
    """
    message = text_or_stdin(message)
    with call.act() as tx:
        original, answer = actions.reply(tx, name, message)
        _show(call, tx, answer or original, "Replied with" if answer else "Consumed")
        if not answer and original.hops >= MAX_HOPS:
            say(f"The reply was not sent: this chain has made {MAX_HOPS} hops. The founder's brief says so.")


@signal.command()
@_id
@click.argument("names", metavar="[TO]...", nargs=-1, shell_complete=complete_role)
@click.option("--to", multiple=True, metavar="NAMES", shell_complete=complete_role, help="Who takes over.")
@_note
def forward(call: Call, name: str, names: tuple[str, ...], to: tuple[str, ...], note: str) -> None:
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
@click.argument("name", metavar="ID")
@_note
def reopen(call: Call, name: str, note: str) -> None:
    """Open a closed or expired signal again, with a fresh clock.

    Example:
      orgos signal reopen calendar-feed --as cpo
    """
    with call.act() as tx:
        _show(call, tx, actions.reopen(tx, name, note), "Reopened")


def _show(call: Call, snap: Snapshot, found: Signal, did: str) -> None:
    waiting = ", ".join(inbox.waiting_on(snap, found))
    standing = f"waits on {waiting}, due {snap.when(found.due)}" if waiting else "is closed"
    call.show(lambda: inbox.as_json(snap, found), f"{did} {found.id}. It {standing}.")


def _standing(snap: Snapshot, found: Signal) -> str:
    state, colour = found.state(snap.now), found.colour(snap.now)
    return f"{DOTS[colour]} {colour}" if state == "open" else state


def _page(snap: Snapshot, found: Signal) -> str:
    expires = snap.when(found.expires) if found.expires else "never"
    waiting = ", ".join(inbox.waiting_on(snap, found)) or "nobody"
    lines = [
        f"# {found.title}",
        f"{found.id}: {found.priority} {found.type}{found.sender and ' from '}{found.sender} to {', '.join(found.to)}",
        f"{_standing(snap, found)}, waits on {waiting}.",
        f"Sent {snap.when(found.created)}, due {snap.when(found.due)}, expires {expires}.",
        "",
        text.quoted(inbox.full_text(snap, found)),
        *(
            f"- {snap.when(n.at)} {n.actor}, {n.what}{n.text and ': '}{text.one_line(n.text, 20_000)}"
            for n in found.notes
        ),
    ]
    return "\n".join(lines).strip()
