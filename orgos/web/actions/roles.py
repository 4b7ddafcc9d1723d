"""Running, pausing and resetting a role."""

from functools import partial

from orgos.adapters.agents import resets
from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.state.roles import EVERYONE, FOUNDER
from orgos.features.brakes import pauses
from orgos.features.brakes.state import active_brakes
from orgos.files import text
from orgos.web import background
from orgos.web.forms import Action, Form


def run(company: Company, form: Form) -> str:
    with company.read() as snap:
        role = snap.team.role(form.require("role")).id
    work = partial(tick.run_now, company, role, form["prompt"], FOUNDER)
    return background.describe(background.start_run(company, work, role=role))


def pause(company: Company, form: Form) -> str:
    name = form.require("role")
    reason = form.line("reason", limit=pauses.REASON_LENGTH)
    with company.act(FOUNDER) as tx:
        target = EVERYONE if name == EVERYONE else f"role:{tx.team.role(name).id}"
        return pauses.pause(tx, target, reason)


def resume(company: Company, form: Form) -> str:
    name = form.require("brake")
    with company.act(FOUNDER) as tx:
        # A brake that was lifted and has come on again is another, which the founder has not seen.
        form.require_unchanged("The brake", active_brakes(tx).get(name))
        return pauses.resume(tx, name)


def reset(company: Company, form: Form) -> str:
    role = form.require("role")
    names = resets.reset(company, [] if role == EVERYONE else [role], FOUNDER)
    if len(names) == 1:
        return f"Reset {names[0]}."
    return f"Reset {text.count(len(names), 'conversation')}."


ACTIONS: dict[str, Action] = {"run": run, "pause": pause, "resume": resume, "reset": reset}
