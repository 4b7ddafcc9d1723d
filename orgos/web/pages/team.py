"""Team: the org chart, and a card for each role."""

from collections import Counter
from typing import NamedTuple, TypedDict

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
from orgos.features.tasks.board import Task, usable_board
from orgos.files.errors import Problem
from orgos.web import warm_signals
from orgos.web.address import Address, Paged
from orgos.web.pages.runs import job_faults
from orgos.web.rendering import Frame, Page

_CARDS_A_PAGE = 60


class NextRun(NamedTuple):
    at: float
    job: str


class Card(NamedTuple):
    role: Role
    run: Run | None
    task: Task | None  # that it holds
    brakes: list[Brake]
    inbox: int
    late: int
    next_run: NextRun | None
    spent_today: spend.Tally
    spent_this_month: spend.Tally
    gauge: context.Gauge | None


class Node(NamedTuple):
    """Of the org chart."""

    id: str
    reports: list["Node"]


class _Inboxes(NamedTuple):
    """How many signals each role can act on, and how many of those are late."""

    waiting: Counter[str]
    late: Counter[str]


class _Values(TypedDict):
    cards: dict[str, Card]
    faults: Paged[Problem]
    shown: Paged[str]
    page_of: dict[str, int]
    chart: Node
    company_brakes: list[Brake]


def read_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        roles = _by_department(snap.team)
        values = _Values(
            cards=_cards(snap, roles),
            faults=here.paged_problems(job_faults(snap)),
            shown=here.paged(roles, _CARDS_A_PAGE),
            page_of={role: number // _CARDS_A_PAGE + 1 for number, role in enumerate(roles)},
            chart=_org_chart(snap.team, roles),
            company_brakes=_brakes_on(snap, ALL),
        )
        return Page("team.html", Frame(snap), values)


def _by_department(team: Team) -> list[str]:
    """Every role's id. Those in no department come first."""
    in_departments = [role for name in sorted(team.departments) for role in team.department(name)]
    return [role for role in team.roles if role not in in_departments] + in_departments


def _cards(snap: Snapshot, roles: list[str]) -> dict[str, Card]:
    # Each of these is one pass for all roles.
    running = {run.role: run for run in tick.running(snap)}
    held_tasks = _held_tasks(snap)
    accounts = snap.ledger.live(spend.ACCOUNTS)
    inboxes = _count_inboxes(snap)
    gauges = context.gauges(snap)
    next_runs = _next_runs(snap)
    day = spend.day(snap)
    month, _, _ = day.rpartition("-")
    return {
        role: Card(
            role=snap.team.roles[role],
            run=running.get(role),
            task=held_tasks.get(role),
            brakes=_brakes_on(snap, f"role:{role}"),
            inbox=inboxes.waiting[role],
            late=inboxes.late[role],
            next_run=next_runs.get(role),
            spent_today=accounts.get(role, spend.Account()).total(day),
            spent_this_month=accounts.get(role, spend.Account()).total(month),
            gauge=gauges.get(role),
        )
        for role in roles
    }


def _brakes_on(snap: Snapshot, target: str) -> list[Brake]:
    return [brake for brake in active_brakes(snap).values() if target in brake.targets]


def _held_tasks(snap: Snapshot) -> dict[str, Task]:
    board = usable_board(snap)
    if not board:
        return {}
    return {task.lease.holder: task for task in board.tasks.values() if task.lease}


def _next_runs(snap: Snapshot) -> dict[str, NextRun]:
    soonest: dict[str, NextRun] = {}
    for name, job in snap.memo(jobs.usable).items():
        if jobs.is_paused(snap, name, job):
            continue
        next_run = NextRun(at=next(jobs.slots(snap, job, snap.now)), job=name)
        for role in jobs.roles(snap, job):
            soonest[role] = min(next_run, soonest.get(role, next_run))
    return soonest


def _count_inboxes(snap: Snapshot) -> _Inboxes:
    now = snap.now
    team = snap.team
    unreadable = inbox.unreadable_files(snap)
    actionable = (
        signal for signal in inbox.pending(snap) if signal.start <= now and signal.path not in unreadable
    )
    # Thousands of signals have a few sets of recipients between them, so each set is resolved once.
    groups = Counter((signal.awake(now), signal.is_late(now)) for signal in actionable)
    inboxes = _Inboxes(waiting=Counter(), late=Counter())
    for (shares, is_late), number in groups.items():
        for role in {member for share in shares for member in team.members(team.follow(share))}:
            inboxes.waiting[role] += number
            if is_late:
                inboxes.late[role] += number
    return inboxes


def _org_chart(team: Team, roles: list[str]) -> Node:
    nodes = {name: Node(id=name, reports=[]) for name in (FOUNDER, *roles)}
    for role in roles:
        # A role with no boss, or in a circle of bosses, stands under the founder.
        is_in_circle = role in team.chain(role)
        boss = FOUNDER if is_in_circle else team.boss(role) or FOUNDER
        if boss in nodes:
            nodes[boss].reports.append(nodes[role])
    return nodes[FOUNDER]
