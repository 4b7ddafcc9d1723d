"""One screen: whether the scheduler is alive, who runs, who is stuck, and what is next."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, TypedDict

from orgos.core.reports import open_alerts, queue
from orgos.core.reports.feature import ReportFeature
from orgos.core.runner import tick
from orgos.core.schedule import due, pulse, runs
from orgos.core.schedule.runs import RUNS, SLOTS, Run
from orgos.core.signals import inbox
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import broken_files, budgets, limits, spend
from orgos.features.brakes.state import BrakeJson, brakes_as_json
from orgos.features.serve import timetable
from orgos.features.sync import SHARED, report
from orgos.files import lock, text, times
from orgos.files.errors import OrgosError

_NEXT_JOBS = 5
_SECTION_LINES = 6
_LINE_LENGTH = 140


class SchedulerState(TypedDict):
    alive: bool
    mode: Literal["serve", "tick"] | None
    last_tick: str | None


class Stuck(TypedDict):
    name: str
    message: str


class NextJob(TypedDict):
    job: str
    runs: str | None
    at: str


class Status(TypedDict):
    scheduler: SchedulerState
    running: list[runs.RunJson]
    brakes: list[BrakeJson]
    stuck: list[Stuck]
    next: list[NextJob]
    today: spend.TallyJson
    waiting_on_founder: int
    machines: list[report.MachineJson]
    notes: list[str]


def as_json(snap: Snapshot) -> Status:
    is_synced = (snap.root / SHARED).exists()
    return Status(
        scheduler=scheduler_state(snap),
        running=[runs.as_json(snap, run) for run in tick.running(snap)],
        brakes=brakes_as_json(snap),
        stuck=[*_stuck_work(snap), *_overdue_inboxes(snap)],
        next=_next_jobs(snap),
        today=spend.as_json(spend.today(snap)),
        waiting_on_founder=len(snap.memo(queue.waiting)),
        machines=list(report.list_machines(snap)) if is_synced else [],
        notes=snap.features.gather(ReportFeature, lambda feature: feature.status_lines(snap)),
    )


def page(snap: Snapshot) -> str:
    """The same as plain text, in one screen however large the company."""
    status = as_json(snap)
    waiting = status["waiting_on_founder"]
    sections = {
        "Scheduler": [_describe_scheduler(snap, status["scheduler"])],
        "Running": [_describe_run(snap, run) for run in tick.running(snap)] or ["nobody"],
        "Brakes": [brake["message"] for brake in status["brakes"]],
        "Stuck": [f"{stuck['name']}: {stuck['message']}" for stuck in status["stuck"]],
        "Next": [
            f"{snap.when(times.from_iso(job['at']))}  {job['job']} ({job['runs']})" for job in status["next"]
        ],
        "Today": [_describe_spending(status["today"])],
        "For you": [f"{waiting} waiting: orgos review"] if waiting else [],
        "Also": status["notes"],
    }
    lines = [f"{text.one_line(snap.name)}, {snap.when(snap.now)}"]
    for title, entries in sections.items():
        lines += _section(title, entries)
    return "\n".join(lines)


def scheduler_state(snap: Snapshot) -> SchedulerState:
    own = snap.clone.own
    is_alive = pulse.is_running(own, snap.now)
    last = pulse.last_tick(own)
    state = SchedulerState(alive=is_alive, mode=None, last_tick=snap.iso(last.at) if last else None)
    if lock.is_held(own / pulse.SERVE_LOCK):
        state["mode"] = "serve"
    elif is_alive:
        state["mode"] = "tick"
    return state


def _next_jobs(snap: Snapshot) -> list[NextJob]:
    try:
        rows = timetable.rows(snap)
    except OrgosError:
        return []  # `stuck` names the file
    upcoming = [NextJob(job=row["job"], runs=row["runs"], at=row["next"]) for row in rows if row["next"]]
    return upcoming[:_NEXT_JOBS]


def _stuck_work(snap: Snapshot) -> Iterator[Stuck]:
    """Broken files, dead runs, slots that wait, and jobs and roles that have failed or overspent."""
    for path, problem in snap.memo(broken_files.first_errors).items():
        yield Stuck(name=path, message=problem.message)
    for run in snap.ledger.live(RUNS).values():
        if tick.is_dead(snap, run):
            yield Stuck(name=run.role or run.job, message=f"the run {run.id} died with its scheduler")
    for slot in snap.ledger.live(SLOTS).values():
        is_between_runs = all(run.outcome for run in slot.runs)
        turn = due.next_turn(snap, slot) if is_between_runs else None
        veto = due.veto(snap, turn) if turn else None
        if veto and veto.outcome == "wait":
            yield Stuck(name=slot.job, message=f"due since {snap.when(slot.at)}, but {veto.reason}")
    for alert in open_alerts.gather(snap):
        if alert.kind in ("job", "role") or alert.id.startswith(budgets.OVERSPENT):
            yield Stuck(name=alert.id, message=alert.text)


def _overdue_inboxes(snap: Snapshot) -> Iterator[Stuck]:
    overdue: Counter[str] = Counter()
    for signal in inbox.pending(snap):
        if signal.is_late(snap.now) and signal.state(snap.now) == "open":
            overdue.update(inbox.waiting_on(snap, signal))
    for name, count in overdue.most_common():
        if name != FOUNDER:  # theirs are in the queue
            yield Stuck(name=name, message=f"{text.count(count, 'signal')} overdue")


def _describe_scheduler(snap: Snapshot, scheduler: SchedulerState) -> str:
    last = "no tick yet"
    if scheduler["last_tick"]:
        last = f"last tick {_age(snap, times.from_iso(scheduler['last_tick']))} ago"
    if scheduler["alive"]:
        return f"alive ({scheduler['mode']}, {last})"
    return f"NOT RUNNING ({last}). Start it with: orgos serve"


def _describe_run(snap: Snapshot, run: Run) -> str:
    name = run.role or run.job
    return f"{name} for {_age(snap, run.started)} ({run.id})"


def _describe_spending(today: spend.TallyJson) -> str:
    count = text.count(today["runs"], "run")
    if not today["runs"]:
        return count
    cost = "cost unknown" if today["cost_usd"] is None else limits.show("usd", today["cost_usd"])
    return f"{count}, {today['minutes']:.0f} min, {cost}"


def _age(snap: Snapshot, at: float) -> str:
    return times.span(max(snap.now - at, 0))


def _section(title: str, entries: list[str]) -> Iterator[str]:
    """Its title stands beside its first line."""
    if len(entries) > _SECTION_LINES:
        shown = entries[: _SECTION_LINES - 1]
        entries = [*shown, f"and {len(entries) - len(shown)} more: orgos status --json"]
    label = title
    for entry in entries:
        yield f"{label:10} {text.one_line(entry, _LINE_LENGTH)}"
        label = ""
