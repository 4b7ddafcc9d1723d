"""Who owes a deliverable, and which checklist judges whom. Every boot imports this."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, NamedTuple

from orgos.core.boot.parts import BootStep, Part
from orgos.core.schedule import jobs
from orgos.core.schedule.runs import Run
from orgos.core.state import alerts
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.documents import Document
from orgos.files.errors import Problem, unknown
from orgos.files.records import Spelled

if TYPE_CHECKING:
    from orgos.core.state.transaction import Transaction

CHECKLISTS = "protocols/checklists"


def _required(written: str) -> bool:
    if written.casefold() not in ("required", "yes", "true", "optional", "no", "false", "none"):
        raise ValueError(unknown("value", written, ("required", "optional")))
    return written.casefold() in ("required", "yes", "true")


def checklist_name(written: str) -> str:
    return PurePath(written).name.removesuffix(".yaml")


class RoleKeys(NamedTuple):
    deliverable: Annotated[bool, Spelled(_required)] = False
    checklist: Annotated[str, Spelled(checklist_name)] = ""
    lines: dict[str, int] = {}


class JobKeys(NamedTuple):
    deliverable: Annotated[bool | None, Spelled(_required)] = None  # None leaves it to the role


class Schedules(NamedTuple):
    jobs: dict[str, JobKeys | None] = {}


def keys(snap: Snapshot, role: str) -> Document[RoleKeys]:
    if role not in snap.team.roles:
        return Document(RoleKeys())
    return snap.docs.file(snap.team.roles[role].path, RoleKeys, lambda source: source.header(RoleKeys))


def checklist_of(snap: Snapshot, role: str) -> str:
    return keys(snap, role).need().checklist


def owes(snap: Snapshot, role: str, job: str) -> bool:
    schedules = snap.docs.file(jobs.PATH, Schedules).record if job else None
    of_job, of_role = schedules.jobs.get(job) if schedules else None, keys(snap, role).record
    if of_job and of_job.deliverable is not None:
        return of_job.deliverable
    return bool(of_role and of_role.deliverable)


def boot(snap: Snapshot, role: Role, run: Run | None) -> Iterator[Part]:
    deliver, template = (snap.command(role.id, "deliver", word) for word in ("FILE", ""))
    opening = (
        "You must end with a deliverable"
        if owes(snap, role.id, run.job if run else "")
        else "To hand over finished work"
    )
    lines = [f"{opening}: fill in what `{template} --template` prints, then run `{deliver}`."]
    if (own := keys(snap, role.id).record) and own.checklist:
        check = snap.command(role.id, "checklist run", "FILE")
        lines.append(
            f"Your work must pass {CHECKLISTS}/{own.checklist}.yaml before you publish it: `{check}`"
        )
    yield Part(BootStep.WORK, " ".join(lines), required=True)


def ended(tx: "Transaction", run: Run) -> None:
    """A run that failed is in the brief already."""
    owed = run.role and run.outcome == "ok" and owes(tx, run.role, run.job)
    if owed and not tx.untyped_latest("deliverable.filed", run=run.id):
        what = f"{run.role} ended {run.job or 'a run'} on {tx.when(run.started)} without its deliverable"
        alerts.raise_alert(
            tx, dropped(run.role, run.job), f"Dropped ball: {what} (orgos runs show {run.id})."
        )


def dropped(role: str, job: str) -> str:
    return "-".join(filter(None, ("dropped", role, text.slug(job))))


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.docs.file(jobs.PATH, Schedules).problems
    for role, file in snap.role_keys(RoleKeys).items():
        yield from file.problems
        if file.record and (name := file.record.checklist) and name not in (known := checklists(snap)):
            message = f"checklist: {no_checklist(name, known)}"
            yield Problem(snap.team.roles[role].path, file.record.lines.get("checklist"), "error", message)


def no_checklist(name: str, known: list[str]) -> str:
    return f"{unknown('checklist', name, known)} Each is a file, {CHECKLISTS}/NAME.yaml."


def checklists(snap: Snapshot) -> list[str]:
    return sorted(file.stem for file in (snap.root / CHECKLISTS).glob("[!.#]*.yaml"))
