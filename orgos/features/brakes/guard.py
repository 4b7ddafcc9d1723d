"""Every brake in one place: whether a run may start, and which brakes are on after a step."""

from collections.abc import Iterator

from orgos.core.schedule import jobs
from orgos.core.schedule.requests import Request, Veto
from orgos.core.signals import signal_files
from orgos.core.state import machines, settings
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import brakes, budgets, failures, limits, loops, storms, wakes
from orgos.features.brakes.brakes import ALL, Brake
from orgos.features.health import heartbeat
from orgos.files import text
from orgos.files.errors import Problem

_SUSPENDED = {
    settings.PATH: "What depends on it waits",
    jobs.PATH: "The jobs that it touches do not run",
    signal_files.TYPES: "Signals that depend on it wait",
}


def veto(snap: Snapshot, request: Request) -> Veto | None:
    job = snap.memo(jobs.usable).get(request.job)
    targets = f"job:{request.job}", f"role:{request.role}", *([ALL] if not (job and job.built_in) else [])
    if pause := brakes.holding(snap, "pause", *targets):
        return Veto("blocked", pause.text)
    if request.why == "wake" and (storm := brakes.holding(snap, "storm", f"role:{request.role}")):
        return Veto("blocked", storm.text)
    if not request.role:
        return failures.veto(snap, request)
    return (
        _unreadable(snap, request.role)
        or heartbeat.veto(snap, request)
        or failures.veto(snap, request)
        or loops.veto(snap, request)
        or budgets.veto(snap, request)
    )


def step(tx: Transaction) -> None:
    budgets.release(tx)
    failures.release(tx)
    storms.release(tx)
    brakes.match(tx, "failing", failures.failing(tx))
    brakes.match(tx, "wake", wakes.given_up(tx))
    if machines.is_here(tx) or not tx.configured:
        brakes.match(tx, "file", _broken(tx))


def errors(snap: Snapshot) -> dict[str, Problem]:
    """The first error of each file that suspends work. Get it with `snap.memo(errors)`."""
    found = [*snap.settings_file.problems, *jobs.problems(snap), *signal_files.types(snap).problems]
    found += [*(role.error for role in snap.team.roles.values() if role.error), *limits.problems(snap)]
    return {problem.path: problem for problem in reversed(found) if problem.severity == "error"}


def _unreadable(snap: Snapshot, name: str) -> Veto | None:
    """A company's slots wait for its file to be mended. A role's do not, since its colleagues' turns follow."""
    role = snap.team.roles.get(name)
    if not role or (name in snap.memo(limits.by_role) and not role.error):
        return None
    found = snap.memo(errors)
    if settings.PATH in found:
        return Veto("wait", str(found[settings.PATH]).rstrip("."))
    return Veto("blocked", str(role.error or found.get(role.path)))


def _broken(snap: Snapshot) -> Iterator[Brake]:
    for path, problem in snap.memo(errors).items():
        effect = _SUSPENDED.get(path, "Its role does not run")
        message = f"{path} has an error. {effect} until it is mended."
        yield Brake("file", (f"file:{path}",), message, text.one_line(str(problem), 400))
