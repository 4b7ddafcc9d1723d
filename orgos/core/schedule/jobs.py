"""`protocols/schedules.yaml`: the jobs, whom they run, and when they come next."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo

from orgos.core.schedule import cron
from orgos.core.schedule.feature import BuiltInJob, JobPrompt, ScheduleFeature
from orgos.core.signals.signal_files import TypeName
from orgos.core.state import machines
from orgos.core.state.roles import NAMES_DEPARTMENT, NAMES_ROLE
from orgos.core.state.snapshot import Snapshot
from orgos.files.code_stamps import code_stamp
from orgos.files.documents import Document
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.files.records import Also, Argv, Duration, Spelled, Word, Zone

PATH = "protocols/schedules.yaml"
MAX_RETRIES = 10


def _parse_retries(written: str) -> int:
    if written not in map(str, range(MAX_RETRIES + 1)):
        raise ValueError(f"'{written[:80]}' is no number of further attempts. Write 0 to {MAX_RETRIES}.")
    return int(written)


class Job(NamedTuple):
    cron: Annotated[str, Spelled(cron.parse), Also("schedule")]
    do: Word = ""
    role: Annotated[tuple[str, ...], Also("roles"), NAMES_ROLE] = ()
    department: Annotated[str, NAMES_DEPARTMENT] = ""
    prompt: str = ""
    command: Argv = ()
    emits: tuple[TypeName, ...] = ()
    machine: str = ""
    timeout: Duration | None = None
    timezone: Annotated[Zone, Also("tz")] = ""
    paused: bool = False
    retries: Annotated[int, Spelled(_parse_retries)] = 0
    lines: dict[str, int] = {}  # no key of the file: the reader puts each key's line number here

    @property
    def built_in(self) -> bool:
        """Whether orgos does it by itself, with no agent and no command."""
        return bool(self.do) and not (self.role or self.department)

    def validate(self) -> None:
        actions = [key for key in ("do", "role", "department", "command") if getattr(self, key)]
        if len(actions) == 1 or actions in (["do", "role"], ["do", "department"]):
            return
        mistake = f"has {' and '.join(actions)}" if actions else "says nothing to run"
        raise ValueError(f"{mistake}. Give it one of: do, role, department, command.")


class Schedules(NamedTuple):
    jobs: dict[str, Job | None] = {}
    lines: dict[str, int] = {}


# The jobs of a company that has no such file.
DEFAULTS = {
    "morning-brief": Job(cron="0 8 * * *", do="brief"),
    "nightly-board": Job(cron="0 23 * * *", do="state"),
}


def read_file(snap: Snapshot) -> Document[Schedules]:
    return snap.docs.file(PATH, Schedules)


def written(snap: Snapshot) -> dict[str, Job | None] | None:
    """The file's jobs by name, with None for each that cannot be read. None if the whole file cannot."""
    file = snap.memo(read_file)
    if file.record is None:
        return None
    if not file.digest:  # only a file that does not exist has none
        return dict(DEFAULTS)
    return file.record.jobs


def usable(snap: Snapshot) -> dict[str, Job]:
    """The jobs that can run. `problems` names the rest. Get it with `snap.memo(usable)`."""
    if not snap.configured:
        return {}  # without the time zone, no slot is known
    jobs = written(snap) or {}
    return {name: job for name, job in jobs.items() if job and not _find_error(snap, name, job)}


def built_in_jobs(snap: Snapshot) -> dict[str, BuiltInJob]:
    return dict(snap.features.gather(ScheduleFeature, lambda feature: feature.built_in_jobs().items()))


def job_prompts(snap: Snapshot) -> dict[str, JobPrompt]:
    return dict(snap.features.gather(ScheduleFeature, lambda feature: feature.job_prompts().items()))


def is_paused(snap: Snapshot, name: str, job: Job) -> bool:
    return job.paused or name in snap.memo(_paused_by_features)


def is_everything_paused(snap: Snapshot) -> bool:
    return any(snap.features.each(ScheduleFeature, lambda feature: feature.pauses_everything(snap)))


def _paused_by_features(snap: Snapshot) -> set[str]:
    return set(snap.features.gather(ScheduleFeature, lambda feature: feature.paused_jobs(snap)))


def roles(snap: Snapshot, job: Job) -> list[str]:
    """Whom a slot runs, in turn."""
    if job.department:
        return snap.team.department(job.department)
    return [snap.team.role(name).id for name in job.role]


def named_machine(snap: Snapshot, job: Job) -> str:
    """The machine named for a job, or for its first role; "" leaves it to the primary."""
    if job.machine or not snap.memo(any_role_placed):
        return job.machine
    in_turn = roles(snap, job)
    return snap.team.roles[in_turn[0]].header.machine if in_turn else ""


def any_role_placed(snap: Snapshot) -> bool:
    """Whether any role names a machine."""
    return any(role.header.machine for role in snap.team.roles.values())


def owner(snap: Snapshot, name: str, job: Job) -> str:
    """The machine that runs a job now: the one named for it, unless a handover says otherwise."""
    return machines.cluster(snap).job_owner(name) or named_machine(snap, job)


def role_home(snap: Snapshot, role: str) -> str:
    """The machine that runs a role outside any job; "" leaves it to the primary."""
    return machines.cluster(snap).role_home(role) or snap.team.roles[role].header.machine


def slots(snap: Snapshot, job: Job, after: float) -> Iterator[float]:
    """The job's slots later than `after`, in order and without end."""
    return cron.after(job.cron, zone(snap, job), after)


def next_slot(snap: Snapshot, job: Job, after: float) -> float:
    """The first of `slots`. It is cached, since importing croniter would add a tenth to a command."""
    shelf = f"next slot {code_stamp(cron.__name__)} {job.cron} {zone(snap, job).key}"
    known_from, slot = snap.cache.get(shelf) or (0, 0)
    if not known_from <= after < slot:
        slot = next(slots(snap, job, after))
        snap.cache.put(shelf, (after, slot))
    return float(slot)


def zone(snap: Snapshot, job: Job) -> ZoneInfo:
    return ZoneInfo(job.timezone) if job.timezone else snap.zone


def next_run(snap: Snapshot, role: str, after: float = 0) -> tuple[float, str] | None:
    """The time and the job of the role's next scheduled run."""
    earliest = max(after, snap.now)
    upcoming = [
        (next_slot(snap, job, earliest), name)
        for name, job in snap.memo(usable).items()
        if role in roles(snap, job) and not is_paused(snap, name, job)
    ]
    return min(upcoming, default=None)


def problems(snap: Snapshot) -> Iterator[Problem]:
    file = snap.memo(read_file)
    yield from file.problems
    if file.record and file.digest and "jobs" not in file.record.lines:
        message = "has no 'jobs:', so nothing runs, not even the brief. Put jobs under it."
        yield Problem(PATH, None, "warning", message)
    for name, job in (written(snap) or {}).items():
        if job is None:
            continue  # the file's own problems name it
        if error := _find_error(snap, name, job):
            yield error
        elif cron.matches_either_day(job.cron):
            message = "runs on days that match either day field. For the first Monday write '* * 1#1'."
            yield Problem(PATH, job.lines.get("cron"), "warning", f"{name}: {message}")
        elif cron.needs_both_days(job.cron):
            _minute, _hour, day, _month, weekday = job.cron.split()
            message = (
                f"runs only on days that match both '{day}' (day of the month) and '{weekday}' (weekday), "
                "since one starts with *. For the first and third Monday write '* * 1#1,1#3'."
            )
            yield Problem(PATH, job.lines.get("cron"), "warning", f"{name}: {message}")


def _find_error(snap: Snapshot, name: str, job: Job) -> Problem | None:
    """What keeps a job that can be read from running: it names something that is not there."""
    line = next((job.lines[key] for key in ("do", "role", "department") if key in job.lines), None)
    if job.do:
        known = [*snap.memo(built_in_jobs), *snap.memo(job_prompts)]
        if job.do not in known:
            message = unknown("built-in job", job.do, known)
            return Problem(PATH, line, "error", f"{name}: {message}")
    try:
        roles(snap, job)  # raises for an unknown role or department
    except OrgosError as error:
        return Problem(PATH, line, "error", f"{name}: {error}")
    return None
