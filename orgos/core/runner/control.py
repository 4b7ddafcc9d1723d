"""`runs stop` and `runs retry`, for the command line, chat and the dashboard."""

import time

from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.schedule import dispatch, due, jobs, runs
from orgos.core.schedule.events import KeptPrompt
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import RUNS, SLOTS, Run, read_data
from orgos.core.state import machines
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.files.errors import OrgosError

_PATIENCE = 30  # seconds for which `stop` waits; the supervisor's signals take eight at most
_POLL_SECONDS = 0.05


def stop(company: Company, name: str, identity: str | None) -> Run:
    """Stop a run, and wait for its end. One on another machine comes back still running."""
    with company.act(identity) as tx:
        run = order_stop(tx, name)
    deadline = time.monotonic() + _PATIENCE
    while tick.is_alive(company, run) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    with company.write() as tx:
        dispatch.reap(tx, tick.Scheduler(company).alive)  # its scheduler may be dead, and cannot journal it
        return runs.find(tx, run.id)


def order_stop(tx: Transaction, name: str) -> Run:
    """Journal that a run must stop, without waiting. `name` is its id, or else its role or job."""
    run = _find_running(tx, name)
    _require_in_charge(tx, run, "stop")
    if run.outcome:
        raise OrgosError(f"{run.id} has ended already ({run.outcome}), so nothing was stopped.")
    return dispatch.order_stop(tx, run)


def describe_stop(snap: Snapshot, run: Run) -> str:
    """What has come of an order to stop, and what may follow."""
    if run.outcome == "interrupted":
        cost = "" if run.cost_usd is None else f", after spending ${run.cost_usd:,.2f}"
        state = f"Stopped {run.id}{cost}."
    elif run.outcome:
        return f"{run.id} ended by itself ({run.outcome}) before it could be stopped."
    elif dispatch.is_ours(snap, run.machine):
        state = f"Stopping {run.id}."
    else:
        state = f"{run.id} is on {run.machine}, which stops it once both machines have synced."
    if not run.role:
        return state
    pause = command("pause", run.role)
    return (
        f"{state} Signals that it has not handled stay open, and may start it again. To prevent that: {pause}"
    )


def retry(company: Company, name: str, identity: str | None) -> Run:
    """Run it again, with its job or its prompt, and wait for it."""
    with tick.Scheduler(company) as scheduler:
        with company.act(identity) as tx:
            dispatch.reap(tx, scheduler.alive)
            run = runs.find(tx, name)
            _require_in_charge(tx, run, "retry")
            request = _repeat(tx, run)
            if veto := due.veto(tx, request):
                raise OrgosError(f"{run.id} was not run again: {veto.reason.rstrip('.')}.")
            scheduler.launch(dispatch.start(tx, request), request)
        scheduler.changed.wait()
    with company.write() as tx:
        if run.slot:
            dispatch.end_if_over(tx, runs.slot_id(run.job, run.slot))
    return tick.conclude(scheduler, is_delegated=request.why == "delegated")


def _repeat(tx: Transaction, run: Run) -> Request:
    if not run.outcome:
        raise OrgosError(f"{run.id} is still running. To end it: {command('runs stop', run.id)}")
    why = "retry" if tx.actor == FOUNDER else "delegated"
    request = Request(role=run.role, why=why, attempt=run.attempt + 1)
    if run.slot:
        return _repeat_in_slot(tx, run, run.slot, request)
    tick.require_here(tx, tx.team.role(run.role))
    # A run that a signal woke had no prompt.
    prompt = "" if run.why == "wake" else read_data(tx, run, KeptPrompt).prompt
    if prompt is None:
        remedy = command("run", run.role, "--prompt TEXT")
        raise OrgosError(f"the prompt of {run.id} was not kept, so it cannot be repeated. Use: {remedy}")
    return request._replace(prompt=prompt, data=tick.keep_prompt(prompt))


def _repeat_in_slot(snap: Snapshot, run: Run, at: float, request: Request) -> Request:
    job = snap.memo(jobs.usable).get(run.job)
    slot = snap.ledger.get(SLOTS, runs.slot_id(run.job, at))
    if not job or not slot:
        raise OrgosError(f"the job {run.job} is gone, or cannot be read. See: orgos check", jobs.PATH)
    owner = jobs.owner(snap, run.job, job)
    if not machines.is_here(snap, owner):
        home = owner or machines.primary(snap)
        raise OrgosError(f"the job {run.job} runs on {home}, and this is {snap.clone.machine}.")
    for other in snap.ledger.live(RUNS).values():
        if other.job == run.job:
            raise OrgosError(f"the job {run.job} is running now ({other.id}). Try again when it has ended.")
    attempts = max(earlier.attempt for earlier in slot.runs if earlier.role == run.role)
    return request._replace(prompt=job.prompt, job=run.job, slot=at, attempt=attempts + 1)


def _find_running(snap: Snapshot, name: str) -> Run:
    if not name:
        raise OrgosError("name the run to stop, or its role or job. See: orgos status")
    running = snap.ledger.live(RUNS).values()
    role = snap.team.find(name)
    # A run that is going comes first, since a role's older runs have ids that begin in the same way.
    matches = [run for run in running if run.role == role or run.job.casefold() == name.casefold()]
    is_role_or_job = role in snap.team.roles or name in snap.memo(jobs.usable)
    if not matches and is_role_or_job:
        raise OrgosError(f"{name} is not running, so nothing was stopped.")
    matches = matches or [run for run in running if run.id.startswith(name)]
    return matches[0] if len(matches) == 1 else runs.find(snap, name)


def _require_in_charge(tx: Transaction, run: Run, verb: str) -> None:
    """The founder is in charge of every run, and a role of the runs of those below it."""
    is_superior = run.role in tx.team.roles and tx.actor in tx.team.chain(run.role)
    if not is_superior:
        tx.require_founder(f"{verb} {run.id}, which is no run of a role that reports to {tx.actor}")
