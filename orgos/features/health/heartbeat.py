"""The heartbeat job: a role goes through its checklist, and the founder hears only of what is amiss."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from orgos.core.schedule import jobs
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import Run
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.health.events import HeartbeatReported
from orgos.features.knowledge.folders import MEMORY
from orgos.files import text
from orgos.files.errors import OrgosError, Problem

CHECKLIST = "HEARTBEAT.md"
WELL = "HEARTBEAT_OK"
# The word alone, but for markup, a tick, and a stock phrase that can hide nothing.
_TRIM = r"""[\s*`_.,:!"'✅✓-]*"""
_STOCK = rf"(?:all (?:is well|checked|clear|good){_TRIM})?"
_ALL_WELL = f"(?i){_TRIM}{_STOCK}{WELL}{_TRIM}{_STOCK}"
_CHECKLIST_BYTES = 64 * 1024


def read_checklist(snap: Snapshot, role: str) -> str:
    """From the role's memory, or else its workdir."""
    header = snap.team.role(role).header
    in_workdir = Path(os.path.expanduser(header.workdir), CHECKLIST)  # noqa: PTH111 - Path raises for an unknown user
    # A role that was renamed by hand has its memory under an alias.
    in_memory = [f"{MEMORY}/{owner}/{CHECKLIST}" for owner in (role, *header.aliases)]
    for path in in_memory:
        if (snap.root / path).exists():
            return snap.docs.text(path, _CHECKLIST_BYTES)
    if (snap.root / in_workdir).exists():
        return text.read(snap.root, str(in_workdir), _CHECKLIST_BYTES)
    raise OrgosError(f"{role} has no checklist for its heartbeat. Write {in_memory[0]}.")


def prompt(snap: Snapshot, run: Run) -> str:
    checklist = read_checklist(snap, run.role).strip()
    return (
        f"This is a heartbeat. Go through your checklist:\n\n{checklist}\n\n"
        f"If all is well, send nothing and answer only {WELL}. If not, answer with what is amiss, "
        "without that word: your answer goes to the founder."
    )


def veto(snap: Snapshot, request: Request) -> Veto | None:
    """No model is called for a checklist that has nothing on it."""
    if not _is_heartbeat(snap, request.job):
        return None
    from orgos.features.health.checklist import is_empty

    try:
        checklist = read_checklist(snap, request.role)
    except OrgosError:
        return None  # the run itself reports a checklist that cannot be read
    return Veto("skipped", "its checklist is empty") if is_empty(checklist) else None


def report_if_amiss(tx: Transaction, run: Run) -> None:
    if run.outcome != "ok" or not _is_heartbeat(tx, run.job) or re.fullmatch(_ALL_WELL, run.output):
        return
    answer = run.output or f"Its heartbeat gave no answer, not even {WELL}."
    report = Draft(
        type="heartbeat",
        to=(FOUNDER,),
        title=f"{run.role}: {text.one_line(answer)}",
        body=answer,
        sender=run.role,
        key=f"heartbeat-{run.role}-{text.digest(answer)[:8]}",  # the same answer is not sent again while it is open
        cause=run.id,
    )
    tx.record(HeartbeatReported(role=run.role, run=run.id, sends=(report,)))


def problems(snap: Snapshot) -> Iterator[Problem]:
    for name, job in snap.memo(jobs.usable).items():
        if job.do != "heartbeat":
            continue
        line = job.lines.get("do")
        if job.built_in:
            yield Problem(jobs.PATH, line, "error", f"{name}: a heartbeat needs a 'role'. Add one.")
        for role in jobs.roles(snap, job):
            try:
                read_checklist(snap, role)
            except OrgosError as error:
                yield Problem(jobs.PATH, line, "warning", f"{name}: {error}")


def _is_heartbeat(snap: Snapshot, name: str) -> bool:
    job = snap.memo(jobs.usable).get(name)
    return job is not None and job.do == "heartbeat"
