"""Which machine is the primary, and which runs each job and role.

Each of these is a duty, named `primary`, `job:NAME` or `role:ID`. The files say where a duty should be; the
journal says who holds it. Only its holder hands a duty on, short of a forced takeover, so two machines that see
different versions of the files never both act on it.
"""

from typing import NamedTuple

from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.features.sync import is_shared, settings
from orgos.features.sync.events import DutyMoved
from orgos.files.ledger import Topic

PRIMARY = "primary"
JOB = "job:"
ROLE = "role:"
NOBODY = "(no machine)"  # equal to no clone's name, so every machine leaves the duty alone


class Holding(NamedTuple):
    machine: str
    despite: str | None = None  # it was moved here by a command, while the files named this other machine


def _fold_holding(old: Holding | None, move: DutyMoved, duty: str) -> Holding | None:
    held_by = old.machine if old else ""
    if move.forced or same_machine(held_by, move.previous or ""):
        return Holding(machine=move.to, despite=move.despite)
    return old  # of two machines that took a free duty at once, the first has it


HOLDINGS: Topic[Holding, DutyMoved] = Topic(
    name="duties", events=(DutyMoved,), keys=lambda move: [move.duty], fold=_fold_holding
)


def same_machine(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def all_duties(snap: Snapshot) -> list[str]:
    """Each duty comes after those that it may follow."""
    if not snap.configured:
        return []
    role_duties = [ROLE + role.id for role in snap.team.roles.values() if role.header.machine]
    job_duties = [JOB + name for name in snap.memo(jobs.usable)]
    return [PRIMARY, *role_duties, *job_duties]


def holder(snap: Snapshot, duty: str) -> str:
    """The machine that holds a duty by the journal, or "" while it is free."""
    holding = snap.ledger.live(HOLDINGS).get(duty)
    return holding.machine if holding else ""


def machine_in_files(snap: Snapshot, duty: str) -> str:
    """The machine that the files name. A job that names none follows its role, and a role the primary."""
    if duty == PRIMARY:
        return snap.settings.primary
    if duty.startswith(ROLE):
        return snap.team.roles[duty.removeprefix(ROLE)].header.machine
    job = snap.memo(jobs.usable)[duty.removeprefix(JOB)]
    return _pinned_machine(snap, job) or intended_machine(snap, PRIMARY)


def intended_machine(snap: Snapshot, duty: str) -> str:
    """Where a duty belongs. A move by command stands until the files name another machine."""
    named = machine_in_files(snap, duty)
    holding = snap.ledger.live(HOLDINGS).get(duty)
    if holding is None:
        return named
    overruled = holding.despite is not None and same_machine(holding.despite, named)
    return holding.machine if overruled or not named else named


def acting_machine(snap: Snapshot, duty: str) -> str:
    """Who may carry a duty out now: nobody, between the edit that moves it and its holder's release."""
    intended = intended_machine(snap, duty)
    held_by = holder(snap, duty)
    if not intended or (held_by and not same_machine(held_by, intended)):
        return NOBODY
    return intended


def role_home(snap: Snapshot, role: str) -> str:
    if not snap.team.roles[role].header.machine:
        return ""
    return acting_machine(snap, ROLE + role)


def job_owner(snap: Snapshot, job: str) -> str:
    keys = settings.read_keys(snap)
    if keys is None:
        return NOBODY  # the engine is unknown, so any guess might run the job twice
    if keys.engine == settings.TEMPORAL:
        return settings.TEMPORAL
    return acting_machine(snap, JOB + job) if is_shared(snap.root) else ""


def queue_machine(snap: Snapshot, name: str) -> str:
    """Under Temporal, the machine whose own queue takes a job, or "" for the shared one."""
    job = snap.memo(jobs.usable).get(name)
    if job is None:
        return ""
    # A built-in job, such as the brief, is the primary's work, so not just any worker may take it.
    is_built_in = job.do and not job.role
    if _pinned_machine(snap, job) or is_built_in:
        return intended_machine(snap, JOB + name)
    return ""


def _pinned_machine(snap: Snapshot, job: jobs.Job) -> str:
    """The machine of a job or of its first role, or "" where neither names one."""
    if job.machine:
        return job.machine
    if jobs.named_machine(snap, job):
        return intended_machine(snap, ROLE + jobs.roles(snap, job)[0])
    return ""
