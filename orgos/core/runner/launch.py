"""Carrying out one run: a built-in job, a command, or a role's boot given to its runner."""

import os
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from orgos.core.boot import steps
from orgos.core.company import Company, on_behalf_of
from orgos.core.runner import expects, logs, process, runners, secrets, stopping
from orgos.core.runner.assignment import Assignment, Launch
from orgos.core.runner.feature import RunnerFeature
from orgos.core.schedule import jobs
from orgos.core.schedule.dispatch import Result
from orgos.core.schedule.runs import Run
from orgos.core.state.features import Features
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import paths, write
from orgos.files.errors import OrgosError

# A run is prepared under the company's lock, and this is what is left to do once that is released.
_Work = Callable[[], Result]


def execute(launch: Launch) -> Result:
    """Carry out the run, and wait for it. Whatever goes wrong becomes its outcome."""
    try:
        with on_behalf_of(launch.run.id), stopping.watched(launch) as stoppable:
            result = _prepare_and_work(stoppable)
    except (OrgosError, OSError) as error:
        result = Result(outcome="failed", reason=str(error))
    except Exception as error:
        write.append(launch.folder / "log", logs.redacted(traceback.format_exc()))
        result = Result(
            outcome="failed", reason=f"orgos itself failed ({error!r}); the log has the traceback"
        )
    logs.close(launch.folder, result.output.strip())
    return result._replace(reason=logs.redacted(result.reason), output=logs.redacted(result.output))


def _prepare_and_work(launch: Launch) -> Result:
    with launch.company.write() as tx:
        secrets.keep_out_of_logs(tx)
        work = _prepare_role(tx, launch) if launch.run.role else _prepare_job(tx, launch)
    # The work may take long, and takes the company's lock itself when it needs it.
    return work()


def ask_features_unlocked(company: Company, work: Callable[[RunnerFeature], None]) -> None:
    """Let each feature do its work around a tick or a run. The brief names one that fails."""
    features = Features(company.root, company.load_features)
    features.each(RunnerFeature, work)
    if features.faults:
        with company.write() as tx:  # a transaction turns its faults into alerts as it ends
            tx.features.faults += features.faults


def _prepare_role(tx: Transaction, launch: Launch) -> _Work:
    run = launch.run
    timeout = _time_allowed(tx, run)
    env = _environment(tx, run)
    tx.shell_environment = env
    role = tx.team.role(run.role)
    runner_name, runner = runners.find_runner(tx, role)
    secrets.alert_if_missing(tx, role)
    boot = steps.boot(tx, role.id, run, _prompt(tx, launch))
    assignment = Assignment(
        launch=launch,
        role=role,
        runner_name=runner_name,
        runner=runner,
        boot=boot.text,
        workdir=_workdir(tx, role),
        env=env,
        timeout=timeout,
    )
    work = partial(runners.runner_kinds(tx)[runner.kind], assignment)
    return partial(_between_features, launch, assignment.workdir, work)


def _prepare_job(snap: Snapshot, launch: Launch) -> _Work:
    """For a job that runs no role: a built-in one, or a command."""
    run = launch.run
    job = snap.memo(jobs.usable).get(run.job)
    if not job:
        raise OrgosError(f"the job {run.job} cannot be read any more. See: orgos check")
    built_in = jobs.built_in_jobs(snap).get(job.do)
    if job.do and not built_in:
        raise OrgosError(f"{run.job}: '{job.do}' needs a role to run. Add 'role'.", jobs.PATH)
    env = _environment(snap, run)
    program = process.Program(argv=job.command, cwd=snap.root, env=env, timeout=_time_allowed(snap, run))

    def work() -> Result:
        if built_in:
            return Result(outcome="ok", output=built_in(launch.company, run))
        return process.result_of(launch.spawn(program), program.timeout)

    checked_work = partial(expects.enforce, launch, snap.root, env, work)
    return checked_work if built_in else partial(_between_features, launch, snap.root, checked_work)


def _between_features(launch: Launch, workdir: Path, work: _Work) -> Result:
    ask_features_unlocked(launch.company, lambda feature: feature.before_run(launch, workdir))
    try:
        return work()
    finally:
        ask_features_unlocked(launch.company, lambda feature: feature.after_run(launch))


def _prompt(tx: Transaction, launch: Launch) -> str:
    """What the job's `do` asks of the role, and then the run's own prompt."""
    job = tx.memo(jobs.usable).get(launch.run.job)
    job_prompt = jobs.job_prompts(tx).get(job.do) if job else None
    asked = job_prompt(tx, launch.run) if job_prompt else ""
    return "\n\n".join(filter(None, (asked, launch.prompt)))


def _workdir(snap: Snapshot, role: Role) -> Path:
    written = role.header.workdir
    workdir = snap.root / os.path.expanduser(written)  # noqa: PTH111 - Path raises for an unknown user
    if not paths.is_folder(workdir):
        raise OrgosError(f"workdir: '{written}' is not a folder. Create it.", role.path)
    return workdir


def _time_allowed(snap: Snapshot, run: Run) -> float:
    # The features are asked directly, so that one which fails stops the run and does not lift its limit.
    limits = [feature.time_limit(run) for feature in snap.features.applicable(RunnerFeature)]
    limits.append(runners.timeout_for(snap, run.job, run.role))
    return min(limit for limit in limits if limit is not None)


def _environment(snap: Snapshot, run: Run) -> dict[str, str]:
    hidden = {
        "ORGOS_ROLE",
        logs.NAMED_SECRETS,
    }  # those of a role which called `orgos tick` are not this run's
    if run.role:  # a job's command is the founder's own, and keeps them
        hidden |= secrets.hidden_from(snap, snap.team.role(run.role))
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env["PATH"] = search_path()
    env["ORGOS_ROOT"] = str(snap.root)
    env["ORGOS_RUN"] = run.id
    if run.role:
        env["ORGOS_ROLE"] = run.role
    if named := sorted(secrets.of_roles(snap).intersection(env)):
        env[logs.NAMED_SECRETS] = " ".join(named)
    return env


def search_path() -> str:
    """Under cron's bare PATH a program must still find the orgos that started it."""
    orgos_folder = Path(sys.executable).parent
    return os.pathsep.join((os.environ.get("PATH", os.defpath), str(orgos_folder)))
