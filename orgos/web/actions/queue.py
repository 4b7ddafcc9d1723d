"""Answering the founder's queue."""

from orgos.core.company import Company
from orgos.core.state.roles import FOUNDER
from orgos.features.desk import answers
from orgos.web.forms import Action, Form


def answer(company: Company, form: Form) -> str:
    number = form.number("n")
    with company.act(FOUNDER) as tx:
        return answers.answer(tx, number, _as_typed(verb=form["verb"], note=form["text"])).message


def _as_typed(verb: str, note: str) -> str:
    """A button's verb and the words beside it, as they would be given to `orgos answer`."""
    if not (verb and note):
        return verb or note
    if verb == "snooze":
        return f"snooze {note}"
    # The colon keeps a note such as "problem with the dates" from turning `no` into "no problem".
    return f"{verb}: {note}"


ACTIONS: dict[str, Action] = {"answer": answer}
