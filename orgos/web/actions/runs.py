"""Stopping, retrying and undoing a run, and starting those that are due."""

from functools import partial

from orgos.core.company import Company
from orgos.core.runner import control, tick
from orgos.core.schedule import runs
from orgos.core.state.roles import FOUNDER
from orgos.features.receipts import undo
from orgos.files import text
from orgos.web import background, seen
from orgos.web.address import link
from orgos.web.forms import Action, Done, Form


def stop(company: Company, form: Form) -> str:
    with company.read() as snap:
        # By its id alone: `runs stop` also takes a role, whose run may be a later one by now.
        run = runs.find(snap, form.require("run"))
    stopped = control.stop(company, run.id, FOUNDER)
    with company.read() as snap:
        return control.describe_stop(snap, stopped)


def retry(company: Company, form: Form) -> Done:
    with company.read() as snap:
        run = runs.find(snap, form.require("run"))
        name = run.role or run.job
        form.require_unchanged(f"The latest run of {name}", seen.of_run(snap, run))
    work = partial(control.retry, company, run.id, FOUNDER)
    started = background.start_run(company, work, role=run.role, job=run.job)
    return Done(message=background.describe(started), go_to=link("/runs", run=started.id))


def run_what_is_due(company: Company, form: Form) -> str:
    form.require("seen")  # it has no other field, and an empty form must start nothing
    form.require_unchanged("The scheduler", seen.of_scheduler(company))
    ended = background.wait_briefly(partial(tick.tick, company), name="tick")
    outcome = "Started what is due." if ended is None else f"Made {text.count(len(ended), 'run')}."
    return f"{outcome} Nothing later starts until you run `orgos serve`."


def undo_run(company: Company, form: Form) -> Done:
    name = form.require("run")
    with company.act(FOUNDER) as tx:
        form.require_unchanged("What would be undone", undo.preview(tx, name))
        spared = form.values("keep")
        result = undo.undo(
            tx, name, files=form.values("file"), all_files=bool(form["all"]), keep=spared, note=form["note"]
        )
    sentences = [f"Undid {text.count(len(result['undone']), 'change')} of {result['run']}."]
    if left := [*spared, *result["unconfirmed"]]:
        sentences.append(f"Left as they are: {', '.join(left)}.")
    if result["replaced"]:
        sentences.append(f"What was overwritten or removed is kept in {result['replaced']}/.")
    if result["told"]:
        sentences.append(f"{result['told']} is told at its next boot.")
    return Done(message=" ".join(sentences), go_to=link("/runs", run=result["run"]))


ACTIONS: dict[str, Action] = {"stop": stop, "retry": retry, "undo": undo_run, "tick": run_what_is_due}
