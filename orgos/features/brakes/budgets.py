"""Budgets: what a run may take is reserved before its launch, so that runs at once cannot spend the same dollar."""

import math
from calendar import monthrange
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from orgos.core.runner import runners
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import RUNS, Run, read_data
from orgos.core.state import alerts, settings
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import limits, spend
from orgos.features.brakes.events import Reservation
from orgos.features.brakes.limits import MEASURES, Measure, Period, Scope
from orgos.features.brakes.spend import ACCOUNTS, Account
from orgos.features.brakes.state import (
    ALL,
    Brake,
    active_brakes,
    apply_brake,
    lift_brake,
    target_name,
    unlifted_brakes,
)
from orgos.files import times

OVERSPENT = "overspent-"  # followed by a role's id, it is an alert's name
_ROUNDING = 1e-9  # sums of cents are not exact

Caps = dict[Measure, float]


class _Budget(NamedTuple):
    """One limit, as it stands for one role."""

    scope: Scope
    period: Period
    measure: Measure
    limit: float
    used: float
    reserved: float  # for the runs that are going
    needed: float  # by the role's average run

    def covers_a_run(self, taken: float) -> bool:
        """Whether an average run fits in what is left.

        An untouched budget always covers one, or a role whose past runs were costly could never run again.
        """
        left = self.limit - taken
        if left <= _ROUNDING:
            return False
        return not taken or left + _ROUNDING >= self.needed

    @property
    def is_spent(self) -> bool:
        return not self.covers_a_run(self.used)


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """A spent budget blocks the run. One that is only reserved makes it wait, since other runs may take less."""
    if brake := _brake_if_spent(snap, request.role):
        return Veto("blocked", brake.text)
    for budget in _budgets(snap, request.role):
        if not budget.covers_a_run(budget.used + budget.reserved):
            return Veto(
                "wait", f"runs that are going have reserved the rest of the budget in {budget.measure}"
            )
    return None


def reserve(snap: Snapshot, request: Request) -> Reservation:
    """The run's caps: what one run may take, or what is left if that is less."""
    if not request.role:
        return Reservation()
    caps = run_caps(snap, request.job, request.role)
    for budget in _budgets(snap, request.role):
        left = budget.limit - budget.used - budget.reserved
        caps[budget.measure] = min(caps[budget.measure], left)
    return Reservation(
        day=spend.day(snap),
        utc_offset=spend.utc_offset(snap) or None,
        max_seconds=_stored_cap(caps["minutes"] * times.MINUTE),
        max_tokens=_stored_cap(caps["tokens"]),
        max_usd=_stored_cap(caps["usd"]),
    )


def run_caps(snap: Snapshot, job: str, role: str) -> Caps:
    """What one run may take."""
    own = snap.memo(limits.by_role).get(role, limits.DEFAULTS)
    return {
        "runs": 1,
        "minutes": runners.timeout_for(snap, job, role) / times.MINUTE,
        "tokens": own["run", "", "tokens"],
        "usd": own["run", "", "usd"],
    }


def brake_blocked_role(tx: Transaction, request: Request) -> None:
    """Tell the founder of a spent budget, now that a run has been blocked."""
    if request.role and (brake := _brake_if_spent(tx, request.role)):
        apply_brake(tx, brake)


def report_overspending(tx: Transaction, run: Run) -> None:
    """Tell the founder at once of a limit that was exceeded. One that is merely used up is told when it stops a run."""
    own = tx.memo(limits.by_role).get(run.role, {})
    taken: dict[Measure, float | None] = {"tokens": run.tokens, "usd": run.cost_usd}
    for measure, amount in taken.items():
        cap = own.get(("run", "", measure), math.inf)
        if amount and amount > cap + _ROUNDING:
            amounts = f"{limits.show(measure, amount)}, and one run may use {limits.show(measure, cap)}"
            alerts.raise_alert(tx, f"{OVERSPENT}{run.role}", f"The run {run.id} used {amounts}.")
    overspent = any(budget.used > budget.limit + _ROUNDING for budget in _budgets(tx, run.role))
    if overspent and (brake := _brake_if_spent(tx, run.role)):
        apply_brake(tx, brake)


def lift_lapsed(tx: Transaction) -> None:
    """Lift the brakes whose day or month is over, or whose budget was raised."""
    for brake in unlifted_brakes(tx, "budget"):
        if _was_raised(tx, brake) or brake.id not in active_brakes(tx):
            lift_brake(tx, brake)


def _was_raised(snap: Snapshot, brake: Brake) -> bool:
    scope: Scope = "company" if brake.targets == (ALL,) else "role"
    roles = list(snap.team.roles) if scope == "company" else [target_name(brake.targets[0])]
    if not any(role in snap.memo(limits.by_role) for role in roles):
        return False  # a budget that cannot be read has not been raised
    budgets = (budget for role in roles for budget in _budgets(snap, role))
    return not any(budget.is_spent for budget in budgets if budget.scope == scope)


def _brake_if_spent(snap: Snapshot, role: str) -> Brake | None:
    """The brake for a budget that cannot cover another run of this role: the one that holds longest."""
    spent = [budget for budget in _budgets(snap, role) if budget.is_spent]
    if not spent:
        return None
    budget = max(spent, key=lambda budget: (budget.period == "month", budget.scope == "company"))
    where_to_raise = f"'budgets' in {settings.PATH}"
    if budget.scope == "company":
        spender = "The company"
        target = ALL
    else:
        spender = role
        target = f"role:{role}"
        where_to_raise += f", or 'budget' in {snap.team.roles[role].path}"
    return Brake(
        kind="budget",
        targets=(target,),
        text=f"{spender} has used {_describe_use(budget)}.",
        remedy=f"Its signals wait. To go on sooner, raise {where_to_raise}.",
        until=_end_of(snap, budget.period),
    )


def _describe_use(budget: _Budget) -> str:
    used = limits.show(budget.measure, budget.used)
    limit = limits.show(budget.measure, budget.limit)
    words = f"{used} of its budget of {limit} a {budget.period}"
    if budget.used < budget.limit - _ROUNDING:
        words += ", and the rest will not cover another run"
    return words


def _budgets(snap: Snapshot, role: str) -> Iterator[_Budget]:
    """Every limit that a run of this role counts against. There are none while its budget cannot be read."""
    own = snap.memo(limits.by_role).get(role)
    if own is None:
        return
    past = snap.ledger.live(ACCOUNTS).get(role, Account()).total()
    # What its average run takes, but no more than one run may.
    needed = {
        measure: min(past.mean(measure) or 0, own.get(("run", "", measure), math.inf)) for measure in MEASURES
    }
    reserved_by_role = snap.memo(_reserved)
    for (period, measure), used_by_role in snap.memo(_used).items():
        for scope in ("role", "company"):
            yield _Budget(
                scope=scope,
                period=period,
                measure=measure,
                limit=own[scope, period, measure],
                used=_within(scope, role, used_by_role),
                reserved=_within(scope, role, reserved_by_role[measure]),
                needed=needed[measure],
            )


def _within(scope: Scope, role: str, amounts_by_role: dict[str, float]) -> float:
    return sum(amounts_by_role.values()) if scope == "company" else amounts_by_role.get(role, 0)


def _used(snap: Snapshot) -> dict[tuple[Period, Measure], dict[str, float]]:
    """What each role has used today and this month."""
    today = spend.day(snap)
    dates: dict[Period, str] = {"day": today, "month": spend.month_of(today)}
    accounts = snap.ledger.live(ACCOUNTS)
    return {
        (period, measure): {role: account.used(date, measure) for role, account in accounts.items()}
        for period, date in dates.items()
        for measure in MEASURES
    }


def _reserved(snap: Snapshot) -> dict[Measure, dict[str, float]]:
    """What each role's runs that are going may yet take."""
    reserved: dict[Measure, dict[str, float]] = {measure: {} for measure in MEASURES}
    for run in snap.ledger.live(RUNS).values():
        if run.role:
            for measure, cap in _reserved_for(snap, run).items():
                reserved[measure][run.role] = reserved[measure].get(run.role, 0) + cap
    return reserved


def _reserved_for(snap: Snapshot, run: Run) -> Caps:
    reservation = read_data(snap, run, Reservation)
    return {
        "runs": 1,
        "minutes": (reservation.max_seconds or 0) / times.MINUTE,
        "tokens": float(reservation.max_tokens or 0),
        "usd": float(reservation.max_usd or 0),
    }


def _stored_cap(amount: float) -> float | None:
    """JSON has no infinity, so an unlimited cap is None."""
    return round(amount, ndigits=6) if amount < math.inf else None


def _end_of(snap: Snapshot, period: Period) -> float:
    if period == "day":
        return snap.midnight(days=1)
    today = datetime.fromtimestamp(snap.now, snap.zone)
    _, days_in_month = monthrange(today.year, today.month)
    return snap.midnight(days=days_in_month - today.day + 1)
