"""Files with an error, which suspend the work that depends on them until they are mended."""

from collections.abc import Iterator

from orgos.core.schedule import jobs
from orgos.core.schedule.requests import Request, Veto
from orgos.core.signals import signal_files
from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import limits
from orgos.features.brakes.state import Brake
from orgos.files import text
from orgos.files.errors import Problem

_EFFECTS = {
    settings.PATH: "What depends on it waits",
    jobs.PATH: "The jobs that it touches do not run",
    signal_files.TYPES: "Signals that depend on it wait",
}
_PROBLEM_LENGTH = 400


def first_errors(snap: Snapshot) -> dict[str, Problem]:
    """The first error of each file that suspends work, by path. Get it with `snap.memo(first_errors)`."""
    problems = [
        *snap.settings_file.problems,
        *jobs.problems(snap),
        *signal_files.types(snap).problems,
        *(role.error for role in snap.team.roles.values() if role.error),
        *limits.problems(snap),
    ]
    return {problem.path: problem for problem in reversed(problems) if problem.severity == "error"}


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """A company's slots wait for its file to be mended. A role's do not, since its colleagues' turns follow."""
    role = snap.team.roles.get(request.role)
    if not role:
        return None
    has_budget = request.role in snap.memo(limits.by_role)
    if has_budget and not role.error:
        return None
    errors = snap.memo(first_errors)
    if settings.PATH in errors:
        return Veto("wait", str(errors[settings.PATH]).rstrip("."))
    return Veto("blocked", str(role.error or errors.get(role.path)))


def brakes(snap: Snapshot) -> Iterator[Brake]:
    """One for each such file."""
    for path, problem in snap.memo(first_errors).items():
        effect = _EFFECTS.get(path, "Its role does not run")
        yield Brake(
            kind="file",
            targets=(f"file:{path}",),
            text=f"{path} has an error. {effect} until it is mended.",
            remedy=text.one_line(str(problem), _PROBLEM_LENGTH),
        )
