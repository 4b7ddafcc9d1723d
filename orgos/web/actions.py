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

_MAX_DIGITS = 9
_POLL_SECONDS = 0.2


class Form:
    def __init__(self, fields: Iterable[tuple[str, str]]) -> None:
        self._fields = {name: value.replace("\r\n", "\n").strip() for name, value in fields}

    def __getitem__(self, name: str) -> str:
        return self._fields.get(name, "")

    def require(self, name: str) -> str:
        """For a field whose absence would mean something else, as no role means every role."""
        if not self[name]:
            raise OrgosError(f"the form has no '{name}'. Fill it in, or reload the page.")
        return self[name]


def answer(company: Company, form: Form) -> str:
    number = form.require("n")
    if not number.isdecimal() or len(number) > _MAX_DIGITS:
        raise OrgosError(f"'{text.one_line(number)}' is not the number of an item. Reload the page.")
    with company.act(FOUNDER) as tx:
        return answers.answer(tx, int(number), _as_typed(verb=form["verb"], note=form["text"])).message


def _as_typed(verb: str, note: str) -> str:
    """A button's verb and the words beside it, as they would be given to `orgos answer`."""
    if not (verb and note):
        return verb or note
    if verb == "snooze":
        return f"snooze {note}"
    # The colon keeps a note such as "problem with the dates" from turning `no` into "no problem".
    return f"{verb}: {note}"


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


def run(company: Company, form: Form) -> str:
    """Answers once the run is journalled, or has been refused, and leaves it going."""
    role = form.require("role")
    running_before = _running_ids(company, role)
    ending = _run_in_background(company, role)
    while not wait([ending], timeout=_POLL_SECONDS).done:
        if started := _running_ids(company, role) - running_before:
            return f"Started {started.pop()}."
    ended = ending.result()
    if ended.outcome == "ok":
        return f"{ended.id}: ok."
    reason = f": {ended.reason}" if ended.reason else ""
    raise OrgosError(f"{ended.id}: {ended.outcome}{reason}")


def _run_in_background(company: Company, role: str) -> Future[Run]:
    ending = Future[Run]()

    def run_to_its_end() -> None:
        try:
            ending.set_result(tick.run_now(company, role, "", FOUNDER))
        except Exception as error:
            ending.set_exception(error)

    # No executor, whose threads would keep the dashboard from exiting.
    threading.Thread(target=run_to_its_end, name=f"run {role}", daemon=True).start()
    return ending


def _running_ids(company: Company, name: str) -> set[str]:
    with company.read() as snap:
        role = snap.team.role(name).id
        return {run.id for run in snap.ledger.live(runs.RUNS).values() if run.role == role}


def pause(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        role = tx.team.role(form.require("role"))
        return pauses.pause(tx, f"role:{role.id}")


def resume(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        return pauses.resume(tx, form.require("brake"))


def reset(company: Company, form: Form) -> str:
    role = form.require("role")
    names = resets.reset(company, [] if role == EVERYONE else [role], FOUNDER)
    if len(names) == 1:
        return f"Reset {names[0]}."
    return f"Reset {text.count(len(names), 'conversation')}."


# By the last part of the route, /do/NAME.
ACTIONS: dict[str, Callable[[Company, Form], str]] = {
    "answer": answer,
    "send": send,
    "done": done,
    "reply": reply,
    "reopen": reopen,
    "run": run,
    "pause": pause,
    "resume": resume,
    "reset": reset,
}
