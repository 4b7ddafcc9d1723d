"""Talk: a conversation with one role, a meeting, or the form that calls one."""

from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.schedule import jobs, runs
from orgos.core.schedule.events import RunStarted
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state import machines
from orgos.core.state.roles import FOUNDER, Role
from orgos.core.state.snapshot import Snapshot
from orgos.features.meetings import calling, order, record, showing, transcript
from orgos.features.meetings.record import Meeting, Turn
from orgos.features.talk import endings, turns
from orgos.features.talk.events import TalkSaid
from orgos.files import text
from orgos.web import warm_signals
from orgos.web.address import Address, link
from orgos.web.pages import role_states
from orgos.web.rendering import Frame, Page

_MEETINGS_LISTED = 15
_TURNS_SHOWN = 40


class ShownTurn(NamedTuple):
    """A turn of a conversation or a meeting."""

    id: str
    speaker: str
    at: float
    text: str
    href: str = ""  # of its signal or its run
    is_aside: bool = False  # orgos's own words, as for a pass


class Progress(NamedTuple):
    """What the founder's last words wait for."""

    words: str
    run: str = ""  # the run that those speak of


class Conversation(NamedTuple):
    role: Role
    turns: list[ShownTurn]
    thread_href: str  # where there are more turns than are shown
    unread: list[str]  # the ids of replies that also wait in the queue
    is_over: bool  # the next words start a new thread
    progress: Progress | None
    elsewhere: str  # the other machine that runs the role, or ""
    obstacle: role_states.Obstacle | None  # that keeps it from starting


class ShownMeeting(NamedTuple):
    meeting: Meeting
    turns: list[ShownTurn]
    progress: str
    can_be_held_here: bool


class _Values(TypedDict):
    roles: list[Role]
    running: set[str]
    meetings: list[Meeting]
    conversation: Conversation | None
    shown_meeting: ShownMeeting | None
    default_rounds: int
    max_rounds: int


def read_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        listed = [*record.open_meetings(snap), *record.newest_meetings(snap, _MEETINGS_LISTED)]
        values = _Values(
            roles=list(snap.team.roles.values()),
            running={run.role for run in tick.running(snap)},
            meetings=list({meeting.id: meeting for meeting in listed}.values()),
            conversation=_conversation(snap, snap.team.role(here["role"])) if here["role"] else None,
            shown_meeting=_shown_meeting(snap, here["meeting"]) if here["meeting"] else None,
            default_rounds=calling.DEFAULT_ROUNDS,
            max_rounds=calling.MAX_ROUNDS,
        )
        return Page("talk.html", Frame(snap), values)


def _conversation(snap: Snapshot, role: Role) -> Conversation:
    """The latest one, even if it is too old to go on in."""
    said = snap.latest(TalkSaid, {TalkSaid.role: role.id})
    first = inbox.get(snap, said.thread) if said else None
    thread = inbox.thread(snap, first) if first else []
    shown = thread[-_TURNS_SHOWN:]
    unread = turns.unread_answers(snap, first) if first else []
    home = jobs.role_home(snap, role.id)
    return Conversation(
        role=role,
        turns=[_turn_of_signal(snap, signal) for signal in shown],
        thread_href=link("/signals", id=thread[0].id) if len(thread) > len(shown) else "",
        unread=[reply.id for reply in unread if reply in shown],
        is_over=bool(thread) and not turns.current_thread(snap, role.id),
        progress=_progress(snap, role.id, thread),
        # A role that names no machine answers on whichever it is spoken to.
        elsewhere=home if home and not machines.is_here(snap, home) else "",
        obstacle=role_states.what_stops(snap, role),
    )


def _turn_of_signal(snap: Snapshot, signal: Signal) -> ShownTurn:
    return ShownTurn(
        id=signal.id,
        speaker=signal.sender or "orgos",
        at=signal.created,
        text=inbox.body(snap, signal) or signal.title,
        href=link("/signals", id=signal.id),
    )


def _progress(snap: Snapshot, role: str, thread: list[Signal]) -> Progress | None:
    """None once the founder's last words have an answer."""
    asked = next((signal for signal in reversed(thread) if signal.sender == FOUNDER), None)
    if asked is None or turns.answers_to(snap, asked):
        return None
    if asked.state(snap.now) not in ("open", "scheduled"):
        return Progress(f"Your last message is {asked.state(snap.now)}, with no answer.")
    started = snap.latest(RunStarted, {RunStarted.role: role})
    run = snap.ledger.get(runs.RUNS, started.run) if started else None
    run = tick.for_display(snap, run) if run else None
    if run and not run.outcome:
        return Progress(f"{role} is working…", run=run.id)
    if run and run.started >= asked.created:
        return Progress(
            f"{role} gave no answer: {endings.describe_ending(run)}. Your message stays open.", run=run.id
        )
    return Progress(f"It waits for the next run of {role}.")


def _shown_meeting(snap: Snapshot, name: str) -> ShownMeeting:
    meeting = record.find(snap, name)
    return ShownMeeting(
        meeting=meeting,
        turns=[_turn_of_meeting(turn) for turn in meeting.turns],
        progress=showing.describe_progress(snap, meeting),
        can_be_held_here=_can_be_held_here(snap, meeting),
    )


def _can_be_held_here(snap: Snapshot, meeting: Meeting) -> bool:
    """Whether it waits for a turn that is this machine's to start."""
    if meeting.ending or meeting.speakers:
        return False
    member = snap.team.find(order.next_turn(meeting).member) or ""
    home = jobs.role_home(snap, member) if member in snap.team.roles else ""
    return machines.is_here(snap, home)


def _turn_of_meeting(turn: Turn) -> ShownTurn:
    is_aside = turn.kind != "said"
    return ShownTurn(
        id=turn.event,
        speaker=turn.role,
        at=turn.at,
        text=text.printable(transcript.describe_turn(turn)) if is_aside else turn.text,
        href=link("/runs", run=turn.run) if turn.run else "",
        is_aside=is_aside,
    )
