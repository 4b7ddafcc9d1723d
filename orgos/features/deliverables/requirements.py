"""Who owes a deliverable, and which checklist judges whom. Every boot imports this."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Annotated, NamedTuple

from orgos.core.boot.parts import Tip
from orgos.core.schedule import jobs
from orgos.core.schedule.runs import Run
from orgos.core.state import alerts
from orgos.core.state.events import AlertRaised
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import folders, text
from orgos.files.documents import Document
from orgos.files.errors import Problem, unknown
from orgos.files.queries import Where
from orgos.files.records import Spelled

CHECKLISTS = "protocols/checklists"


def _parse_required(written: str) -> bool:
    if written.casefold() in ("required", "yes", "true"):
        return True
    if written.casefold() in ("optional", "no", "false", "none"):
        return False
    raise ValueError(unknown("value", written, ("required", "optional")))


def checklist_name(written: str) -> str:
    """A checklist may be named by its file's name or path, too."""
    return PurePath(written).name.removesuffix(".yaml")


class RoleKeys(NamedTuple):
    deliverable: Annotated[bool, Spelled(_parse_required)] = False
    checklist: Annotated[str, Spelled(checklist_name)] = ""
    lines: dict[str, int] = {}


class JobKeys(NamedTuple):
    deliverable: Annotated[bool | None, Spelled(_parse_required)] = None  # None leaves it to the role


class Schedules(NamedTuple):
    jobs: dict[str, JobKeys | None] = {}


def checklist_of(snap: Snapshot, role: str) -> str:
    """The name of the role's checklist, or "". Raises for a broken header, so that no work goes unjudged."""
    return _role_file(snap, role).need().checklist


def checklist_names(snap: Snapshot) -> list[str]:
    return folders.stems(snap.root, CHECKLISTS, ".yaml")


def unknown_checklist(name: str, known: list[str]) -> str:
    return f"{unknown('checklist', name, known)} Each is a file, {CHECKLISTS}/NAME.yaml."


def boot_tips(snap: Snapshot, role: str, run: Run | None) -> Iterator[Tip]:
    """How to deliver, and what the role's work must pass."""
    is_owed = _owes_deliverable(snap, role, job=run.job if run else "")
    purpose = "You must end with a deliverable" if is_owed else "Hand in work"
    yield Tip(purpose, "deliver FILE", remark="(`--template` prints one)", tool="deliver")
    keys = _role_file(snap, role).record
    if keys and keys.checklist:
        yield Tip(f"Before you publish, pass {CHECKLISTS}/{keys.checklist}.yaml", "checklist run FILE")


def alert_if_dropped(tx: Transaction, run: Run) -> None:
    """Tell the founder of a run that ended well, and without its deliverable. One that failed is told of already."""
    if not (run.role and run.outcome == "ok" and _owes_deliverable(tx, run.role, run.job)):
        return
    from orgos.features.deliverables.events import DeliverableFiled

    if not tx.latest(DeliverableFiled, {DeliverableFiled.run: run.id}):
        job = run.job or "a run"
        what = f"{run.role} ended {job} on {tx.when(run.started)} without its deliverable"
        message = f"Dropped ball: {what} (orgos runs show {run.id})."
        alerts.raise_alert(tx, dropped_alert_name(run.role, run.job), message)


def dropped_runs(snap: Snapshot, since: float) -> set[str]:
    """The ids of the runs that were reported as dropped balls. The alert's text is the only record of each."""
    raised = snap.journal.select(AlertRaised, Where(since=since))
    matches = (re.fullmatch(r"Dropped ball: .* \(orgos runs show (.+)\)\.", alert.text) for alert in raised)
    return {match[1] for match in matches if match}


def dropped_alert_name(role: str, job: str) -> str:
    return "-".join(filter(None, ("dropped", role, text.slug(job))))


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.docs.file(jobs.PATH, Schedules).problems
    for role, file in snap.role_keys(RoleKeys).items():
        yield from file.problems
        keys = file.record
        if not keys or not keys.checklist:
            continue
        known = checklist_names(snap)
        if keys.checklist not in known:
            message = f"checklist: {unknown_checklist(keys.checklist, known)}"
            yield Problem(snap.team.roles[role].path, keys.lines.get("checklist"), "error", message)


def _role_file(snap: Snapshot, role: str) -> Document[RoleKeys]:
    if role not in snap.team.roles:  # the founder, or nobody
        return Document(RoleKeys())
    return snap.docs.file(snap.team.roles[role].path, RoleKeys, lambda source: source.header(RoleKeys))


def _owes_deliverable(snap: Snapshot, role: str, job: str) -> bool:
    """Whether a run must end with a deliverable: as its job says, or else as its role does."""
    schedules = snap.docs.file(jobs.PATH, Schedules).record if job else None
    job_keys = schedules.jobs.get(job) if schedules else None
    if job_keys and job_keys.deliverable is not None:
        return job_keys.deliverable
    role_keys = _role_file(snap, role).record
    return bool(role_keys and role_keys.deliverable)
