"""`orgos talk`."""

import os
import sys
import time
from typing import TypedDict

import click

from orgos.cli.base import Call, command, complete_role, is_interactive, markdown, say, text_or_stdin
from orgos.cli.running import stoppable
from orgos.core.runner import runners
from orgos.features.talk import exchange, turns
from orgos.features.talk.exchange import Exchange, Progress
from orgos.files import text
from orgos.files.errors import OrgosError

_ERASE_LINE = "\r\x1b[K"


class TalkJson(TypedDict):
    thread: str
    role: str
    reply: str | None
    run: str | None
    problem: str | None  # why there is no reply


class _SignOfLife:
    """On a terminal, one line that counts the seconds. Anywhere else, only the news that the role is busy."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._last_text = ""

    def show(self, progress: Progress) -> None:
        if sys.stderr.isatty():
            seconds = int(time.monotonic() - self._started)
            click.echo(f"{_ERASE_LINE}{text.one_line(progress.text)}… {seconds}s", nl=False, err=True)
        elif progress.stage == "waiting" and progress.text != self._last_text:
            say(f"{progress.text}.")
        self._last_text = progress.text

    def erase(self) -> None:
        if self._last_text and sys.stderr.isatty():
            click.echo(_ERASE_LINE, nl=False, err=True)


@command()
@click.argument("role", shell_complete=complete_role)
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--new", is_flag=True, help="Start a new thread.")
def talk(call: Call, *, role: str, words: tuple[str, ...], new: bool) -> None:
    """Talk with a role: run it now, and print its answer.

    The next talk goes on in the same thread, until --new or a day's silence. With no TEXT, on a terminal,
    it is a conversation line by line; - reads standard input. Exits 1 if no answer comes.

    Example:
      orgos talk cmo 'Draft the launch post'
      orgos talk cmo 'Shorter'
    """
    if not words and (call.json or not is_interactive()):
        raise click.UsageError("Give the TEXT to say. Only at a terminal can it be left out.")
    # The usual error tells a caller with no identity to name their role, which would be no remedy here.
    if not call.actor() and not os.environ.get("ORGOS_ROLE"):
        raise OrgosError("only the founder can talk with a role, at a terminal. Nothing was sent.")
    if not words:
        _converse(call, role, new=new)
        return
    result = _take_turn(call, role, text_or_stdin(" ".join(words)), new=new)
    click.get_current_context().exit(1 if result.problem else 0)


def _converse(call: Call, name: str, *, new: bool) -> None:
    import readline  # noqa: F401 - importing it gives `input` line editing, and lines of any length

    with call.read() as snap:
        role = snap.team.role(name)
        runners.find_runner(snap, role)  # raises before the founder has typed anything
        earlier = [] if new else turns.current_thread(snap, role.id)
    topic = f", going on from '{earlier[0].title}'" if earlier else ""
    say(f"Talking with {role.id}{topic}. Ctrl-D ends it.")
    while True:
        try:
            line = input("you> ")
        except EOFError:
            say("")
            return
        if line.strip() in ("exit", "quit"):
            return
        if line.strip():
            _take_turn(call, role.id, line, new=new)
            new = False


def _take_turn(call: Call, role: str, words: str, *, new: bool) -> Exchange:
    sign = _SignOfLife()
    try:
        with stoppable():
            result = exchange.talk(call.company, call.identity, role, words, new=new, show_progress=sign.show)
    except KeyboardInterrupt:
        say(f"\nStopped. Your request stays with {role}, and its answer will come to your queue.")
        raise
    finally:
        sign.erase()
    for reply in result.late_replies:
        say(f"{result.role} had answered earlier:\n{text.quoted(reply)}")
    call.show(_as_json(result), markdown(result.reply or ""))
    if result.problem:
        say(f"orgos: {result.problem}")
    exchange.finish(call.company, call.identity, result)
    return result


def _as_json(result: Exchange) -> TalkJson:
    return TalkJson(
        thread=result.thread,
        role=result.role,
        reply=result.reply,
        run=result.run.id if result.run else None,
        problem=result.problem or None,
    )
