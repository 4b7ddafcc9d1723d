"""The heartbeat job: a role goes through its checklist, and the founder hears only of what is amiss."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from orgos.core.schedule import jobs
from orgos.core.schedule.requests import Request, Veto
from orgos.core.schedule.runs import Run
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge.folders import MEMORY
from orgos.files import text
from orgos.files.errors import OrgosError, Problem

FILE, WELL = "HEARTBEAT.md", "HEARTBEAT_OK"
# The word alone, but for markup, a tick, and a stock phrase that can hide nothing.
_TRIM = r"""[\s*`_.,:!"'✅✓-]*"""
_STOCK = rf"(?:all (?:is well|checked|clear|good){_TRIM})?"
_ALL_WELL = re.compile(f"{_TRIM}{_STOCK}{WELL}{_TRIM}{_STOCK}", re.IGNORECASE)
_LIMIT = 64 * 1024


def checklist(snap: Snapshot, role: str) -> str:
    """From the role's memory, or else its workdir."""
    own, workdir = f"{MEMORY}/{role}/{FILE}", snap.team.role(role).header.workdir
    if (snap.root / own).exists():
        return snap.docs.text(own, _LIMIT)
    if (snap.root / (other := Path(os.path.expanduser(workdir), FILE))).exists():
        return text.read(snap.root, str(other), _LIMIT)
    raise OrgosError(f"{role} has no checklist for its heartbeat. Write {own}.")


def prompt(snap: Snapshot, run: Run) -> str:
    return (
        f"This is a heartbeat. Go through your checklist:\n\n{checklist(snap, run.role).strip()}\n\n"
        f"If all is well, send nothing and answer only {WELL}. If not, answer with what is amiss, "
        "without that word: your answer goes to the founder."
    )


def veto(snap: Snapshot, request: Request) -> Veto | None:
    with suppress(OrgosError):  # the run itself reports a checklist that cannot be read
        if _is_heartbeat(snap, request.job):
            bare = re.sub(r"(?m)^\s*#.*|<!--[\s\S]*?-->", "", checklist(snap, request.role))
            return None if re.search(r"\w", bare) else Veto("skipped", "its checklist is empty")
    return None


def ended(tx: Transaction, run: Run) -> None:
    if run.outcome == "ok" and _is_heartbeat(tx, run.job) and not _ALL_WELL.fullmatch(run.output):
        words = run.output or f"Its heartbeat gave no answer, not even {WELL}."
        title = f"{run.role}: {text.one_line(words)}"
        key = f"heartbeat-{run.role}-{text.digest(words)[:8]}"
        report = Draft("heartbeat", (FOUNDER,), title, words, sender=run.role, key=key, cause=run.id)
        tx.untyped_record("heartbeat.reported", [report], role=run.role, run=run.id)


def problems(snap: Snapshot) -> Iterator[Problem]:
    for name, job in snap.memo(jobs.usable).items():
        if job.do != "heartbeat":
            continue
        if job.built_in:
            yield Problem(
                jobs.PATH, job.lines.get("do"), "error", f"{name}: a heartbeat needs a 'role'. Add one."
            )
        for role in jobs.roles(snap, job):
            try:
                checklist(snap, role)
            except OrgosError as error:
                yield Problem(jobs.PATH, job.lines.get("do"), "warning", f"{name}: {error}")


def _is_heartbeat(snap: Snapshot, name: str) -> bool:
    job = snap.memo(jobs.usable).get(name)
    return job is not None and job.do == "heartbeat"
