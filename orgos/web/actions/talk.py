"""Talking with a role, and meetings. Each action answers once its work has begun, and leaves it going."""

import threading
from functools import partial

from orgos.core.company import Company
from orgos.core.schedule import pulse
from orgos.core.signals import inbox
from orgos.core.state.roles import FOUNDER
from orgos.features.meetings import attending, calling, record, showing
from orgos.features.talk import exchange, turns
from orgos.files.errors import OrgosError
from orgos.web import background
from orgos.web.address import link
from orgos.web.forms import Action, Done, Form


def talk(company: Company, form: Form) -> str:
    role = form.require("role")
    begun = threading.Event()

    def take_turn() -> exchange.Exchange:
        is_new = bool(form["new"])
        return exchange.talk(
            company, FOUNDER, role, form["text"], new=is_new, show_progress=lambda _: begun.set()
        )

    ended = background.until_begun(take_turn, begun, name="talk")
    _mark_read(company, form)
    if ended and ended.problem:
        return ended.problem
    return f"Sent to {role}."


def mark_read(company: Company, form: Form) -> str:
    form.require("read")
    _mark_read(company, form)
    return "Marked read, and taken out of your queue."


def _mark_read(company: Company, form: Form) -> None:
    """Only the replies that the page showed, and so none that has come since."""
    with company.act(FOUNDER) as tx:
        shown = [inbox.find(tx, reply) for reply in form.values("read")]
        turns.mark_read(tx, [reply for reply in shown if FOUNDER in reply.waiting and not reply.end])


def start_meeting(company: Company, form: Form) -> Done:
    invitation = calling.Invitation(
        topic=form["topic"],
        members=tuple(form.values("with")),
        chair=form["chair"],
        rounds=form.number("rounds") if form["rounds"] else calling.DEFAULT_ROUNDS,
    )
    with company.act(FOUNDER) as tx:
        meeting = calling.start(tx, invitation)
    called = f"Called it, with {', '.join(meeting.members)}. The chair is {meeting.chair}."
    return Done(
        message=f"{called} {_hold_unless_scheduled(company, meeting.id)}",
        go_to=link("/talk", meeting=meeting.id),
    )


def say_in_meeting(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        return showing.describe_remark(calling.say(tx, form.require("meeting"), form["text"]))


def end_meeting(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        meeting = calling.end(tx, form.require("meeting"))
    return f"The discussion is over. {_hold_unless_scheduled(company, meeting.id)}"


def hold_meeting(company: Company, form: Form) -> str:
    with company.read() as snap:
        meeting = record.find(snap, form.require("meeting"))
    _attend(company, meeting.id)
    return _describe_progress(company, meeting.id)


def _hold_unless_scheduled(company: Company, meeting_id: str) -> str:
    """Hold the meeting from here unless a scheduler will, and say how it stands."""
    with company.read() as snap:
        has_scheduler = pulse.is_running(snap.clone.own, snap.now)
    try:
        if not has_scheduler:
            _attend(company, meeting_id)
    except OrgosError as error:  # what was asked for is done, so this is news and no refusal
        return f"It waits: {error}"
    return _describe_progress(company, meeting_id)


def _attend(company: Company, meeting_id: str) -> None:
    begun = threading.Event()
    attend = partial(attending.attend, company, meeting_id, lambda *_: begun.set())
    background.until_begun(attend, begun, name="meeting")


def _describe_progress(company: Company, meeting_id: str) -> str:
    with company.read() as snap:
        return showing.describe_progress(snap, record.find(snap, meeting_id))


ACTIONS: dict[str, Action] = {
    "talk": talk,
    "mark-read": mark_read,
    "start-meeting": start_meeting,
    "say-in-meeting": say_in_meeting,
    "end-meeting": end_meeting,
    "hold-meeting": hold_meeting,
}
