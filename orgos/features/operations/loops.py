"""Roles that keep signalling each other.

Each run notes its *chain*: the roles whose runs led to it, one signal after another. That finds a loop of any
length and speed, even where every signal is a new one with no `cause`.
"""

from collections.abc import Iterator
from typing import Any

from orgos.core import inbox, outlook
from orgos.core.runs import RUNS, Run
from orgos.core.schedule import Request, Veto
from orgos.core.signals import Signal
from orgos.core.snapshot import Snapshot
from orgos.core.transaction import Transaction
from orgos.features.operations import brakes
from orgos.features.operations.brakes import Brake
from orgos.files import times

ROUNDS = 5
_LONGEST = 60


def reserve(snap: Snapshot, request: Request) -> Iterator[tuple[str, Any]]:
    role = snap.team.roles.get(request.role)
    if not role:
        return
    # A signal that waited for tomorrow's slot is conversation, and a rule's follow-up has limits of its own.
    prompt = (
        s for s in inbox.of(snap, role.id) if snap.now - s.met <= times.HOUR or outlook.wakes(snap, s, role)
    )
    sent = sorted((s for s in prompt if not s.cause or s.type == "reply"), key=lambda signal: signal.met)
    newest = {snap.team.find(signal.sender): signal for signal in sent}
    chains = (
        _chain(snap, sender, signal) for sender, signal in newest.items() if sender and sender != role.id
    )
    if longest := max(chains, key=len, default=None):
        yield "chain", longest[-_LONGEST:]


def started(tx: Transaction, run: Run) -> None:
    chain = run.data.get("chain", [])
    if chain.count(run.role) >= ROUNDS:
        last_round = chain[len(chain) - 1 - chain[::-1].index(run.role) :]
        roles = sorted(set(last_round))
        names = f"{', '.join(roles[:-1])} and {roles[-1]}"
        message = f"{names} kept signalling each other ({ROUNDS} rounds), and that loop is stopped."
        remedy = "Until you resume them, their signals to each other wait for one scheduled run a day."
        brakes.apply(tx, Brake("loop", tuple(f"role:{role}" for role in roles), message, remedy))


def holds(snap: Snapshot, signal: Signal, role: str) -> Brake | None:
    """The brake on a loop that both this signal's sender and this role are in."""
    for brake in snap.memo(brakes.on).values():
        if brake.kind == "loop" and {f"role:{role}", f"role:{snap.team.find(signal.sender)}"} <= {
            *brake.targets
        }:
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
    held = [holds(snap, signal, request.role) for signal in inbox.of(snap, request.role)]
    last = snap.latest("run.started", role=request.role)
    rested = not last or snap.now - last.at >= 23 * times.HOUR
    if held and held[0] and all(held) and not rested and not snap.hooks.first("work", snap, request.role):
        return Veto("blocked", held[0].text)
    return None


def _chain(snap: Snapshot, sender: str, signal: Signal) -> list[str]:
    """The chain of the run in which `sender` sent this, with `sender` at its end."""
    lifted = snap.latest("brake.lifted", kind="loop")
    where = "event = 'run.started' AND at BETWEEN ? AND ? AND +n > ? AND json_extract(line, '$.role') = ?"
    values = signal.met - times.DAY, signal.met, lifted.n if lifted else 0, sender
    for event in snap.journal.select(f"{where} ORDER BY +n DESC LIMIT 1", *values):
        run = snap.ledger.get(RUNS, str(event.data.get("run")))
        if run and signal.met <= (run.ended or snap.now):
            return [*run.data.get("chain", ()), sender]
    return []
