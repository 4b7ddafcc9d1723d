"""How each role stands, for its card."""

from collections import Counter
from typing import NamedTuple

from orgos.adapters.agents import context
from orgos.core.runner import tick
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import spend
from orgos.features.tasks.board import Task, usable_board
from orgos.files import text
from orgos.web.pages import role_states
from orgos.web.pages.role_states import NextRun, Obstacle


class Card(NamedTuple):
    role: Role
    run: Run | None
    task: Task | None  # that it holds
    obstacles: list[Obstacle]
    inbox: int
    late: int
    next_run: NextRun | None
    spent_today: spend.Tally
    spent_this_month: spend.Tally
    gauge: context.Gauge | None


class _Inboxes(NamedTuple):
    """How many signals each role can act on, and how many of those are late."""

    waiting: Counter[str]
    late: Counter[str]


def cards(snap: Snapshot) -> dict[str, Card]:
    # Each of these is one pass for all roles.
    running = {run.role: run for run in tick.running(snap)}
    held_tasks = _held_tasks(snap)
    accounts = snap.ledger.live(spend.ACCOUNTS)
    inboxes = _count_inboxes(snap)
    gauges = context.gauges(snap)
    obstacles = role_states.obstacles(snap)
    for role, late in inboxes.late.items():
        if role in obstacles and role not in running:
            obstacles[role].append(Obstacle("stuck", f"{text.count(late, 'signal')} overdue."))
    next_runs = role_states.next_runs(snap, obstacles)
    day = spend.day(snap)
    month, _, _ = day.rpartition("-")
    return {
        role: Card(
            role=snap.team.roles[role],
            run=running.get(role),
            task=held_tasks.get(role),
            obstacles=obstacles[role],
            inbox=inboxes.waiting[role],
            late=inboxes.late[role],
            next_run=next_runs.get(role),
            spent_today=accounts.get(role, spend.Account()).total(day),
            spent_this_month=accounts.get(role, spend.Account()).total(month),
            gauge=gauges.get(role),
        )
        for role in snap.team.roles
    }


def _held_tasks(snap: Snapshot) -> dict[str, Task]:
    board = usable_board(snap)
    if not board:
        return {}
    return {task.lease.holder: task for task in board.tasks.values() if task.lease}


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
