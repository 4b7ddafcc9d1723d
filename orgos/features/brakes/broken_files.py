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
    # Reversed, since the last entry for a path is the one that stays.
    return {problem.path: problem for problem in reversed(problems) if problem.severity == "error"}


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """Stop a role whose file or budget cannot be read.

    Where company.yaml is at fault, the run waits for it to be mended. Where the role's own file is, the run is
    blocked, so that the roles after it in the slot get their turns.
    """
    role = snap.team.roles.get(request.role)
    if not role:
        return None
    is_budget_readable = request.role in snap.memo(limits.by_role)
    if is_budget_readable and not role.error:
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


def with_current_error(snap: Snapshot, brake: Brake) -> Brake:
    """A file's brake keeps the error that put it on, which may have been mended while another is left."""
    if brake.kind == "file":
        for current in brakes(snap):
            if current.id == brake.id:
                return brake._replace(remedy=current.remedy)
    return brake
