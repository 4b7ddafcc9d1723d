"""Answering the founder's queue."""

from typing import get_args

from orgos.core.company import Company
from orgos.core.reports.items import Answer, Verb
from orgos.core.state.roles import FOUNDER
from orgos.features.desk import answers
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.web import seen
from orgos.web.forms import Action, Form

_VERBS: dict[str, Verb] = {verb: verb for verb in get_args(Verb)}
_MAX_OPTION_DIGITS = 4


def answer(company: Company, form: Form) -> str:
    """With no verb, the words are read as `orgos answer` reads them."""
    number = form.number("n")
    with company.act(FOUNDER) as tx:
        item = answers.find_item(tx, number)
        form.require_unchanged(f"item {number}", seen.of_item(tx, item))
        if not form["verb"]:
            return answers.answer(tx, number, form["text"]).message
        return answers.apply(tx, item, button_answer(form["verb"], note=form["text"]))


def button_answer(button: str, note: str) -> Answer:
    """A button is a verdict, such as `no` or `option 2`, and the note beside it is only text."""
    name, _, option = button.partition(" ")
    verb = _VERBS.get(name)
    is_numbered = option.isdecimal() and len(option) <= _MAX_OPTION_DIGITS
    if verb is None or (verb == "option") != is_numbered:
        raise OrgosError(f"'{text.one_line(button)}' is no answer. Reload the page.")
    if verb in ("text", "ask"):
        if not note:
            raise OrgosError("nothing is written. Type your words, and press the button again.")
        return Answer(verb=verb, text=note, whole=note)
    whole = f"{button}: {note}" if note else button
    return Answer(verb=verb, text=note, option=int(option) if is_numbered else None, whole=whole)


def bring_back(company: Company, form: Form) -> str:
    number = form.number("n")
    with company.act(FOUNDER) as tx:
        return answers.bring_back(tx, number).message


ACTIONS: dict[str, Action] = {"answer": answer, "unsnooze-item": bring_back}
