"""Brakes on a runner that its provider refuses, for a spent quota or a lapsed login, and who stands in."""

from orgos.core.runner import runners
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import Run, read_data
from orgos.core.state.settings import Runner
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes.events import BrakeKind, QuotaReport
from orgos.features.brakes.state import BRAKES, Brake, active_brakes, apply_brake, lift_brake, unlifted_brakes
from orgos.features.sync import is_shared
from orgos.files import text, times
from orgos.files.errors import OrgosError

_KINDS: tuple[BrakeKind, ...] = ("quota", "login")
_REASON_LENGTH = 200


def veto(snap: Snapshot, request: Request) -> Veto | None:
    try:
        name, _ = runners.find_runner(snap, snap.team.role(request.role))
    except OrgosError:
        return None  # the run itself reports a runner that cannot be found
    brake = _brake_on(snap, name)
    if brake is None or available_runners(snap, name):
        return None
    if len(runners.with_fallbacks(snap, name)) > 1:
        return Veto("blocked", f"The runner {name} and its fallback are both paused. See: orgos status")
    return Veto("blocked", brake.text)


def available_runners(snap: Snapshot, name: str) -> dict[str, Runner]:
    """This runner and then its fallbacks, without those that have a brake on."""
    chain = runners.with_fallbacks(snap, name)
    return {other: runner for other, runner in chain.items() if not _brake_on(snap, other)}


def brake_or_lift(tx: Transaction, run: Run) -> None:
    """Brake the runner of a run that was refused, or lift its brakes after one that got through.

    A brake stops vetoing at its end, but is lifted only here. So a try that is refused again sends no second notice.
    """
    report = read_data(tx, run, QuotaReport)
    if report.quota_until is not None:
        brake_runner(tx, report, run.reason)
    elif run.outcome == "ok":
        for kind in _KINDS:
            brake_id = _blank_brake(tx, kind, report.runner or "").id
            old = tx.ledger.live(BRAKES).get(brake_id)
            # A run that began before the brake's end proves nothing about the time after it.
            if old and (old.until or 0) <= run.started:
                lift_brake(tx, old)


def brake_runner(tx: Transaction, report: QuotaReport, reason: str) -> None:
    """Put on the brake that the report calls for, or move its end. `reason` is what the provider said."""
    name = report.runner or ""
    assert report.quota_until is not None
    until = tx.when(report.quota_until)
    if report.logged_out:
        place = f" on {tx.clone.machine}" if is_shared(tx.root) else ""
        message = (
            f"The runner {name} is not logged in{place}. Log in to its CLI; it is tried again after {until}."
        )
    else:
        message = f"The runner {name} is out of quota, and paused until {until}."
    remedy = f"The provider said: {text.one_line(reason, _REASON_LENGTH)}"
    if fallbacks := [other for other in available_runners(tx, name) if other != name]:
        message += f" Its fallback, {fallbacks[0]}, takes its work."
    else:
        remedy = f"Its roles' signals wait. {remedy}"
    brake = _blank_brake(tx, "login" if report.logged_out else "quota", name)
    apply_brake(tx, brake._replace(text=message, remedy=remedy, until=report.quota_until))


def lift_lapsed(tx: Transaction) -> None:
    """Lift a quota's brake a day after its end, where no run has tried since. Time alone mends no login."""
    for brake in unlifted_brakes(tx, "quota"):
        if (brake.until or 0) + times.DAY <= tx.now:
            lift_brake(tx, brake)


def _brake_on(snap: Snapshot, runner: str) -> Brake | None:
    active = active_brakes(snap)
    if not active:
        return None
    brakes = (active.get(_blank_brake(snap, kind, runner).id) for kind in _KINDS)
    return next(filter(None, brakes), None)


def _blank_brake(snap: Snapshot, kind: BrakeKind, runner: str) -> Brake:
    """The runner's brake with no words yet, which is enough for its id.

    A quota is the account's, wherever it is used, but each machine has its own login.
    """
    if kind == "login" and is_shared(snap.root):
        return Brake(kind=kind, targets=(f"runner:{runner}", f"machine:{snap.clone.machine}"))
    return Brake(kind=kind, targets=(f"runner:{runner}",))
