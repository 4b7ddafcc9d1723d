"""Slots and runs, folded from the journal."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from orgos.core.schedule import cron
from orgos.core.schedule.events import Outcome
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.errors import OrgosError
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic
from orgos.files.stored import JsonObject


class Run(NamedTuple):
    """`role` is "" for a command or a built-in job, and `job` is "" for a run that no slot started."""

    id: str
    job: str = ""
    role: str = ""
    slot: float | None = None
    attempt: int = 1
    why: str = "schedule"  # or manual, or what a feature says, such as wake
    machine: str = ""
    started: float = 0
    ended: float | None = None
    outcome: Outcome | None = None  # None while it runs
    reason: str = ""
    output: str = ""  # its end
    tokens: int | None = None
    cost_usd: float | None = None
    context_fill: float | None = None
    data: JsonObject = {}  # features' and runners' own fields, from both events


class Slot(NamedTuple):
    job: str
    at: float
    roles: tuple[str, ...]  # ("",) for a command or a built-in job
    machine: str
    runs: tuple[Run, ...] = ()
    outcome: Outcome | None = None

    @property
    def id(self) -> str:
        return slot_id(self.job, self.at)


class JobState(NamedTuple):
    """What a job owes: its slots from `next` on, for as long as its `terms` stay the same."""

    terms: str = ""
    next: float | None = None  # None while it is paused or gone
    last: float = 0  # its newest slot that was claimed
    gone: tuple[float, str, float | None] | None = None  # when it left the file; its `terms` and `next` then


def slot_id(job: str, at: float) -> str:
    return f"{job}@{times.iso(at)}"


def folder(own: Path, run: str) -> Path:
    """Where a run's log and lock are, on the machine that ran it."""
    return own / "runs" / run


def lock_file(own: Path, run: str) -> Path:
    return folder(own, run) / "lock"


def _fold_run(run: Run | None, event: Line, key: str) -> Run:
    data = event.data
    slot = times.from_iso(data["slot"]) if "slot" in data else None
    who = (str(data.get("why", "schedule")), str(data.get("machine", "")))
    run = run or Run(
        key,
        str(data.get("job", "")),
        str(data.get("role", "")),
        slot,
        int(data.get("attempt", 1)),
        *who,
        event.at,
    )
    run = run._replace(data={**run.data, **data.get("data", {})})
    # A run that was given up for dead may yet report; no other ending is ever revised.
    if event.name == "run.started" or run.outcome not in (None, "interrupted"):
        return run
    usage = {name: data[name] + 0 for name in ("tokens", "cost_usd", "context_fill") if name in data}
    words: dict[str, Any] = {name: str(data.get(name, "")) for name in ("reason", "output")}
    return run._replace(ended=event.at, outcome=data["outcome"], **words, **usage)


def _slot_keys(event: Line) -> list[str]:
    return [slot_id(event.data["job"], times.from_iso(event.data["slot"]))] if "slot" in event.data else []


def _fold_slot(slot: Slot | None, event: Line, key: str) -> Slot | None:
    data = event.data
    if event.name == "slot.claimed":
        roles = tuple(map(str, data["roles"]))
        return slot or Slot(data["job"], times.from_iso(data["slot"]), roles, str(data["machine"]))
    if slot and event.name == "slot.ended":
        return slot._replace(outcome=slot.outcome or data["outcome"])
    runs = {run.id: run for run in slot.runs} if slot else {}
    return slot and slot._replace(
        runs=tuple((runs | {data["run"]: _fold_run(runs.get(data["run"]), event, data["run"])}).values())
    )


def _fold_standing(old: JobState | None, event: Line, key: str) -> JobState:
    data, standing = event.data, old or JobState()
    upcoming = times.from_iso(data["next"]) if "next" in data else None
    if event.name == "job.met":
        gone = None if data["terms"] else (event.at, standing.terms, standing.next)
        return standing._replace(terms=str(data["terms"]), next=upcoming, gone=gone)
    slot = times.from_iso(data["slot"])
    return standing._replace(next=upcoming, last=slot) if slot > standing.last else standing


_RUN_EVENTS = ("run.started", "run.ended")
RUNS = UntypedTopic(
    "runs", _RUN_EVENTS, lambda event: [event.data["run"]], _fold_run, lambda run: not run.outcome
)
SLOTS = UntypedTopic(
    "slots",
    ("slot.claimed", "slot.ended", *_RUN_EVENTS),
    _slot_keys,
    _fold_slot,
    lambda slot: not slot.outcome,
    timely=True,
)
JOBS = UntypedTopic(
    "jobs", ("job.met", "slot.claimed"), lambda event: [event.data["job"]], _fold_standing, timely=True
)


def missed(event: Line) -> Iterator[Run]:
    """A row for each slot in the `missed` of a `slot.claimed` event."""
    gap, job = event.data["missed"], event.data["job"]
    first, claimed = times.from_iso(gap["from"]), times.from_iso(event.data["slot"])
    for slot in takewhile(lambda at: at < claimed, cron.after(gap["cron"], ZoneInfo(gap["zone"]), first - 1)):
        yield Run(slot_id(job, slot), job, slot=slot, started=slot, ended=event.at, outcome="missed")


def history(snap: Snapshot, since: float = 0) -> list[Run]:
    """A row for each run and each missed slot, oldest first."""
    gaps = snap.journal.untyped_select(
        "event = 'slot.claimed' AND at >= ? AND instr(line, '\"missed\"')", since
    )
    rows = [run for event in gaps if "missed" in event.data for run in missed(event)]
    rows += snap.ledger.history(RUNS, since).values()
    return sorted(rows, key=lambda run: run.slot or run.started)


def find(snap: Snapshot, name: str) -> Run:
    keys = snap.ledger.keys(RUNS, name)
    run = snap.ledger.get(RUNS, name) or (snap.ledger.get(RUNS, keys[0]) if len(keys) == 1 else None)
    if run is None:
        several = f"'{name}' starts several runs: {', '.join(keys)}."
        raise OrgosError(f"{several if keys else f'no run {name!r}.'} See: orgos runs")
    return run


def as_json(snap: Snapshot, run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "job": run.job or None,
        "role": run.role or None,
        "slot": snap.iso(run.slot),
        "attempt": run.attempt,
        "why": run.why,
        "machine": run.machine or None,
        "started": None if run.outcome == "missed" else snap.iso(run.started),
        "ended": snap.iso(run.ended),
        "outcome": run.outcome,
        "reason": run.reason or None,
        "tokens": run.tokens,
        "cost_usd": run.cost_usd,
        "context_fill": run.context_fill,
    }
