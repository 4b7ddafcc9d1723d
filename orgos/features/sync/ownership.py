"""Which machine is the primary, and which runs each job and role.

The files say where a duty should be; the journal says who holds it. Only its holder hands a duty on, short of a
forced takeover, so two machines that see different versions of the files never both act on it.
"""

from typing import TYPE_CHECKING, NamedTuple

from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.features.sync import SHARED, settings
from orgos.files import times
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

if TYPE_CHECKING:
    from orgos.core.schedule.requests import Request, Veto

PRIMARY = "primary"
NOBODY = "(no machine)"


class Holding(NamedTuple):
    machine: str
    despite: str | None = None  # it was moved here by a command, while the files named this other machine


def _fold(old: Holding | None, event: Line, key: str) -> Holding | None:
    data = event.data
    if data.get("forced") or same(old.machine if old else "", data.get("from", "")):
        return Holding(str(data["to"]), str(data["despite"]) if "despite" in data else None)
    return old  # of two machines that took a free duty at once, the first has it


HOLDINGS = UntypedTopic("duties", ("duty.moved",), lambda event: [event.data["duty"]], _fold)


def same(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def holder(snap: Snapshot, duty: str) -> str:
    return snap.ledger.live(HOLDINGS).get(duty, Holding("")).machine


def written(snap: Snapshot, duty: str) -> str:
    """The machine that the files name. A job that names none follows its role, and a role the primary."""
    kind, _, name = duty.partition(":")
    if kind == PRIMARY:
        return snap.settings.primary
    if kind == "role":
        return snap.team.roles[name].header.machine
    job = snap.memo(jobs.usable)[name]
    return pinned(snap, job) or wanted(snap, PRIMARY)


def pinned(snap: Snapshot, job: jobs.Job) -> str:
    """The machine of a job or of its first role, or "" where neither names one."""
    return job.machine or (jobs.named_machine(snap, job) and wanted(snap, f"role:{jobs.roles(snap, job)[0]}"))


def wanted(snap: Snapshot, duty: str) -> str:
    """Where a duty belongs. A move by command stands until the files name another machine."""
    named, held = written(snap, duty), snap.ledger.live(HOLDINGS).get(duty)
    stays = held and (not named or (held.despite is not None and same(held.despite, named)))
    return held.machine if held and stays else named


def acting(snap: Snapshot, duty: str) -> str:
    """Who may carry a duty out now: nobody, between the edit that moves it and its holder's release."""
    belongs, holds = wanted(snap, duty), holder(snap, duty)
    return belongs if belongs and (not holds or same(holds, belongs)) else NOBODY


def queue(snap: Snapshot, name: str) -> str:
    """Under Temporal, the machine whose own queue takes a job, or "" for the shared one."""
    job = snap.memo(jobs.usable).get(name)
    return wanted(snap, f"job:{name}") if job and (pinned(snap, job) or (job.do and not job.role)) else ""


def everything(snap: Snapshot) -> list[str]:
    """Each duty, after those that it may follow."""
    roles = [f"role:{role.id}" for role in snap.team.roles.values() if role.header.machine]
    return [PRIMARY, *roles, *(f"job:{name}" for name in snap.memo(jobs.usable))] if snap.configured else []


def primary(snap: Snapshot) -> str:
    return acting(snap, PRIMARY)


def home(snap: Snapshot, role: str) -> str:
    return snap.team.roles[role].header.machine and acting(snap, f"role:{role}")


def owner(snap: Snapshot, name: str) -> str:
    keys = snap.memo(settings.of)
    if keys is None:
        return NOBODY
    if keys.engine == settings.TEMPORAL:
        return settings.TEMPORAL
    return acting(snap, f"job:{name}") if (snap.root / SHARED).exists() else ""


def veto(snap: Snapshot, request: "Request") -> "Veto | None":
    """A slot that a machine with a faster clock has run looks unclaimed here, since its events lie in the future."""
    from orgos.core.schedule.requests import Veto

    if request.slot is None or request.attempt > 1:
        return None
    fields = {"job": request.job, "slot": times.iso(request.slot), "role": request.role}
    tests = "".join(f" AND coalesce(json_extract(line, '$.{name}'), '') = ?" for name in fields)
    ran = snap.journal.untyped_select(f"event = 'run.started' AND at > ?{tests}", snap.now, *fields.values())
    return Veto("skipped", f"{ran[0].data.get('machine')} has run it") if ran else None
