"""Budgets: a run's share is reserved before its launch, so that runs at once cannot spend the same dollar."""

import math
from calendar import monthrange
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple, cast

from orgos.core.runner import launch
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import RUNS, Run
from orgos.core.state import alerts, settings
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import brakes, limits, spend
from orgos.features.brakes.brakes import ALL, BRAKES, Brake
from orgos.features.brakes.limits import MEASURES
from orgos.features.brakes.spend import ACCOUNTS, Account
from orgos.files import times

_KEYS = {"minutes": "max_seconds", "tokens": "max_tokens", "usd": "max_usd"}
_ROUNDING = 1e-9
OVERSPENT = "overspent-"


class Line(NamedTuple):
    """One limit, as it stands for one role."""

    scope: str
    period: str
    measure: str
    limit: float
    used: float
    reserved: float  # for the runs that are going
    needed: float  # by the role's average run

    def covers(self, taken: float) -> bool:
        left = self.limit - taken
        return left > _ROUNDING and (left + _ROUNDING >= self.needed or not taken)


def veto(snap: Snapshot, request: Request) -> Veto | None:
    if brake := spent(snap, request.role):
        return Veto("blocked", brake.text)
    for line in _lines(snap, request.role):
        if not line.covers(line.used + line.reserved):
            return Veto("wait", f"runs that are going have reserved the rest of the budget in {line.measure}")
    return None


def reserve(snap: Snapshot, request: Request) -> Iterator[tuple[str, Any]]:
    """The run's caps: what one run may take, or what is left if that is less."""
    if request.role:
        yield "day", spend.day(snap)
        caps = most(snap, request.job, request.role)
        for line in _lines(snap, request.role):
            caps[line.measure] = min(caps[line.measure], line.limit - line.used - line.reserved)
        caps["minutes"] *= times.MINUTE
        yield from ((key, round(caps[name], 6)) for name, key in _KEYS.items() if caps[name] < math.inf)


def most(snap: Snapshot, job: str, role: str) -> dict[str, float]:
    """What one run may take."""
    own = snap.memo(limits.by_role).get(role, limits.DEFAULTS)
    minutes = launch.timeout_for(snap, job, role) / times.MINUTE
    return {"runs": 1, "minutes": minutes, "tokens": own["run", "", "tokens"], "usd": own["run", "", "usd"]}


def spent(snap: Snapshot, role: str) -> Brake | None:
    """The brake for a budget that cannot cover another run of this role: the one that holds longest."""
    short = [line for line in _lines(snap, role) if not line.covers(line.used)]
    if not short:
        return None
    line = max(short, key=lambda line: (line.period == "month", line.scope == "company"))
    who, target = ("The company", ALL) if line.scope == "company" else (role, f"role:{role}")
    used, limit = (limits.show(line.measure, amount) for amount in (line.used, line.limit))
    rest = ", and the rest will not cover another run" if line.used < line.limit - _ROUNDING else ""
    message = f"{who} has used {used} of its budget of {limit} a {line.period}{rest}."
    own = f", or 'budget' in {snap.team.roles[role].path}" if line.scope == "role" else ""
    remedy = f"Its signals wait. To go on sooner, raise 'budgets' in {settings.PATH}{own}."
    return Brake("budget", (target,), message, remedy, _end_of(snap, line.period))


def blocked(tx: Transaction, request: Request) -> None:
    if request.role and (brake := spent(tx, request.role)):
        brakes.apply(tx, brake)


def ended(tx: Transaction, run: Run) -> None:
    """Show an overshoot now. A budget that is merely used up is told only when it stops a run."""
    own = tx.memo(limits.by_role).get(run.role, {})
    for measure, took in (("tokens", run.tokens), ("usd", run.cost_usd)):
        if took and took > (cap := own.get(("run", "", measure), math.inf)) + _ROUNDING:
            amounts = f"{limits.show(measure, took)}, and one run may use {limits.show(measure, cap)}"
            alerts.raise_alert(tx, f"{OVERSPENT}{run.role}", f"The run {run.id} used {amounts}.")
    over = any(line.used > line.limit + _ROUNDING for line in _lines(tx, run.role))
    if over and (brake := spent(tx, run.role)):
        brakes.apply(tx, brake)


def release(tx: Transaction) -> None:
    """Lift the brakes whose day or month is over, or whose budget was raised."""
    for brake in [brake for brake in tx.ledger.live(BRAKES).values() if brake.kind == "budget"]:
        company, readable = brake.targets == (ALL,), tx.memo(limits.by_role)
        roles = list(tx.team.roles) if company else [brake.targets[0].partition(":")[2]]
        lines = (line for role in roles for line in _lines(tx, role) if (line.scope == "company") == company)
        raised = any(role in readable for role in roles) and all(line.covers(line.used) for line in lines)
        if raised or brake.id not in tx.memo(brakes.on):
            brakes.lift(tx, brake)


def _lines(snap: Snapshot, role: str) -> Iterator[Line]:
    own = snap.memo(limits.by_role).get(role)
    if own is None:
        return
    usual = snap.ledger.live(ACCOUNTS).get(role, Account()).total()
    needed = {m: min(usual.mean(m) or 0, own.get(("run", "", m), math.inf)) for m in MEASURES}
    running = [run for run in snap.ledger.live(RUNS).values() if run.role]
    for (period, measure), by_role in snap.memo(_used).items():
        for scope in ("role", "company"):
            used = sum(by_role.values()) if scope == "company" else by_role.get(role, 0)
            reserved = sum(
                _reserved(run, measure) for run in running if scope == "company" or run.role == role
            )
            yield Line(scope, period, measure, own[scope, period, measure], used, reserved, needed[measure])


def _used(snap: Snapshot) -> dict[tuple[str, str], dict[str, float]]:
    today, accounts = spend.day(snap), snap.ledger.live(ACCOUNTS)
    return {
        (period, measure): {role: account.used(dates, measure) for role, account in accounts.items()}
        for period, dates in (("day", today), ("month", today[:7]))
        for measure in MEASURES
    }


def _reserved(run: Run, measure: str) -> float:
    if measure == "runs":
        return 1
    return float(cast(Any, run.data).get(_KEYS[measure], 0)) / (times.MINUTE if measure == "minutes" else 1)


def _end_of(snap: Snapshot, period: str) -> float:
    today = datetime.fromtimestamp(snap.now, snap.zone)
    return snap.midnight(1 if period == "day" else monthrange(today.year, today.month)[1] - today.day + 1)
