"""Acting on the schedule inside a transaction: reap, claim, start and end runs. Nothing is launched here."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from orgos.core.schedule import due, jobs
from orgos.core.schedule.events import Outcome
from orgos.core.schedule.feature import ScheduleFeature
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import RUNS, SLOTS, Run, Slot
from orgos.core.state import machines
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text, times
from orgos.files.stored import JsonObject

OUTPUT = 2000  # characters of a run's output that the journal keeps
DIED = "its scheduler was stopped or killed"


class Result(NamedTuple):
    """How a run went. What is unknown is None, never zero."""

    outcome: Outcome
    reason: str = ""
    output: str = ""
    tokens: int | None = None
    cost_usd: float | None = None
    context_fill: float | None = None
    data: JsonObject = {}


def step(
    tx: Transaction, until: float, alive: Callable[[Run], bool], launch: Callable[[Run, Request], None]
) -> None:
    """Do all that is due. Each run is journalled and then given to `launch`, which must not block."""
    reap(tx, alive)
    tx.record_housekeeping(due.job_changes(tx))
    _advance_all(tx, launch)  # a slot that ends here lets its job claim the next
    tx.record_housekeeping(due.slot_claims(tx, until))
    _advance_all(tx, launch)
    for request in tx.features.gather(ScheduleFeature, lambda feature: feature.requests(tx)):
        if not (veto := due.veto(tx, request)):
            launch(start(tx, request), request)
        elif veto.outcome == "blocked":
            _tell_blocked(tx, request)  # it is asked for again, so it is not journalled
    tx.features.each(ScheduleFeature, lambda feature: feature.after_step(tx))


def reap(tx: Transaction, alive: Callable[[Run], bool]) -> None:
    for run in list(tx.ledger.live(RUNS).values()):
        if is_ours(tx, run.machine) and not alive(run):
            finish(tx, run, Result("interrupted", DIED))


def is_ours(snap: Snapshot, machine: str) -> bool:
    """A company that names no machine has only one, whatever it was called at the time."""
    if machine == snap.clone.machine:
        return True
    named = machines.primary(snap) or any(
        jobs.owner(snap, name, job) for name, job in snap.memo(jobs.usable).items()
    )
    return snap.configured and not (named or snap.memo(jobs.any_role_placed))


def start(tx: Transaction, request: Request) -> Run:
    data = dict(request.data) | dict(
        tx.features.gather(ScheduleFeature, lambda feature: feature.run_data(tx, request).items())
    )
    run = _new(tx, request)._replace(data=data)
    tx.untyped_record("run.started", **_identity(run), data=data or None)
    tx.features.each(ScheduleFeature, lambda feature: feature.run_started(tx, run))
    return run


def refuse(tx: Transaction, request: Request, veto: Veto) -> Run:
    """Journal a run that was never launched."""
    outcome, reason = veto
    assert outcome != "wait"
    run = _new(tx, request)
    tx.untyped_record("run.ended", **_identity(run), outcome=outcome, reason=reason)
    if outcome == "blocked":
        _tell_blocked(tx, request)
    return run._replace(ended=tx.now, outcome=outcome, reason=reason)


def finish(tx: Transaction, run: Run, result: Result) -> Run:
    # The journal is shared between machines, on which the company lies in different folders.
    reason, output = (words.replace(f"{tx.root}/", "").replace(str(tx.root), ".") for words in result[1:3])
    reason, output = text.one_line(reason, 300), text.printable(output.strip()[-OUTPUT:])
    fields: dict[str, Any] = result._asdict() | {
        "reason": reason or None,
        "output": output or None,
        "data": result.data or None,
    }
    tx.untyped_record("run.ended", **_identity(run), **fields)
    ended = tx.ledger.get(RUNS, run.id) or run
    tx.features.each(ScheduleFeature, lambda feature: feature.run_ended(tx, ended))
    return ended


def _tell_blocked(tx: Transaction, request: Request) -> None:
    tx.features.each(ScheduleFeature, lambda feature: feature.run_blocked(tx, request))


def _advance_all(tx: Transaction, launch: Callable[[Run, Request], None]) -> None:
    for slot in sorted(tx.ledger.live(SLOTS).values(), key=lambda slot: slot.at):
        if is_ours(tx, slot.machine):
            advance(tx, slot, launch)


def advance(tx: Transaction, slot: Slot, launch: Callable[[Run, Request], None]) -> None:
    """Give the slot's next role its turn, or end the slot."""
    while all(run.outcome for run in slot.runs):
        request = due.next_turn(tx, slot)
        if request is None:
            if jobs.written(tx) is not None and tx.configured:  # or else what it emits is not known
                tx.record_housekeeping([due.slot_ending(tx, slot)])
                tx.housekeep()
            return
        veto = due.veto(tx, request)
        if veto and veto.outcome == "wait":
            return
        if veto:
            refuse(tx, request, veto)
        else:
            launch(start(tx, request), request)
        slot = tx.ledger.live(SLOTS)[slot.id]


def _new(snap: Snapshot, request: Request) -> Run:
    key = f"{text.slug(request.role or request.job) or 'run'}-{os.urandom(4).hex()}"
    who = request.why, snap.clone.machine
    return Run(key, request.job, request.role, request.slot, request.attempt, *who, snap.now)


def _identity(run: Run) -> dict[str, Any]:
    slot = {"job": run.job, "slot": times.iso(run.slot)} if run.slot else {}
    return {
        "run": run.id,
        **slot,
        "role": run.role or None,
        "attempt": run.attempt,
        "why": run.why,
        "machine": run.machine,
    }
