"""What each role did in a period, counted from the journal. docs/team.md defines each figure."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from orgos.core.reports import spending
from orgos.core.schedule.events import RunEnded, RunEvent, RunStarted
from orgos.core.schedule.failures import FAILURES
from orgos.core.schedule.runs import RUNS, Run
from orgos.core.signals import inbox
from orgos.core.signals.events import Consuming, SignalExpired
from orgos.core.signals.lifecycle import SIGNALS
from orgos.core.state.snapshot import Snapshot
from orgos.features.deliverables import requirements
from orgos.features.deliverables.events import ChecklistFailed, DeliverableFiled
from orgos.features.desk import attention
from orgos.features.desk.costliest import CostliestRole
from orgos.features.tasks.events import TaskMoved
from orgos.features.tasks.workflow import Workflow
from orgos.files.errors import OrgosError
from orgos.files.queries import OneOf, Where


class Period(NamedTuple):
    """From just after `start` up to and with `end`."""

    start: float
    end: float

    @property
    def previous(self) -> "Period":
        return Period(start=self.start - (self.end - self.start), end=self.start)

    @property
    def where(self) -> Where:
        return Where(later_than=self.start, until=self.end)

    def has(self, at: float) -> bool:
        return self.start < at <= self.end


class Figures(NamedTuple):
    """One role's, for one period. What no run reported is None."""

    runs: int
    failed: int
    cost_usd: float | None
    unpriced_runs: int
    tokens: int | None
    consumed: int
    sla_met: float | None
    expired: int
    delivered: int
    tasks_done: int
    sent_back_by_qa: int
    sent_back_by_checklist: int
    dropped_balls: int
    interruptions: int

    @property
    def results(self) -> int:
        return self.consumed + self.delivered + self.tasks_done


def compare(snap: Snapshot, period: Period, role: str) -> tuple[Figures, Figures]:
    """One role's figures for a period, and for as long before it."""
    waits = attention.waits_since(snap, period.previous.start)
    figures = _measure(snap, period, [role], waits)
    previous = _measure(snap, period.previous, [role], waits)
    return figures[role], previous[role]


def _measure(
    snap: Snapshot, period: Period, roles: Collection[str], waits: list[attention.Wait]
) -> dict[str, Figures]:
    runs = _runs_by_role(snap, period, roles)
    dropped = requirements.dropped_runs(snap, period.start)
    consumed, in_time = _consumed(snap, period, roles)
    expired = Counter(_waiting_at_expiry(snap, period))
    overdue = Counter(_still_overdue(snap, period))
    delivered = Counter(event.actor for event in snap.journal.select(DeliverableFiled, period.where))
    moves = snap.journal.select(TaskMoved, period.where)
    done = _tasks_done(snap, moves)
    rejected = Counter(move.assignee for move in moves if move.verdict == "fail")
    refused = Counter(event.role for event in snap.journal.select(ChecklistFailed, period.where))
    interruptions = Counter(wait.role for wait in waits if period.has(wait.start))

    def figures(role: str) -> Figures:
        tokens = [run.tokens for run in runs[role] if run.tokens is not None]
        # Signals that were left count as misses, or an inbox that nobody reads would look perfect.
        judged = consumed[role] + expired[role] + overdue[role]
        return Figures(
            runs=len(runs[role]),
            failed=sum(run.outcome in FAILURES for run in runs[role]),
            cost_usd=spending.dollars(runs[role]),
            unpriced_runs=sum(run.cost_usd is None for run in runs[role]),
            tokens=sum(tokens) if tokens else None,
            consumed=consumed[role],
            sla_met=round(in_time[role] / judged, ndigits=4) if judged else None,
            expired=expired[role],
            delivered=delivered[role],
            tasks_done=done[role],
            sent_back_by_qa=rejected[role],
            sent_back_by_checklist=refused[role],
            dropped_balls=sum(run.id in dropped for run in runs[role]),
            interruptions=interruptions[role],
        )

    return {role: figures(role) for role in roles}


def costliest(snap: Snapshot, since: float) -> CostliestRole | None:
    """The role that spent most for each result: in dollars, or in runs where no run gave its cost."""
    cards = _measure(snap, Period(since, snap.now), snap.team.roles, attention.waits_since(snap, since))
    ran = {role: card for role, card in cards.items() if card.runs}
    is_priced = any(card.cost_usd for card in ran.values())

    def spent_for_each_result(role: str) -> float:
        card = ran[role]
        spent = (card.cost_usd or 0) if is_priced else card.runs
        return spent / (card.results + 1)  # so that of two with no result, the dearer is named

    if not ran:
        return None
    role = max(sorted(ran), key=spent_for_each_result)
    card = ran[role]
    return CostliestRole(
        role=role, cost_usd=card.cost_usd, runs=card.runs, failed=card.failed, results=card.results
    )


def runs_begun(snap: Snapshot, period: Period, roles: Collection[str]) -> list[Run]:
    """These roles' runs that began in the period, with those that were refused."""
    where = period.where._replace(fields={RunEvent.role: OneOf(roles)})
    # A run that was refused has only an end.
    ids = dict.fromkeys(event.run for event in snap.journal.select((RunStarted, RunEnded), where))
    runs = (snap.ledger.get(RUNS, run_id) for run_id in ids)
    return [run for run in runs if run and period.has(run.started)]


def _runs_by_role(snap: Snapshot, period: Period, roles: Collection[str]) -> dict[str, list[Run]]:
    runs = defaultdict(list)
    for run in filter(spending.is_agent_run, runs_begun(snap, period, roles)):
        runs[run.role].append(run)
    return runs


def _consumed(snap: Snapshot, period: Period, roles: Collection[str]) -> tuple[Counter[str], Counter[str]]:
    """By role: the signals that it consumed, and those of them that were not late."""
    consumed: Counter[str] = Counter()
    in_time: Counter[str] = Counter()
    by_roles = period.where._replace(fields={Consuming.actor: OneOf(roles)})
    for event in snap.journal.select(Consuming, by_roles):
        if not event.signal:
            continue
        signal = snap.ledger.get(SIGNALS, event.signal)
        # A task's move also consumes what told others of the last one, which is no work of the mover's.
        if signal and inbox.shares(snap, event.actor, event.shares or ()):
            consumed[event.actor] += 1
            in_time[event.actor] += not signal.is_late(event.at)
    return consumed, in_time


def _waiting_at_expiry(snap: Snapshot, period: Period) -> Iterator[str]:
    for expiry in snap.journal.select(SignalExpired, period.where):
        yield from _roles_behind(snap, expiry.waiting)


def _still_overdue(snap: Snapshot, period: Period) -> Iterator[str]:
    """A role for each open signal that it let turn late in the period."""
    for signal in inbox.pending(snap):
        if signal.is_late(snap.now) and period.has(signal.due):
            yield from _roles_behind(snap, signal.waiting)


def _roles_behind(snap: Snapshot, shares: tuple[str, ...]) -> set[str]:
    """Not their heirs, who are not to blame."""
    team = snap.team
    return {role for share in shares for role in team.members(team.current_id(share))}


def _tasks_done(snap: Snapshot, moves: list[TaskMoved]) -> Counter[str | None]:
    try:
        done = snap.memo(Workflow).state_for("done")
    except OrgosError:
        done = "done"  # `check` says why the workflow cannot be read
    assignees = {move.task: move.assignee for move in moves if move.status == done}
    return Counter(assignees.values())
