"""Which kinds of runner a company uses."""

from orgos.core.runner import runners
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError

DEFAULT_OPENCLAW = ("openclaw",)


def runner_kind(snap: Snapshot, role: Role) -> str | None:
    """None where the role's runner cannot be found."""
    try:
        _, runner = runners.find_runner(snap, role)
    except OrgosError:
        return None
    return runner.kind


def runner_kinds(snap: Snapshot, role: Role) -> list[str]:
    """That of the role's runner, and those of its fallbacks."""
    try:
        name, _ = runners.find_runner(snap, role)
    except OrgosError:
        return []
    return list(dict.fromkeys(runner.kind for runner in runners.with_fallbacks(snap, name).values()))


def openclaw_program(snap: Snapshot) -> tuple[str, ...] | None:
    """How OpenClaw is started, if a runner uses it."""
    for runner in snap.settings.runners.values():
        if runner and runner.kind == "openclaw":
            return runner.command or DEFAULT_OPENCLAW
    return None
