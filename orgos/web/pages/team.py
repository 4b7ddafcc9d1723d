"""Team: the org chart, and a card for each role."""

from collections import Counter
from typing import NamedTuple

from orgos.adapters.agents import context
from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.schedule import jobs
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.state.roles import FOUNDER, Role, Team
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import spend
from orgos.features.brakes.state import ALL, Brake, active_brakes
from orgos.features.tasks import board
from orgos.features.tasks.board import usable_board
from orgos.web import view, warm
from orgos.web.view import Address, Values

SIZE = 60


class Card(NamedTuple):
    role: Role
    run: Run | None
    task: board.Task | None  # that it holds
    brakes: list[Brake]
    inbox: int
    late: int
    next: tuple[float, str] | None
    today: spend.Tally
    month: spend.Tally
    gauge: context.Gauge | None


class Node(NamedTuple):
    id: str
    reports: list["Node"]


def values(company: Company, here: Address) -> Values:
    with warm.read(company) as snap:
        team = snap.team
        order = [role for name in sorted(team.departments) for role in team.department(name)]
        order = [role for role in team.roles if role not in order] + order
        cards = _cards(snap, order)
        shown = here.paged(order, SIZE)
        return view.frame(snap) | {
            "cards": cards,
            "faults": here.paged(view.job_faults(snap), 5, "unread"),
            "shown": shown,
            "page_of": {role: number // SIZE + 1 for number, role in enumerate(order)},
            "chart": _chart(team, order),
            "stops": [brake for brake in active_brakes(snap).values() if ALL in brake.targets],
        }


def _cards(snap: Snapshot, order: list[str]) -> dict[str, Card]:
    running = {run.role: run for run in tick.running(snap)}
    tasks, accounts = usable_board(snap), snap.ledger.live(spend.ACCOUNTS)
    held = {task.lease.holder: task for task in (tasks.tasks.values() if tasks else ()) if task.lease}
    (waiting, late), gauges, day = _inboxes(snap), context.gauges(snap), spend.day(snap)
    upcoming = _next_runs(snap)
    return {
        role: Card(
            snap.team.roles[role],
            running.get(role),
            held.get(role),
            [brake for brake in active_brakes(snap).values() if f"role:{role}" in brake.targets],
            waiting[role],
            late[role],
            upcoming.get(role),
            accounts.get(role, spend.Account()).total(day),
            accounts.get(role, spend.Account()).total(day[:7]),
            gauges.get(role),
        )
        for role in order
    }


def _next_runs(snap: Snapshot) -> dict[str, tuple[float, str]]:
    """When a job next runs each role, and which, in one pass over the jobs."""
    active = (
        (name, job) for name, job in snap.memo(jobs.usable).items() if not jobs.is_paused(snap, name, job)
    )
    slots = [(next(jobs.slots(snap, job, snap.now)), name, jobs.roles(snap, job)) for name, job in active]
    return {role: (at, name) for at, name, roles in sorted(slots, reverse=True) for role in roles}


def _inboxes(snap: Snapshot) -> tuple[Counter[str], Counter[str]]:
    """How many signals each role can act on, and how many of them are late, in one pass for all roles."""
    now, team, unread = snap.now, snap.team, inbox.unreadable_files(snap)
    actionable = (s for s in inbox.pending(snap) if s.start <= now and s.path not in unread)
    waiting, late = Counter[str](), Counter[str]()
    for (shares, overdue), number in Counter((s.awake(now), s.due < now) for s in actionable).items():
        for role in {member for share in shares for member in team.members(team.follow(share))}:
            waiting[role] += number
            late[role] += number if overdue else 0
    return waiting, late


def _chart(team: Team, order: list[str]) -> Node:
    """A role with no boss, or in a circle of bosses, stands under the founder."""
    bosses = {role: FOUNDER if role in team.chain(role) else team.boss(role) or FOUNDER for role in order}

    def node(name: str) -> Node:
        return Node(name, [node(role) for role in order if bosses[role] == name])

    return node(FOUNDER)
