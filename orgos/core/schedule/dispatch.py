"""Acting on the schedule inside a transaction: reap, claim, start and end runs. Nothing is launched here."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypedDict

from orgos.core.schedule import due, jobs, runs
from orgos.core.schedule.events import Outcome, RunEnded, RunStarted, RunStopped
from orgos.core.schedule.feature import ScheduleFeature
from orgos.core.schedule.requests import Request, Spent, Veto
from orgos.core.schedule.runs import RUNS, SLOTS, Run, Slot
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.stored import JsonObject

DIED = "its scheduler was stopped or killed"
_KEPT_OUTPUT = 2000  # characters of a run's output that the journal keeps
_ID_BYTES = 4

IsAlive = Callable[[Run], bool]
Launcher = Callable[[Run, Request], None]  # called under the lock, so it must not block


class Result(NamedTuple):
    """How a run went. What is unknown is None, never zero. Each field is stored in `RunEnded`."""

    outcome: Outcome
    reason: str = ""
    output: str = ""
    tokens: int | None = None
    cost_usd: float | None = None
    context_fill: float | None = None
    data: JsonObject = {}


class _Identity(TypedDict):
    """The fields that both of a run's events have."""

    run: str
    job: str | None
    slot: float | None
    role: str | None
    attempt: int
    why: str
    machine: str


def step(tx: Transaction, until: float, alive: IsAlive, launch: Launcher) -> None:
    """Do all that is due. Each run is journalled before it is given to `launch`, so a crash repeats none."""
    tx.in_run = ""  # an agent may call `orgos tick`, but what is due is not its doing
    reap(tx, alive)  # first, since a dead run still holds up its slot and its role
    tx.record_housekeeping(due.job_changes(tx))
    _advance_all(tx, launch)  # a slot that ends here lets its job claim the next
    tx.record_housekeeping(due.slot_claims(tx, until))
    _advance_all(tx, launch)
    for request in tx.features.gather(ScheduleFeature, lambda feature: feature.requests(tx)):
        veto = due.veto(tx, request)
        if veto is None:
            launch(start(tx, request), request)
        elif veto.outcome == "blocked":
            _tell_blocked(tx, request)  # it is asked for again, so it is not journalled
    tx.features.each(ScheduleFeature, lambda feature: feature.after_step(tx))


def reap(tx: Transaction, alive: IsAlive) -> None:
    """End this machine's runs that died with their scheduler, and pass on other machines' orders to stop one."""
    for run in list(tx.ledger.live(RUNS).values()):
        if is_ours(tx, run.machine) and not alive(run):
            finish(tx, run, Result(outcome="interrupted", reason=DIED))
        elif run.stopped_by:
            _tell_to_stop(tx, run)


def order_stop(tx: Transaction, run: Run) -> Run:
    """Journal that the actor wants a run stopped. Its own scheduler ends it."""
    if not run.stopped_by:
        tx.record(RunStopped(**_identity(run)))
    _tell_to_stop(tx, run)
    return run._replace(stopped_by=run.stopped_by or tx.actor)


def _tell_to_stop(snap: Snapshot, run: Run) -> None:
    with suppress(FileNotFoundError):  # only the machine that has the run has its folder
        runs.stop_file(snap.clone.own, run.id).touch()


def is_ours(snap: Snapshot, machine: str) -> bool:
    """Whether a run or slot that was journalled under this machine's name is this clone's to finish."""
    if machine == snap.clone.machine:
        return True
    # A company that names no machine has only one, whatever it was called at the time.
    return snap.configured and not _names_a_machine(snap)


def advance(tx: Transaction, slot: Slot, launch: Launcher) -> None:
    """Give the slot's next role its turn, or end the slot."""
    # Roles run one at a time: a launched run ends the loop, and a refused one passes the turn on.
    while all(run.outcome for run in slot.runs):
        request = due.next_turn(tx, slot)
        if request is None:
            _end_slot(tx, slot)
            return
        veto = due.veto(tx, request)
        if veto is None:
            launch(start(tx, request), request)
        elif veto.outcome == "wait":
            return
        else:
            refuse(tx, request, veto)
        slot = tx.ledger.live(SLOTS)[slot.id]  # now with the run that was just journalled


def end_if_over(tx: Transaction, slot_id: str) -> None:
    """End the slot if it wants no further run. One that does is left to the next step."""
    slot = tx.ledger.live(SLOTS).get(slot_id)
    if slot and all(run.outcome for run in slot.runs) and due.next_turn(tx, slot) is None:
        _end_slot(tx, slot)


def start(tx: Transaction, request: Request) -> Run:
    """Journal a run's start. The caller launches it."""
    data = dict(request.data)
    data.update(tx.features.gather(ScheduleFeature, lambda feature: feature.run_data(tx, request).items()))
    run = _new_run(tx, request)._replace(data=data)
    tx.record(RunStarted(**_identity(run), data=data or None))
    tx.features.each(ScheduleFeature, lambda feature: feature.run_started(tx, run))
    return run


def refuse(tx: Transaction, request: Request, veto: Veto) -> Run:
    """Journal a run that was never launched."""
    assert veto.outcome != "wait", "a run that waits is asked for again, and has no outcome yet"
    run = _new_run(tx, request)
    tx.record(RunEnded(**_identity(run), outcome=veto.outcome, reason=veto.reason))
    if veto.outcome == "blocked":
        _tell_blocked(tx, request)
    return run._replace(ended=tx.now, outcome=veto.outcome, reason=veto.reason)


def finish(tx: Transaction, run: Run, result: Result) -> Run:
    """Journal a run's end, and return the run as it then stands."""
    result = _completed(tx, run, result)
    reason = text.one_line(_without_root(tx, result.reason), limit=300)
    output = text.printable(_without_root(tx, result.output).strip()[-_KEPT_OUTPUT:])
    tx.record(
        RunEnded(
            **_identity(run),
            outcome=result.outcome,
            reason=reason or None,
            output=output or None,
            tokens=result.tokens,
            cost_usd=result.cost_usd,
            context_fill=result.context_fill,
            data=result.data or None,
        )
    )
    # Read back, since the fold decides which ending stands, and joins the data of both events.
    ended = tx.ledger.get(RUNS, run.id) or run
    tx.features.each(ScheduleFeature, lambda feature: feature.run_ended(tx, ended))
    return ended


def _completed(tx: Transaction, run: Run, result: Result) -> Result:
    """The result of a run that was cut short, with who stopped it and what it had spent."""
    if result.outcome == "ok":
        return result
    stopped_by = (tx.ledger.get(RUNS, run.id) or run).stopped_by
    if stopped_by and result.outcome == "interrupted":
        result = result._replace(reason=f"stopped by {stopped_by}")
    if result.tokens is None and result.cost_usd is None:
        answers = tx.features.each(ScheduleFeature, lambda feature: feature.spent_so_far(tx, run))
        spent = next(filter(None, answers), Spent())
        result = result._replace(tokens=spent.tokens, cost_usd=spent.cost_usd)
    return result


def _names_a_machine(snap: Snapshot) -> bool:
    if machines.primary(snap) or snap.memo(jobs.any_role_placed):
        return True
    return any(jobs.owner(snap, name, job) for name, job in snap.memo(jobs.usable).items())


def _advance_all(tx: Transaction, launch: Launcher) -> None:
    for slot in sorted(tx.ledger.live(SLOTS).values(), key=lambda slot: slot.at):
        if is_ours(tx, slot.machine):
            advance(tx, slot, launch)


def _end_slot(tx: Transaction, slot: Slot) -> None:
    if jobs.written(tx) is None or not tx.configured:
        return  # what its job emits is not known until the files are mended
    tx.record_housekeeping([due.slot_ending(tx, slot)])
    tx.housekeep()  # writes what it emits and what follows from its runs, so that the next slot's roles have that


def _tell_blocked(tx: Transaction, request: Request) -> None:
    tx.features.each(ScheduleFeature, lambda feature: feature.run_blocked(tx, request))


def _without_root(snap: Snapshot, words: str) -> str:
    """Make paths relative: the journal is shared between machines, on which the company lies in different folders."""
    if str(snap.root) not in words:
        return words
    # Only where a path starts with the whole root. `/x/acme-site` and `file:///x/acme/a` lead elsewhere without it.
    root = r"(?<![^\s'\"`(\[<=])" + re.escape(str(snap.root))
    inside = re.sub(rf"{root}/(?=[\w.])", "", words)
    return re.sub(rf"(?m){root}(?=/|$|['\"`]|[:,)](?:\s|$))", ".", inside)


def _new_run(snap: Snapshot, request: Request) -> Run:
    name = text.slug(request.role or request.job) or "run"
    suffix = os.urandom(_ID_BYTES).hex()  # random, since clones start runs without asking each other
    return Run(
        id=f"{name}-{suffix}",
        job=request.job,
        role=request.role,
        slot=request.slot,
        attempt=request.attempt,
        why=request.why,
        machine=snap.clone.machine,
        started=snap.now,
    )


def _identity(run: Run) -> _Identity:
    return _Identity(
        run=run.id,
        job=run.job if run.slot else None,
        slot=run.slot or None,
        role=run.role or None,
        attempt=run.attempt,
        why=run.why,
        machine=run.machine,
    )
