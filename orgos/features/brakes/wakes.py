"""Starting a role ahead of its schedule for a signal, and giving up where that leads nowhere."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from orgos.core.schedule import due, forecast, jobs
from orgos.core.schedule.requests import Request
from orgos.core.schedule.runs import RUNS, Run
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state import machines
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import loops
from orgos.features.brakes.brakes import Brake
from orgos.files import text
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

TRIES = 3
REST = 30  # seconds before a role is woken again for a signal that it has just left


class Miss(NamedTuple):
    """A run that had a signal which wakes it, and consumed nothing."""

    role: str
    n: int
    at: float
    woken: bool


class Call(NamedTuple):
    """One share of a signal, the roles that it can wake, and their runs that have left it."""

    signal: Signal
    roles: list[str]
    misses: list[Miss]

    @property
    def given_up(self) -> bool:
        return sum(miss.woken for miss in self.misses) >= TRIES

    @property
    def ready(self) -> float:
        return max((miss.at + REST for miss in self.misses), default=0)


def _fold(misses: tuple[Miss, ...] | None, event: Line, key: str) -> tuple[Miss, ...]:
    return (*(misses or ()), Miss(str(event.data["role"]), event.n, event.at, bool(event.data.get("woken"))))


MISSES = UntypedTopic(
    "misses", ("wake.unanswered",), lambda event: event.data["signals"], _fold, lambda _: False
)


def calls(snap: Snapshot) -> list[Call]:
    """Most urgent first. Get it with `snap.memo(calls)`."""
    team, unread = snap.team, inbox.unreadable_files(snap)
    lowest = max((RANK.get(role.header.wake, 0) for role in team.roles.values()), default=0)
    urgent = (s for s in inbox.pending(snap) if s.wake or RANK[s.priority] <= lowest)
    found = []
    for signal in inbox.by_urgency(s for s in urgent if s.start <= snap.now and s.path not in unread):
        for share in signal.awake(snap.now):
            if roles := wakeable(snap, signal, team.follow(share)):
                found.append(Call(signal, roles, _misses(snap, signal, share, roles)))
    return found


def wakeable(snap: Snapshot, signal: Signal, recipient: str) -> list[str]:
    """The roles behind a recipient that this signal wakes, a department's lead first."""
    team = snap.team
    shared = recipient in team.departments and recipient not in team.roles
    members = (team.roles.get(name) for name in (team.department(recipient) if shared else [recipient]))
    return [role.id for role in members if role and forecast.wakes(snap, signal, role)]


def requests(snap: Snapshot) -> Iterator[Request]:
    if not snap.settings.runners:
        return
    running = {run.role: cast(Any, run.data).get("signals", ()) for run in snap.ledger.live(RUNS).values()}
    chosen: dict[str, Request] = {}
    for call in snap.memo(calls):
        taken = any(role in chosen or call.signal.id in running.get(role, ()) for role in call.roles)
        if taken or call.given_up or call.ready > snap.now:
            continue
        requests = [Request(role, "wake") for role in call.roles if not loops.holds(snap, call.signal, role)]
        free = (request for request in requests if len(requests) == 1 or not due.veto(snap, request))
        if request := next(free, requests[0] if requests else None):
            chosen[request.role] = request
    yield from (
        request for role, request in chosen.items() if machines.is_here(snap, jobs.role_home(snap, role))
    )


def reserve(snap: Snapshot, request: Request) -> Iterator[tuple[str, Any]]:
    if ids := [
        call.signal.id for call in snap.memo(calls) if request.role in call.roles and not call.given_up
    ]:
        yield "signals", list(dict.fromkeys(ids))


def ended(tx: Transaction, run: Run) -> None:
    had = cast(Any, run.data).get("signals")
    if not had or "quota_until" in run.data:
        return
    began = tx.untyped_latest("run.started", run=run.id)
    consumed = "at >= ? AND n > ? AND instr(line, '\"shares\"') AND json_extract(line, '$.actor') = ?"
    still = {signal.id for signal in inbox.open_for(tx, run.role)}
    if still.issuperset(had) and not tx.journal.untyped_count(
        consumed, run.started, began and began.n, run.role
    ):
        tx.untyped_record(
            "wake.unanswered", role=run.role, run=run.id, signals=had, woken=run.why == "wake" or None
        )


def given_up(snap: Snapshot) -> Iterator[Brake]:
    stuck = {call.misses[-1].role: call.signal for call in reversed(snap.memo(calls)) if call.given_up}
    for role, signal in stuck.items():
        message = (
            f"{role} was woken {TRIES} times and consumed nothing, and is not woken again for {signal.id}."
        )
        remedy = f"Its scheduled runs still see '{text.one_line(signal.title, 80)}'. The logs may say why."
        yield Brake("wake", (f"role:{role}",), message, remedy)


def _misses(snap: Snapshot, signal: Signal, share: str, roles: list[str]) -> list[Miss]:
    """Those since the signal was last reopened or came back from a snooze, and the role last resumed."""
    since = max(signal.start, dict(signal.snoozed).get(share, 0))
    misses = [
        miss for miss in snap.ledger.get(MISSES, signal.id) or () if miss.role in roles and miss.at >= since
    ]
    brakes = {f"wake:role:{miss.role}" for miss in misses}
    resumed = (snap.untyped_latest("brake.lifted", brake=brake, actor=FOUNDER) for brake in brakes)
    afresh = max((event.n for event in resumed if event and event.data.get("resumed")), default=0)
    return [miss for miss in misses if miss.n > afresh]
