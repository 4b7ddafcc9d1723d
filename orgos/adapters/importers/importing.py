"""Carrying out an import, and moving a job between its old scheduler and orgos."""

from collections.abc import Iterator
from pathlib import Path

from orgos.adapters.importers import secrets, timetable
from orgos.adapters.importers.bundle import Bundle, Job
from orgos.adapters.importers.plan import Plan
from orgos.adapters.importers.present import Present
from orgos.core.boot import steps
from orgos.core.company import Company
from orgos.core.reports import board
from orgos.core.runner import launch
from orgos.core.schedule import due, jobs
from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.start import init
from orgos.features.tasks import router
from orgos.files import header, text, times, write
from orgos.files.errors import OrgosError, unknown


def is_company(root: Path) -> bool:
    return any((root / path).exists() for path in (board.PATH, settings.PATH))


def found(root: Path, bundles: list[Bundle]) -> None:
    """Start a company with no roles and no runner, for the team to move into."""
    for path, content in _skeleton(root, bundles[0] if len(bundles) == 1 else Bundle("", "")):
        write.create(root / path, secrets.scrubbed(content, bundles[0].secrets))


def preview(root: Path, snap: Snapshot | None, bundles: list[Bundle]) -> Plan:
    plan = Plan(Present(root, snap), bundles)
    if plan.jobs and (root / jobs.PATH).exists():
        timetable.with_jobs(text.read(root, jobs.PATH), plan.jobs)  # refuses before anything is written
    elif plan.jobs and snap:
        snap.memo(jobs.read_file).need()
    return plan


def run(company: Company, identity: str | None, bundles: list[Bundle]) -> Plan:
    with company.read() as snap:
        plan = preview(company.root, snap, bundles)
    if not (plan.files or plan.jobs):
        return plan  # without the housekeeping of a writing command, so that not a byte changes
    with company.write(identity) as tx:
        plan = preview(company.root, tx, bundles)
        for path in plan.files:
            tx.docs.confine(path)
        for path, content in plan.files.items():
            tx.create(path, content)
        if plan.jobs:
            tx.create(jobs.PATH, timetable.usual())
            tx.edit(jobs.PATH, lambda content: timetable.with_jobs(content, plan.jobs))
        router.adopt(tx)
        origins = [bundle.origin for bundle in bundles]
        tx.untyped_record("import.done", origins=origins, files=len(plan.files), jobs=list(plan.jobs))
    return plan


def take(tx: Transaction, bundles: list[Bundle], name: str) -> str:
    """Let orgos run an imported job, once its old scheduler is seen to have let go of it."""
    tx.require_founder("move a job")
    job, theirs = _job(tx, bundles, name)
    if theirs is None:
        raise OrgosError(
            f"{name} is not among this source's jobs, so orgos cannot tell whether it still runs there. "
            f"If it does not, delete its 'paused' key in {jobs.PATH}."
        )
    if theirs.running:
        raise OrgosError(f"OpenClaw still runs {name}, so it would run twice. First: {theirs.stop}")
    for role in jobs.roles(tx, job):
        launch.find_runner(tx, tx.team.roles[role])
    _switch(tx, name, job, paused=False)
    return (
        f"orgos runs {name} from {tx.when(next(jobs.slots(tx, job, tx.now)))} on. Undo it with --give-back."
    )


def give_back(tx: Transaction, bundles: list[Bundle], name: str) -> str:
    tx.require_founder("move a job")
    job, theirs = _job(tx, bundles, name)
    _switch(tx, name, job, paused=True)
    if theirs and theirs.start and not theirs.running:
        return f"{name} is paused in orgos. For OpenClaw to run it again: {theirs.start}"
    return f"{name} is paused in orgos."


def _job(snap: Snapshot, bundles: list[Bundle], name: str) -> tuple[jobs.Job, Job | None]:
    """The job here, and in the source unless it has been deleted there."""
    written = snap.memo(jobs.read_file).need().jobs
    keys = {job: key for key, job in timetable.imported(snap).items()}
    if name not in keys:
        raise OrgosError(unknown("imported job", name, keys))
    if not (job := written[name]):
        raise OrgosError(f"the job {name} cannot be read. See: orgos check", jobs.PATH)
    return job, next((one for bundle in bundles for one in bundle.jobs if one.key == keys[name]), None)


def _switch(tx: Transaction, name: str, job: jobs.Job, *, paused: bool) -> None:
    if job.paused != paused:
        tx.edit(jobs.PATH, lambda content: timetable.with_paused(content, name, paused))
        tx.untyped_record("import.job_given_back" if paused else "import.job_taken", job=name)
        tx.record_housekeeping(due.job_changes(tx))


def _skeleton(root: Path, bundle: Bundle) -> Iterator[tuple[str, str]]:
    goals = "".join(f"- {goal}\n" for goal in bundle.goals) or "Replace this page with your year.\n"
    about = text.one_line(bundle.about, 1000) or "Replace this line with what the company does."
    yield "company/context/identity.md", "# The founder\n\nReplace this page with who you are.\n"
    yield "company/context/annual-plan.md", f"# Annual plan\n\n{goals}"
    yield steps.PROTOCOL, text.read(init.EXAMPLE, steps.PROTOCOL)
    yield "signals/README.md", text.read(init.EXAMPLE, "signals/README.md")
    lines = [
        f"format: {settings.FORMAT}",
        f"name: {header.scalar(bundle.title or root.name)}",
        f"timezone: {times.local_zone_name()}\n",
        "# How a role is started. No agent runs, and nothing is spent, until you uncomment one.",
        "runners:",
        *(f"  # default: {{kind: {kind}}}" for kind in ("claude", "codex", "openclaw")),
    ]
    yield settings.PATH, "\n".join(lines) + "\n"
    yield board.PATH, f"# Company state\n\n{about}\n"
