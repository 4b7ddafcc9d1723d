"""Roles that keep signalling each other.

Each run notes its *chain*: the roles whose runs led to it, one signal after another. That finds a loop of any
length and speed, even where every signal is a new one with no `cause`. A signal with no `from` is put down to the
runs that were going when it appeared. But the founder may have saved it, so a brake holds an urgent one back only if
such a run was itself woken by the loop.
"""

from collections.abc import Iterator
from itertools import groupby

from orgos.core.schedule import due, forecast
from orgos.core.schedule.events import RunEnded, RunStarted
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import RUNS, Run, read_data
from orgos.core.signals import inbox
from orgos.core.signals.events import SignalMet
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes.events import BrakeLifted, Lineage
from orgos.features.brakes.state import Brake, active_brakes, apply_brake, find_brake
from orgos.files import times
from orgos.files.queries import Where

MAX_ROUNDS = 5  # times that one role comes up in a chain, after which that is a loop
MAX_OWN_ROUNDS = 3  # for a role that sets itself off
_LONGEST_CHAIN = 60  # roles that a run notes
_UNSIGNED_TRACED = 10  # the newest signals with no sender that are traced for one run
_REST = 23 * times.HOUR  # between runs of a role in a loop: short of a day, so a daily job is never too early

_Chain = tuple[str, ...]


def lineage(snap: Snapshot, request: Request) -> Lineage:
    """The longest chain that leads to this run."""
    role = snap.team.roles.get(request.role)
    if not role:
        return Lineage()
    longest = max(_chains_to(snap, role), key=len, default=())
    return Lineage(chain=longest[-_LONGEST_CHAIN:]) if longest else Lineage()


def brake_if_loop(tx: Transaction, run: Run) -> None:
    roles = _roles_in_loop(tx, run)
    if not roles:
        return
    if len(roles) == 1:
        message = f"{run.role} kept waking itself ({MAX_OWN_ROUNDS} rounds), and that loop is stopped."
        remedy = "Signals with no 'from' kept appearing while it ran. If they were yours, resume it."
    else:
        names = f"{', '.join(roles[:-1])} and {roles[-1]}"
        message = f"{names} kept signalling each other ({MAX_ROUNDS} rounds), and that loop is stopped."
        remedy = "Until you resume them, their signals to each other wait for one scheduled run a day."
    targets = tuple(f"role:{role}" for role in roles)
    apply_brake(tx, Brake(kind="loop", targets=targets, text=message, remedy=remedy))


def brake_holding(snap: Snapshot, signal: Signal, role: str) -> Brake | None:
    """The brake on a loop that both this signal's sender and this role are in."""
    for brake in active_brakes(snap).values():
        if brake.kind != "loop" or f"role:{role}" not in brake.targets:
            continue
        if any(f"role:{sender}" in brake.targets for sender in _possible_senders(snap, signal, role)):
            return brake
    return None


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """Jobs alone can keep a loop going, so a role that has only the loop's signals runs once a day."""
    is_plain_turn = request.why == "schedule" and not request.prompt
    if not is_plain_turn or not find_brake(snap, "loop", f"role:{request.role}"):
        return None
    brakes = [brake_holding(snap, signal, request.role) for signal in inbox.open_for(snap, request.role)]
    has_only_held_signals = brakes and all(brakes)
    if not has_only_held_signals:
        return None
    last_run = snap.latest(RunStarted, {RunStarted.role: request.role})
    has_rested = not last_run or snap.now - last_run.at >= _REST
    if has_rested or due.has_other_work(snap, request.role):
        return None
    assert brakes[0]
    return Veto("blocked", brakes[0].text)


def _chains_to(snap: Snapshot, role: Role) -> Iterator[_Chain]:
    """A chain for each run that may have sent this role one of its signals."""
    signals = [signal for signal in inbox.open_for(snap, role.id) if _can_feed_loop(snap, signal, role)]
    signals.sort(key=lambda signal: signal.met)
    newest_by_sender = {snap.team.find(signal.sender): signal for signal in signals if signal.sender}
    for sender, signal in newest_by_sender.items():
        if sender and sender != role.id:
            yield _chain_of_sender(snap, sender, signal)
    unsigned = [signal for signal in signals if not signal.sender]
    for signal in unsigned[-_UNSIGNED_TRACED:]:
        for run in _runs_going_when_met(snap, signal):
            # A role's note to itself is a round only if it wakes the role.
            if run.role != role.id or forecast.wakes(snap, signal, role):
                yield _chain_through(snap, run)


def _can_feed_loop(snap: Snapshot, signal: Signal, role: Role) -> bool:
    if signal.cause and signal.type != "reply":
        return False  # a rule's follow-up has limits of its own
    # A signal that has waited long for a scheduled run is ordinary conversation.
    return snap.now - signal.met <= times.HOUR or forecast.wakes(snap, signal, role)


def _chain_through(snap: Snapshot, run: Run) -> _Chain:
    return (*read_data(snap, run, Lineage).chain, run.role)


def _chain_of_sender(snap: Snapshot, sender: str, signal: Signal) -> _Chain:
    """The chain of the run in which `sender` sent this, with `sender` at its end. Empty if no run did."""
    day_before = Where(
        {RunStarted.role: sender},
        since=signal.met - times.DAY,
        until=signal.met,
        after_n=_last_loop_lifted(snap),
    )
    for started in snap.journal.select(RunStarted, day_before, newest=1):
        run = snap.ledger.get(RUNS, started.run)
        if run and signal.met <= (run.ended or snap.now):
            return _chain_through(snap, run)
    return ()


def _roles_in_loop(snap: Snapshot, run: Run) -> list[str]:
    """The roles that have gone round too often with this run. Empty if there is no loop."""
    chain = read_data(snap, run, Lineage).chain
    if chain[-MAX_OWN_ROUNDS:] == (run.role,) * MAX_OWN_ROUNDS:
        return [run.role]
    # Runs of one role in a row are one turn, and the last turn is this run's.
    earlier_turns = [role for role, _ in groupby([*chain, run.role])][:-1]
    own_turns = [place for place, role in enumerate(earlier_turns) if role == run.role]
    if len(own_turns) < MAX_ROUNDS:
        return []
    last_round = earlier_turns[own_turns[-1] :]
    return sorted(set(last_round))


def _possible_senders(snap: Snapshot, signal: Signal, recipient: str) -> list[str | None]:
    """With no `from`, an urgent signal is blamed only on a run that the loop itself woke."""
    if signal.sender:
        return [snap.team.find(signal.sender)]
    runs = _runs_going_when_met(snap, signal)
    if forecast.wakes(snap, signal, snap.team.roles[recipient]):
        runs = [run for run in runs if run.why == "wake" and _roles_in_loop(snap, run)]
    return [run.role for run in runs]


def _runs_going_when_met(snap: Snapshot, signal: Signal) -> list[Run]:
    """The roles' runs that were going when this signal was met, less any from before a loop was resumed."""
    about_then = Where({SignalMet.signal: signal.id}, since=signal.met - 1, until=signal.met + 1)
    met_events = snap.journal.select(SignalMet, about_then)
    if not met_events:
        return []
    met = met_events[0]
    # The journal's order decides, since a run's end and `signal.met` may have the same time.
    day_before = Where(
        since=met.at - times.DAY, until=met.at, after_n=_last_loop_lifted(snap), before_n=met.n
    )
    last_events = {event.run: event for event in snap.journal.select((RunStarted, RunEnded), day_before)}
    going = [run_id for run_id, event in last_events.items() if isinstance(event, RunStarted)]
    runs = (snap.ledger.get(RUNS, run_id) for run_id in going)
    return [run for run in runs if run and run.role]


def _last_loop_lifted(snap: Snapshot) -> int:
    """The place in the journal from which rounds are counted."""
    lifted = snap.latest(BrakeLifted, {BrakeLifted.kind: "loop"})
    return lifted.n if lifted else 0
