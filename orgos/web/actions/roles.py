"""Running, pausing and resetting a role."""

import threading
from concurrent.futures import Future, wait

from orgos.adapters.agents import resets
from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run
from orgos.core.state.roles import EVERYONE, FOUNDER
from orgos.features.brakes import pauses
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.web.forms import Action, Form

_POLL_SECONDS = 0.2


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


ACTIONS: dict[str, Action] = {"run": run, "pause": pause, "resume": resume, "reset": reset}
