"""Sending and handling signals."""

from orgos.core.company import Company
from orgos.core.schedule import forecast
from orgos.core.signals import actions
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.files import text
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
        return " ".join([f"Sent {sent.id}.", *forecast.describe_delivery(tx, sent)])


def done(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        signal = actions.done(tx, form.require("id"), form["text"])
    return f"Consumed {signal.id}."


def reply(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        signal, sent = actions.reply(tx, form.require("id"), form["text"])
    if sent:
        return f"Replied to {', '.join(sent.to)}."
    return f"Consumed {signal.id}, with your note."


def reopen(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        signal = actions.reopen(tx, form.require("id"))
    return f"Reopened {signal.id}."


ACTIONS: dict[str, Action] = {"send": send, "done": done, "reply": reply, "reopen": reopen}
