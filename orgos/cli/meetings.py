"""`orgos meeting`."""

import os

import click

from orgos.cli.base import Call, complete_role, completing, group, say, table, text_or_stdin
from orgos.cli.running import stoppable
from orgos.core.state.snapshot import command
from orgos.features.meetings import attending, calling, record, showing, transcript
from orgos.features.meetings.record import Meeting
from orgos.files import text
from orgos.files.errors import OrgosError

_complete_meeting = completing(lambda snap: [meeting.id for meeting in record.open_meetings(snap)])
_meeting_id = click.argument("name", metavar="ID", shell_complete=_complete_meeting)


@group("meeting")
def meeting_() -> None:
    """Let roles talk a matter over, and make work of it.

    Example:
      orgos meeting start 'Do we charge from May?' --with cpo,cmo,cto --wait
    """


@meeting_.command()
@click.argument("topic")
@click.option(
    "--with",
    "members",
    multiple=True,
    required=True,
    metavar="ROLES",
    shell_complete=complete_role,
    help="Roles or departments, in the order in which they speak.",
)
@click.option(
    "--chair", default="", metavar="ROLE", shell_complete=complete_role, help="By default the first named."
)
@click.option(
    "--rounds",
    default=calling.DEFAULT_ROUNDS,
    type=click.IntRange(min=1, max=calling.MAX_ROUNDS),
    metavar="N",
    help=f"The most turns that each member has; {calling.DEFAULT_ROUNDS} by default.",
)
@click.option("--wait", is_flag=True, help="Hold it now, with no scheduler, and print each turn.")
def start(call: Call, *, topic: str, members: tuple[str, ...], chair: str, rounds: int, wait: bool) -> None:
    """Call a meeting. You get its conclusion as a signal.

    Each turn is a run, which the scheduler starts. With --wait it exits 1 if there is no conclusion.

    Example:
      orgos meeting start 'Do we charge from May?' --with cpo,cmo,cto --rounds 2
    """
    _refuse_waiting_in_a_run(wait=wait)
    invitation = calling.Invitation(
        topic=text_or_stdin(topic), members=text.between_commas(members), chair=chair, rounds=rounds
    )
    with call.act() as tx:
        meeting = calling.start(tx, invitation)
    say(f"Called {meeting.id}, with {', '.join(meeting.members)}. The chair is {meeting.chair}.")
    if wait:
        _attend(call, meeting)
    else:
        _report(call, meeting, result=meeting.id)


@meeting_.command("say")
@_meeting_id
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
def say_(call: Call, name: str, words: tuple[str, ...]) -> None:
    """Speak in a meeting, out of turn.

    Every later turn reads it. A member that you mention speaks next, if it has a turn left.

    Example:
      orgos meeting say do-we-charge '@cto what would billing take?'
    """
    remark = text_or_stdin(" ".join(words))
    with call.act() as tx:
        meeting = calling.say(tx, name, remark)
    say(showing.describe_remark(meeting))
    _report(call, meeting)


@meeting_.command()
@_meeting_id
def show(call: Call, name: str) -> None:
    """Show all that was said, and the conclusion.

    Example:
      orgos meeting show do-we-charge
    """
    with call.read() as snap:
        meeting = record.find(snap, name)
        call.show(showing.as_json(snap, meeting), showing.describe(snap, meeting))


@meeting_.command("list")
@click.option(
    "--limit", default=50, type=click.IntRange(min=1, max=10**9), metavar="N", help="50 by default."
)
def list_(call: Call, limit: int) -> None:
    """List the meetings, the newest first.

    Example:
      orgos meeting list
    """
    with call.read() as snap:
        meetings = record.newest_meetings(snap, limit)
        rows = [
            (it.id, snap.when(it.started), it.state, len(it.turns), ", ".join(it.members), it.title)
            for it in meetings
        ]
        empty = "No meetings yet. Call one with: orgos meeting start TOPIC --with a,b"
        words = table(("id", "when", "state", "turns", "members", "topic"), rows, empty)
        call.show([showing.as_json(snap, meeting) for meeting in meetings], words)


@meeting_.command()
@_meeting_id
@click.option("--wait", is_flag=True, help="Run the chair now, and print the conclusion.")
def end(call: Call, name: str, *, wait: bool) -> None:
    """End the discussion, and have the chair conclude.

    A turn that is going is finished first. It is for the founder, the caller and the chair.

    Example:
      orgos meeting end do-we-charge --wait
    """
    _refuse_waiting_in_a_run(wait=wait)
    with call.act() as tx:
        meeting = calling.end(tx, name)
    say(f"The discussion in {meeting.id} is over.")
    if wait:
        _attend(call, meeting)
    else:
        _report(call, meeting)


def _refuse_waiting_in_a_run(*, wait: bool) -> None:
    if wait and os.environ.get("ORGOS_ROLE"):
        raise OrgosError(
            "a run cannot wait for a meeting. Leave out --wait: the conclusion comes as a signal."
        )


def _report(call: Call, meeting: Meeting, result: str = "") -> None:
    with call.read() as snap:
        say(showing.describe_progress(snap, meeting))
        call.show(showing.as_json(snap, meeting), result)
    if not meeting.ending:
        say(f"The scheduler runs the turns. Follow them with: {command('meeting show', meeting.id)}")


class _Printer:
    """Prints each new turn, and each change in what the meeting waits for."""

    def __init__(self, call: Call, meeting: Meeting) -> None:
        self._call = call
        # Those of a meeting that was just called are all news: a member may be absent from the start.
        self._printed = {turn.event for turn in meeting.turns if turn.kind != "absent"}
        self._progress = ""

    def __call__(self, meeting: Meeting, progress: str) -> None:
        for turn in meeting.turns:
            if turn.event not in self._printed and not self._call.json:
                self._call.show(None, transcript.describe_turn(turn))
            self._printed.add(turn.event)
        if progress != self._progress and not meeting.ending:
            say(progress)
        self._progress = progress


def _attend(call: Call, meeting: Meeting) -> None:
    try:
        with stoppable():
            meeting = attending.attend(call.company, meeting.id, _Printer(call, meeting))
    except KeyboardInterrupt:
        say(f"The meeting goes on at the next tick. To end it: {command('meeting end', meeting.id)}")
        raise
    assert meeting.ending
    with call.read() as snap:
        call.show(showing.as_json(snap, meeting), transcript.describe_ending(meeting, meeting.ending))
    click.get_current_context().exit(0 if meeting.ending.conclusion else 1)
