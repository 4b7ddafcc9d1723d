"""Carrying out one run: a built-in job, a command, or a role's boot given to its runner."""

import os
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from orgos.core.boot import steps
from orgos.core.runner import expects, logs, process
from orgos.core.runner.assignment import Assignment, Launch
from orgos.core.runner.feature import RunnerFeature, RunnerKind
from orgos.core.schedule import jobs
from orgos.core.schedule.dispatch import Result
from orgos.core.schedule.runs import Run
from orgos.core.state import settings
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import times, write
from orgos.files.errors import OrgosError, unknown

TIMEOUT = 30 * times.MINUTE
CHECK_TIMEOUT = 10 * times.MINUTE


def runner_kinds(snap: Snapshot) -> dict[str, RunnerKind]:
    declared = snap.features.gather(RunnerFeature, lambda feature: feature.runner_kinds().items())
    return dict(declared)


def secrets(snap: Snapshot) -> set[str]:
    """The variables that no agent is given. A feature that cannot name its own stops the run."""
    return {name for feature in snap.features.applicable(RunnerFeature) for name in feature.secrets(snap)}


def execute(launch: Launch) -> Result:
    """Never raises: whatever goes wrong is the run's outcome."""
    try:
        result = _execute(launch)
        logs.close(launch.folder, result.output.strip())
        return result._replace(reason=logs.redacted(result.reason), output=logs.redacted(result.output))
    except (OrgosError, OSError) as error:
        return Result("failed", str(error))
    except Exception as error:
        write.append(launch.folder / "log", traceback.format_exc())
        return Result("failed", f"orgos itself failed ({error!r}); the log has the traceback")


def find_runner(snap: Snapshot, role: Role) -> tuple[str, settings.Runner]:
    runners = snap.settings_file.need().runners
    name = role.header.runner or (next(iter(runners)) if len(runners) == 1 else "default")
    if not runners:
        example = "runners: {default: {kind: claude}}"
        raise OrgosError(f"no runner can start {role.id}. Add one, such as '{example}'.", settings.PATH)
    if name not in runners:
        raise OrgosError(
            f"runner: {unknown('runner', name, runners)}", role.path, role.header.lines.get("runner")
        )
    if not (runner := runners[name]):
        raise OrgosError(f"the runner '{name}' cannot be read. See: orgos check", settings.PATH)
    if runner.kind not in (kinds := runner_kinds(snap)):
        raise OrgosError(
            f"{name}: {unknown('kind', runner.kind, kinds)}", settings.PATH, runner.lines.get("kind")
        )
    return name, runner


def timeout_for(snap: Snapshot, job_name: str, role_id: str) -> float:
    job, role = snap.memo(jobs.usable).get(job_name), snap.team.roles.get(role_id)
    return (job.timeout if job else None) or (role.header.timeout if role else None) or TIMEOUT


def spawn(
    launch: Launch, argv: Sequence[str], cwd: Path, env: dict[str, str], stdin: str, timeout: float
) -> process.Ended:
    return process.run(
        process.Program(argv, cwd, env, timeout, stdin),
        folder=launch.folder,
        lock=launch.lock,
        stop=launch.stop,
    )


def outcome(ended: process.Ended, timeout: float) -> Result:
    """What a program's way of ending says, before anything that it printed is read."""
    if ended.stopped == "timeout":
        return Result("timeout", f"stopped after {times.span(timeout)}", ended.stdout)
    if ended.stopped:
        return Result("interrupted", "its scheduler was stopped", ended.stdout)
    if ended.code:
        last = (ended.stderr.strip() or ended.stdout.strip()).rpartition("\n")[2]
        return Result("failed", f"exit {ended.code}{last and ': '}{last}", ended.stdout)
    return Result("ok", output=ended.stdout)


def with_evidence(launch: Launch, workdir: Path, env: dict[str, str], work: Callable[[], Result]) -> Result:
    """Do the work, and fail it unless there is what its job `expects`."""
    with launch.company.read() as snap:
        wanted = expects.of(snap, launch.run)
    if not wanted:
        return work()
    folders = {workdir, launch.company.root}
    before = {pattern: expects.stamps(pattern, folders) for pattern in wanted.files}
    if (result := work()).outcome != "ok":
        return result
    for pattern, old in before.items():
        new = expects.stamps(pattern, folders)
        if not (new - old or (wanted.since and any(changed >= wanted.since for changed, _, _ in new))):
            state = "was not written in this run" if new else "does not exist"
            return result._replace(outcome="failed", reason=f"expects the file {pattern}, which {state}")
    if wanted.command:
        check = outcome(spawn(launch, wanted.command, workdir, env, "", CHECK_TIMEOUT), CHECK_TIMEOUT)
        if check.outcome != "ok":
            reason = f"expects `{' '.join(wanted.command)}` to pass: {check.reason}"
            return result._replace(
                outcome="failed" if check.outcome == "timeout" else check.outcome, reason=reason
            )
    return result


def _execute(launch: Launch) -> Result:
    company, run = launch.company, launch.run
    with company.write() as tx:
        job, timeout = tx.memo(jobs.usable).get(run.job), timeout_for(tx, run.job, run.role)
        limits = (feature.time_limit(run) for feature in tx.features.applicable(RunnerFeature))
        timeout = min([timeout, *(limit for limit in limits if limit is not None)])
        env = _environment(tx, run)
        kinds = runner_kinds(tx)
        built_in_jobs = jobs.built_in_jobs(tx)
        if run.role:
            role = tx.team.role(run.role)
            name, runner = find_runner(tx, role)
            task = prompt(tx, run) if job and (prompt := jobs.job_prompts(tx).get(job.do)) else ""
            text = steps.boot(tx, role.id, run, "\n\n".join(filter(None, (task, launch.prompt)))).text
    if run.role:
        workdir = company.root / os.path.expanduser(role.header.workdir)
        if not workdir.is_dir():
            raise OrgosError(f"workdir: '{role.header.workdir}' is not a folder. Create it.", role.path)
        start = Assignment(launch, role, name, runner, text, workdir, env, timeout)
        return kinds[runner.kind](start)
    if not job:
        raise OrgosError(f"the job {run.job} cannot be read any more. See: orgos check")
    if job.do:
        built_in = built_in_jobs.get(job.do)
        if not built_in:
            raise OrgosError(f"{run.job}: '{job.do}' needs a role to run. Add 'role'.", jobs.PATH)
        return with_evidence(launch, company.root, env, lambda: Result("ok", output=built_in(company, run)))
    command = partial(spawn, launch, job.command, company.root, env, "", timeout)
    return with_evidence(launch, company.root, env, lambda: outcome(command(), timeout))


def _environment(snap: Snapshot, run: Run) -> dict[str, str]:
    # Under cron's bare PATH an agent must still find the orgos that started it.
    path = os.pathsep.join((os.environ.get("PATH", os.defpath), os.path.dirname(sys.executable)))
    own = {"PATH": path, "ORGOS_ROOT": str(snap.root), "ORGOS_RUN": run.id} | (
        {"ORGOS_ROLE": run.role} if run.role else {}
    )
    hidden = secrets(snap) if run.role else set()
    return {name: value for name, value in os.environ.items() if name not in {"ORGOS_ROLE", *hidden}} | own
