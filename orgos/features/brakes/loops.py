"""Roles that keep signalling each other.

Each run notes its *chain*: the roles whose runs led to it, one signal after another. That finds a loop of any
length and speed, even where every signal is a new one with no `cause`. A signal with no `from` counts as that of a
run which was going when it appeared. The founder may have saved it, so it is held only once a loop is plain.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, cast

from orgos.core.schedule import due, forecast
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import RUNS, Run
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import brakes
from orgos.features.brakes.brakes import Brake
from orgos.files import times

ROUNDS = 5
OWN_ROUNDS = 3  # for a role that sets itself off
_LONGEST = 60
_UNSIGNED = 10  # the newest signals with no sender that are traced for one run


def reserve(snap: Snapshot, request: Request) -> Iterator[tuple[str, Any]]:
    role = snap.team.roles.get(request.role)
    if not role:
        return
    # A signal that waited for tomorrow's slot is conversation, and a rule's follow-up has limits of its own.
    prompt = (
        s
        for s in inbox.open_for(snap, role.id)
        if snap.now - s.met <= times.HOUR or forecast.wakes(snap, s, role)
    )
    sent = sorted((s for s in prompt if not s.cause or s.type == "reply"), key=lambda signal: signal.met)
    newest = {snap.team.find(signal.sender): signal for signal in sent if signal.sender}
    chains = [
        _chain(snap, sender, signal) for sender, signal in newest.items() if sender and sender != role.id
    ]
    chains += [
        [*cast(Any, run.data).get("chain", ()), run.role]
        for signal in [signal for signal in sent if not signal.sender][-_UNSIGNED:]
        for run in _going(snap, signal)
        if run.role != role.id or forecast.wakes(snap, signal, role)
    ]
    if longest := max(chains, key=len, default=None):
        yield "chain", longest[-_LONGEST:]


def started(tx: Transaction, run: Run) -> None:
    if not (roles := _ring(run)):
        return
    if len(roles) == 1:
        message = f"{run.role} kept waking itself ({OWN_ROUNDS} rounds), and that loop is stopped."
        remedy = "Signals with no 'from' kept appearing while it ran. If they were yours, resume it."
    else:
        names = f"{', '.join(roles[:-1])} and {roles[-1]}"
        message = f"{names} kept signalling each other ({ROUNDS} rounds), and that loop is stopped."
        remedy = "Until you resume them, their signals to each other wait for one scheduled run a day."
    brakes.apply(tx, Brake("loop", tuple(f"role:{role}" for role in roles), message, remedy))


def holds(snap: Snapshot, signal: Signal, role: str) -> Brake | None:
    """The brake on a loop that both this signal's sender and this role are in."""
    for brake in snap.memo(brakes.on).values():
        if brake.kind != "loop" or f"role:{role}" not in brake.targets:
            continue
        if any(f"role:{sender}" in brake.targets for sender in _senders(snap, signal, role)):
            return brake
    return None


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """Jobs alone can keep a loop going."""
    if (
        request.why != "schedule"
        or request.prompt
        or not brakes.holding(snap, "loop", f"role:{request.role}")
    ):
        return None
    held = [holds(snap, signal, request.role) for signal in inbox.open_for(snap, request.role)]
    last = snap.untyped_latest("run.started", role=request.role)
    rested = not last or snap.now - last.at >= 23 * times.HOUR
    if held and held[0] and all(held) and not rested and not due.has_other_work(snap, request.role):
        return Veto("blocked", held[0].text)
    return None


def _chain(snap: Snapshot, sender: str, signal: Signal) -> list[str]:
    """The chain of the run in which `sender` sent this, with `sender` at its end."""
    lifted = snap.untyped_latest("brake.lifted", kind="loop")
    where = "event = 'run.started' AND at BETWEEN ? AND ? AND +n > ? AND json_extract(line, '$.role') = ?"
    values = signal.met - times.DAY, signal.met, lifted.n if lifted else 0, sender
    for event in snap.journal.untyped_select(f"{where} ORDER BY +n DESC LIMIT 1", *values):
        run = snap.ledger.get(RUNS, str(event.data.get("run")))
        if run and signal.met <= (run.ended or snap.now):
            return [*cast(Any, run.data).get("chain", ()), sender]
    return []


def _ring(run: Run) -> list[str]:
    """The roles of the loop that this run is a late round of, if it is."""
    chain = cast(Any, run.data).get("chain", [])
    if chain[-OWN_ROUNDS:] == [run.role] * OWN_ROUNDS:
        return [run.role]
    others = [role for role, _ in groupby([*chain, run.role])][:-1]
    if others.count(run.role) < ROUNDS:
        return []
    return sorted(set(others[len(others) - 1 - others[::-1].index(run.role) :]))


def _senders(snap: Snapshot, signal: Signal, role: str) -> list[str | None]:
    """With no `from`, an urgent signal is blamed only on a run that the loop itself woke."""
    if signal.sender:
        return [snap.team.find(signal.sender)]
    urgent = forecast.wakes(snap, signal, snap.team.roles[role])
    return [run.role for run in _going(snap, signal) if not urgent or (run.why == "wake" and _ring(run))]


def _going(snap: Snapshot, signal: Signal) -> list[Run]:
    """The roles' runs that were going when this signal was met, but for those from before a loop was resumed."""
    met = snap.journal.untyped_select(
        "event = 'signal.met' AND at BETWEEN ? AND ? AND json_extract(line, '$.signal') = ?",
        *(signal.met - 1, signal.met + 1, signal.id),
    )
    if not met:
        return []
    lifted = snap.untyped_latest("brake.lifted", kind="loop")
    where = "event IN ('run.started', 'run.ended') AND at BETWEEN ? AND ? AND +n > ? AND +n < ?"
    events = snap.journal.untyped_select(
        where, met[0].at - times.DAY, met[0].at, lifted.n if lifted else 0, met[0].n
    )
    last = {str(event.data.get("run")): event.name for event in events}
    found = (snap.ledger.get(RUNS, key) for key, name in last.items() if name == "run.started")
    return [run for run in found if run and run.role]
