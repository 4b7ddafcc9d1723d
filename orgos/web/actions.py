"""What the founder can do from a page. Each calls what the command of the same name calls, and says what it did."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait

from orgos.adapters.agents import resets
from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.schedule import forecast, runs
from orgos.core.schedule.runs import Run
from orgos.core.signals import actions
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import EVERYONE, FOUNDER
from orgos.features.brakes import pauses
from orgos.features.desk import answers
from orgos.files import text
from orgos.files.errors import OrgosError


class Form:
    def __init__(self, fields: Iterable[tuple[str, str]]) -> None:
        self._fields = {name: value.replace("\r\n", "\n").strip() for name, value in fields}

    def __getitem__(self, name: str) -> str:
        return self._fields.get(name, "")

    def need(self, name: str) -> str:
        """For a field whose absence would mean something else, as no role means every role."""
        if not self[name]:
            raise OrgosError(f"the form has no '{name}'. Fill it in, or reload the page.")
        return self[name]


def answer(company: Company, form: Form) -> str:
    """A button gives `verb`, and what was typed beside it is its note."""
    number, verb, words = form.need("n"), form["verb"], form["text"]
    if not number.isdecimal() or len(number) > 9:
        raise OrgosError(f"'{text.one_line(number)}' is not the number of an item. Reload the page.")
    # The colon keeps a note such as "problem with the dates" from turning `no` into "no problem".
    said = f"{verb}{' ' if verb == 'snooze' else ': '}{words}" if verb and words else verb or words
    with company.act(FOUNDER) as tx:
        return answers.answer(tx, int(number), said).message


def send(company: Company, form: Form) -> str:
    to = text.between_commas(form["to"])
    draft = Draft(form["type"], to, form["title"], form["body"], form["priority"], wake=bool(form["wake"]))
    with company.write(FOUNDER) as tx:
        sent, _ = actions.send(tx, draft)
        return " ".join([f"Sent {sent.id}.", *forecast.describe_delivery(tx, sent)])


def done(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        return f"Consumed {actions.done(tx, form.need('id'), form['text']).id}."


def reply(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        signal, sent = actions.reply(tx, form.need("id"), form["text"])
    return f"Replied to {', '.join(sent.to)}." if sent else f"Consumed {signal.id}, with your note."


def reopen(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        return f"Reopened {actions.reopen(tx, form.need('id')).id}."


def run(company: Company, form: Form) -> str:
    """Answers once the run is journalled, or has been refused, and leaves it going."""
    role, ended = form.need("role"), Future[Run]()

    def work() -> None:
        try:
            ended.set_result(tick.run_now(company, role, "", FOUNDER))
        except Exception as error:
            ended.set_exception(error)

    before = _running(company, role)
    threading.Thread(target=work, name=f"run {role}", daemon=True).start()
    while not wait([ended], 0.2).done:
        if started := _running(company, role) - before:
            return f"Started {started.pop()}."
    result = ended.result()
    if result.outcome != "ok":
        raise OrgosError(f"{result.id}: {result.outcome}{result.reason and ': '}{result.reason}")
    return f"{result.id}: ok."


def pause(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        return pauses.pause(tx, f"role:{tx.team.role(form.need('role')).id}")


def resume(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        return pauses.resume(tx, form.need("brake"))


def reset(company: Company, form: Form) -> str:
    role = form.need("role")
    names = resets.reset(company, [] if role == EVERYONE else [role], FOUNDER)
    return f"Reset {names[0] if len(names) == 1 else text.count(len(names), 'conversation')}."


def _running(company: Company, name: str) -> set[str]:
    with company.read() as snap:
        role = snap.team.role(name).id
        return {run.id for run in snap.ledger.live(runs.RUNS).values() if run.role == role}


ACTIONS: dict[str, Callable[[Company, Form], str]] = {
    action.__name__: action for action in (answer, send, done, reply, reopen, run, pause, resume, reset)
}
