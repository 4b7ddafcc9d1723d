"""Which runner starts a role, and for how long. Asking needs none of the code that starts one."""

from orgos.core.runner.feature import RunnerFeature, RunnerKind
from orgos.core.schedule import jobs
from orgos.core.state import settings
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.errors import OrgosError, unknown

DEFAULT_TIMEOUT = 30 * times.MINUTE


def runner_kinds(snap: Snapshot) -> dict[str, RunnerKind]:
    return dict(snap.features.gather(RunnerFeature, lambda feature: feature.runner_kinds().items()))


def find_runner(snap: Snapshot, role: Role) -> tuple[str, settings.Runner]:
    """The name and settings of the runner that starts this role."""
    runners = snap.settings_file.need().runners
    if not runners:
        example = "runners: {default: {kind: claude}}"
        raise OrgosError(f"no runner can start {role.id}. Add one, such as '{example}'.", settings.PATH)
    default = "default"
    if len(runners) == 1:
        (default,) = runners  # a company's only runner may have any name
    name = role.header.runner or default
    if name not in runners:
        line = role.header.lines.get("runner")
        raise OrgosError(f"runner: {unknown('runner', name, runners)}", role.path, line)
    runner = runners[name]
    if not runner:
        raise OrgosError(f"the runner '{name}' cannot be read. See: orgos check", settings.PATH)
    kinds = snap.once(runner_kinds)
    if runner.kind not in kinds:
        line = runner.lines.get("kind")
        raise OrgosError(f"{name}: {unknown('kind', runner.kind, kinds)}", settings.PATH, line)
    return name, runner


def with_fallbacks(snap: Snapshot, name: str) -> dict[str, settings.Runner]:
    """This runner, its fallback, and so on, up to one that cannot be used. Two may name each other."""
    chain: dict[str, settings.Runner] = {}
    while name not in chain:
        runner = snap.settings.runners.get(name)
        if not runner or runner.kind not in snap.once(runner_kinds):
            break
        chain[name] = runner
        name = runner.fallback
    return chain


def timeout_for(snap: Snapshot, job_name: str, role_id: str) -> float:
    """The job's timeout, or else the role's, or else the default."""
    job = snap.memo(jobs.usable).get(job_name)
    if job and job.timeout:
        return job.timeout
    role = snap.team.roles.get(role_id)
    if role and role.header.timeout:
        return role.header.timeout
    return DEFAULT_TIMEOUT
