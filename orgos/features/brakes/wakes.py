"""Starting a role ahead of its schedule for a signal, and giving up where that leads nowhere."""

from collections.abc import Iterator
from typing import NamedTuple

from orgos.core.schedule import due, forecast, jobs
from orgos.core.schedule.events import RunStarted
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import RUNS, Run, read_data
from orgos.core.signals import inbox
from orgos.core.signals.events import Consuming
from orgos.core.signals.lifecycle import Signal
from orgos.core.state import machines
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import loops
from orgos.features.brakes.events import BrakeLifted, QuotaReport, WakeUnanswered, WakingSignals
from orgos.features.brakes.state import Brake
from orgos.files import text
from orgos.files.ledger import Topic
from orgos.files.queries import Where

MAX_TRIES = 3  # wakes for one signal in which nothing is consumed, after which orgos gives up
_REST = 30  # seconds before a role is woken again for a signal that it has just left
_TITLE_LENGTH = 80


class Unanswered(NamedTuple):
    """A run that had a signal which wakes it, and consumed nothing."""

    role: str
    n: int  # its place in the journal
    at: float
    woken: bool  # it was started for the signal, and not by the schedule


class PendingWake(NamedTuple):
    """One share of a signal, the roles that it can wake, and their runs that have left it unanswered."""

    signal: Signal
    roles: list[str]
    unanswered: list[Unanswered]

    @property
    def given_up(self) -> bool:
        return sum(run.woken for run in self.unanswered) >= MAX_TRIES

    @property
    def not_before(self) -> float:
        return max((run.at + _REST for run in self.unanswered), default=0)


def _fold(runs: tuple[Unanswered, ...] | None, event: WakeUnanswered, key: str) -> tuple[Unanswered, ...]:
    run = Unanswered(role=event.role, n=event.n, at=event.at, woken=bool(event.woken))
    return (*(runs or ()), run)


# By the id of each signal that a run left.
UNANSWERED: Topic[tuple[Unanswered, ...], WakeUnanswered] = Topic(
    name="unanswered wakes",
    events=(WakeUnanswered,),
    keys=lambda event: event.signals,
    fold=_fold,
    live=lambda runs: False,  # no event says when they stop mattering, so they are refolded on request
)


def pending_wakes(snap: Snapshot) -> list[PendingWake]:
    """Most urgent first."""
    return snap.memo(_pending_wakes)


def _pending_wakes(snap: Snapshot) -> list[PendingWake]:
    wakes = []
    for signal in inbox.by_urgency(_urgent_signals(snap)):
        for share in signal.awake(snap.now):
            if roles := wakeable_roles(snap, signal, snap.team.follow(share)):
                unanswered = _unanswered_runs(snap, signal, share, roles)
                wakes.append(PendingWake(signal=signal, roles=roles, unanswered=unanswered))
    return wakes


def _urgent_signals(snap: Snapshot) -> Iterator[Signal]:
    """Those that might wake some role. This cheap test spares the full one for most of a large inbox."""
    unreadable = inbox.unreadable_files(snap)
    least_urgent_rank = max((RANK.get(role.header.wake, 0) for role in snap.team.roles.values()), default=0)
    for signal in inbox.pending(snap):
        is_urgent = signal.wake or RANK[signal.priority] <= least_urgent_rank
        if is_urgent and signal.start <= snap.now and signal.path not in unreadable:
            yield signal


def wakeable_roles(snap: Snapshot, signal: Signal, recipient: str) -> list[str]:
    """The roles behind a recipient that this signal wakes, a department's lead first."""
    team = snap.team
    is_department = recipient in team.departments and recipient not in team.roles
    names = team.department(recipient) if is_department else [recipient]
    members = (team.roles.get(name) for name in names)
    return [role.id for role in members if role and forecast.wakes(snap, signal, role)]


def requests(snap: Snapshot) -> list[Request]:
    """The roles to wake now, on this machine."""
    if not snap.settings.runners:
        return []
    going = list(snap.ledger.live(RUNS).values())
    being_handled = {run.role: read_data(snap, run, WakingSignals).signals for run in going}
    chosen: dict[str, Request] = {}
    for wake in pending_wakes(snap):
        is_taken = any(role in chosen or wake.signal.id in being_handled.get(role, ()) for role in wake.roles)
        if is_taken or wake.given_up or wake.not_before > snap.now:
            continue
        if request := _choose_role(snap, wake):
            chosen[request.role] = request
    # Every machine makes the same choice first, so that two do not each wake a member of one department.
    return [request for role, request in chosen.items() if machines.is_here(snap, jobs.role_home(snap, role))]


def _choose_role(snap: Snapshot, wake: PendingWake) -> Request | None:
    """The first role that is free to run. Where none is, the first, so that its veto is acted on."""
    roles = [role for role in wake.roles if not loops.brake_holding(snap, wake.signal, role)]
    candidates = [Request(role=role, why="wake") for role in roles]
    if len(candidates) > 1:
        for request in candidates:
            if not due.veto(snap, request):
                return request
    return candidates[0] if candidates else None


def waking_signals(snap: Snapshot, request: Request) -> WakingSignals:
    """The signals that call for this run's role, whatever started the run."""
    ids = [wake.signal.id for wake in pending_wakes(snap) if request.role in wake.roles and not wake.given_up]
    return WakingSignals(signals=tuple(dict.fromkeys(ids))) if ids else WakingSignals()


def record_if_unanswered(tx: Transaction, run: Run) -> None:
    """Count a run that left its waking signals open and consumed no other, unless its provider refused it."""
    signals = read_data(tx, run, WakingSignals).signals
    if not signals or read_data(tx, run, QuotaReport).quota_until:
        return
    still_open = {signal.id for signal in inbox.open_for(tx, run.role)}
    if still_open.issuperset(signals) and not _consumed_anything(tx, run):
        woken = run.why == "wake"
        tx.record(WakeUnanswered(role=run.role, run=run.id, signals=signals, woken=woken or None))


def _consumed_anything(snap: Snapshot, run: Run) -> bool:
    started = snap.latest(RunStarted, {RunStarted.run: run.id})
    if not started:
        return False
    during_run = Where({Consuming.actor: run.role}, since=run.started, after_n=started.n)
    return snap.journal.count(Consuming, during_run) > 0


def given_up_roles(snap: Snapshot) -> Iterator[Brake]:
    """A brake for each role that is woken no more for some signal. It names the most urgent."""
    # Reversed, since the last entry for a role is the one that stays.
    stuck = {wake.unanswered[-1].role: wake.signal for wake in reversed(pending_wakes(snap)) if wake.given_up}
    for role, signal in stuck.items():
        title = text.one_line(signal.title, _TITLE_LENGTH)
        yield Brake(
            kind="wake",
            targets=(f"role:{role}",),
            text=f"{role} was woken {MAX_TRIES} times and consumed nothing, and is not woken again for {signal.id}.",
            remedy=f"Its scheduled runs still see '{title}'. The logs may say why.",
        )


def _unanswered_runs(snap: Snapshot, signal: Signal, share: str, roles: list[str]) -> list[Unanswered]:
    """The count starts afresh when the signal is reopened or comes back from a snooze, or the role is resumed."""
    since = max(signal.start, dict(signal.snoozed).get(share, 0))
    every_run = snap.ledger.get(UNANSWERED, signal.id) or ()
    unanswered = [run for run in every_run if run.role in roles and run.at >= since]
    resumed = max((_last_resumed(snap, role) for role in {run.role for run in unanswered}), default=0)
    return [run for run in unanswered if run.n > resumed]


def _last_resumed(snap: Snapshot, role: str) -> int:
    """The place in the journal at which the founder lifted this role's wake brake, or 0."""
    lifted = snap.latest(BrakeLifted, {BrakeLifted.brake: f"wake:role:{role}", BrakeLifted.actor: FOUNDER})
    return lifted.n if lifted and lifted.resumed else 0
