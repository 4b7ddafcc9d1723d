"""Moving an imported job between its old scheduler and orgos, so that it never runs in both."""

from orgos.adapters.importers import schedules_file
from orgos.adapters.importers.bundle import Bundle, Job
from orgos.adapters.importers.events import JobGivenBack, JobTaken
from orgos.core.runner import runners
from orgos.core.schedule import due, jobs
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files.errors import OrgosError, unknown


def take(tx: Transaction, bundles: list[Bundle], name: str) -> str:
    """Let orgos run the job, once its old scheduler is seen to have let go of it. Returns what to tell the user."""
    tx.require_founder("move a job")
    job, at_source = _find_job(tx, bundles, name)
    if at_source is None:
        raise OrgosError(
            f"{name} is not among this source's jobs, so orgos cannot tell whether it still runs there. "
            f"If it does not, delete its 'paused' key in {jobs.PATH}."
        )
    if at_source.runs_at_source:
        raise OrgosError(f"OpenClaw still runs {name}, so it would run twice. First: {at_source.how_to_stop}")
    for role in jobs.roles(tx, job):
        runners.find_runner(tx, tx.team.roles[role])  # raises if it has none
    _set_paused(tx, name, job, paused=False)
    first_slot = next(jobs.slots(tx, job, tx.now))
    return f"orgos runs {name} from {tx.when(first_slot)} on. Undo it with --give-back."


def give_back(tx: Transaction, bundles: list[Bundle], name: str) -> str:
    """Pause the job here. Returns what to tell the user."""
    tx.require_founder("move a job")
    job, at_source = _find_job(tx, bundles, name)
    _set_paused(tx, name, job, paused=True)
    if at_source and at_source.how_to_start and not at_source.runs_at_source:
        return f"{name} is paused in orgos. For OpenClaw to run it again: {at_source.how_to_start}"
    return f"{name} is paused in orgos."


def _find_job(snap: Snapshot, bundles: list[Bundle], name: str) -> tuple[jobs.Job, Job | None]:
    """The job here, and in the source unless it has been deleted there."""
    written = snap.memo(jobs.read_file).need().jobs
    key_by_name = {job_name: key for key, job_name in schedules_file.imported_jobs(snap).items()}
    if name not in key_by_name:
        raise OrgosError(unknown("imported job", name, key_by_name))
    job = written[name]
    if not job:
        raise OrgosError(f"the job {name} cannot be read. See: orgos check", jobs.PATH)
    offered = (candidate for bundle in bundles for candidate in bundle.jobs)
    at_source = next((candidate for candidate in offered if candidate.key == key_by_name[name]), None)
    return job, at_source


def _set_paused(tx: Transaction, name: str, job: jobs.Job, *, paused: bool) -> None:
    if job.paused == paused:
        return
    tx.edit(jobs.PATH, lambda content: schedules_file.with_paused(content, name, paused=paused))
    tx.record(JobGivenBack(job=name) if paused else JobTaken(job=name))
    # Its slots are owed from this moment, and not from the next tick.
    tx.record_housekeeping(due.job_changes(tx))
