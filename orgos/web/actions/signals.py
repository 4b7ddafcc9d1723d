"""Sending and handling signals."""

from orgos.core.company import Company
from orgos.core.reports import signal_answers
from orgos.core.schedule import forecast
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.signal_files import TITLE_LENGTH
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.web import seen
from orgos.web.actions.queue import button_answer
from orgos.web.forms import Action, Form


def send(company: Company, form: Form) -> str:
    draft = Draft(
        type=form["type"],
        to=text.between_commas(form["to"]),
        title=form["title"],
        body=form["body"],
        priority=form["priority"],
        wake=bool(form["wake"]),
    )
    with company.write(FOUNDER) as tx:
        sent, _ = actions.send(tx, draft)
        sentences = [f"Sent {sent.id}.", *forecast.describe_delivery(tx, sent)]
    if actions.is_title_cut(draft.title):
        sentences.append(
            f"A title has at most {TITLE_LENGTH} characters, so the whole of yours opens the body."
        )
    return "\n".join(sentences)  # a line each, since one may end in a command


def done(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        signal = _unchanged_signal(tx, form)
        if form["text"] and FOUNDER in inbox.waiting_on(tx, signal):
            # As in the queue, where the note goes to the sender.
            return signal_answers.apply_answer(signal.id, tx, button_answer("done", note=form["text"]))
        actions.done(tx, signal.id, form["text"])
    return f"Consumed {signal.id}."


def reply(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        signal, sent = actions.reply(tx, _unchanged_signal(tx, form).id, form["text"])
    if sent:
        return f"Replied to {', '.join(sent.to)}."
    return f"Consumed {signal.id}, with your note."


def nudge(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        nudged = actions.nudge(tx, _unchanged_signal(tx, form).id, form["text"])
    return f"Sent your words to {', '.join(nudged)}. The signal stays open."


def forward(company: Company, form: Form) -> str:
    to = text.between_commas(form["to"])
    if not to:
        raise OrgosError("choose whom to forward it to, in the list beside the button.")
    with company.act(FOUNDER) as tx:
        signal = actions.forward(tx, _unchanged_signal(tx, form).id, to, form["text"])
        waiting = ", ".join(inbox.waiting_on(tx, signal))
        return "\n".join([f"Forwarded. It waits on {waiting}.", *forecast.describe_delivery(tx, signal)])


def bring_back(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        signal = actions.bring_back(tx, _unchanged_signal(tx, form).id)
    return f"Brought back {signal.id}."


def reopen(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        signal = actions.reopen(tx, _unchanged_signal(tx, form).id)
    return f"Reopened {signal.id}."


def _unchanged_signal(snap: Snapshot, form: Form) -> Signal:
    signal = inbox.find(snap, form.require("id"))
    form.require_unchanged(signal.id, seen.of_signal(snap, signal))
    return signal


ACTIONS: dict[str, Action] = {
    "send": send,
    "done": done,
    "reply": reply,
    "nudge": nudge,
    "forward": forward,
    "unsnooze": bring_back,
    "reopen": reopen,
}
