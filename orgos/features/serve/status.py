"""One screen: whether the scheduler is alive, who runs, who is stuck, and what is next."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from orgos.core.reports import open_alerts, queue
from orgos.core.reports.feature import ReportFeature
from orgos.core.runner import tick
from orgos.core.schedule import due, runs
from orgos.core.schedule.runs import RUNS, SLOTS
from orgos.core.signals import inbox
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import brakes, budgets, guard, limits, spend
from orgos.features.serve import timetable
from orgos.features.sync import SHARED, report
from orgos.files import lock, text, times
from orgos.files.errors import OrgosError

SERVE_LOCK = "serve.lock"
_SILENT = 10 * times.MINUTE
_SHOWN = 6


def of(snap: Snapshot) -> dict[str, Any]:
    upcoming: list[dict[str, Any]] = []
    with suppress(OrgosError):  # `stuck` names the file
        upcoming = [row for row in timetable.rows(snap) if row["next"]]
    return {
        "scheduler": scheduler_state(snap),
        "running": [
            runs.as_json(snap, run) for run in snap.ledger.live(RUNS).values() if not tick.is_dead(snap, run)
        ],
        "brakes": [brakes.as_json(snap, brake) for brake in snap.memo(brakes.on).values()],
        "stuck": [{"name": name, "message": message} for name, message in _stuck(snap)],
        "next": [{"job": row["job"], "runs": row["runs"], "at": row["next"]} for row in upcoming[:5]],
        "today": spend.as_json(spend.today(snap)),
        "waiting_on_founder": len(snap.memo(queue.waiting)),
        "machines": list(report.list_machines(snap)) if (snap.root / SHARED).exists() else [],
        "notes": snap.features.gather(ReportFeature, lambda feature: feature.status_lines(snap)),
    }


def page(snap: Snapshot) -> str:
    """The same as plain text, in one screen however large the company."""
    found = of(snap)

    def age(iso: str) -> str:
        return times.span(max(snap.now - times.from_iso(iso), 0))

    scheduler, today = found["scheduler"], found["today"]
    last = f"last tick {age(scheduler['last_tick'])} ago" if scheduler["last_tick"] else "no tick yet"
    state = f"alive ({scheduler['mode']}, {last})"
    if not scheduler["alive"]:
        state = f"NOT RUNNING ({last}). Start it with: orgos serve"
    cost = "cost unknown" if today["cost_usd"] is None else limits.show("usd", today["cost_usd"])
    sections = {
        "Scheduler": [state],
        "Running": [f"{r['role'] or r['job']} for {age(r['started'])} ({r['id']})" for r in found["running"]]
        or ["nobody"],
        "Brakes": [brake["message"] for brake in found["brakes"]],
        "Stuck": [f"{stuck['name']}: {stuck['message']}" for stuck in found["stuck"]],
        "Next": [f"{snap.when(times.from_iso(n['at']))}  {n['job']} ({n['runs']})" for n in found["next"]],
        "Today": [
            text.count(today["runs"], "run")
            + (f", {today['minutes']:.0f} min, {cost}" if today["runs"] else "")
        ],
        "For you": (
            [f"{found['waiting_on_founder']} waiting: orgos review"] if found["waiting_on_founder"] else []
        ),
        "Also": found["notes"],
    }
    body = (line for title, lines in sections.items() for line in _section(title, lines))
    return "\n".join([f"{text.one_line(snap.name)}, {snap.when(snap.now)}", *body])


def _section(title: str, lines: list[str]) -> Iterator[str]:
    if len(lines) > _SHOWN:
        lines = [*lines[: _SHOWN - 1], f"and {len(lines) - _SHOWN + 1} more: orgos status --json"]
    return (f"{'' if n else title:10} {text.one_line(line, 140)}" for n, line in enumerate(lines))


def scheduler_state(snap: Snapshot) -> dict[str, Any]:
    serving, mode, last = lock.is_held(snap.clone.own / SERVE_LOCK), "", None
    with suppress(OrgosError, ValueError):
        mode, at = text.read(snap.clone.own, tick.LAST_TICK_FILE).split()
        last = times.from_iso(at)
    # A serve that hangs still holds its lock, and one that has stopped leaves a fresh tick behind.
    alive = serving if last is None else snap.now - last < _SILENT and (serving or mode == "tick")
    return {
        "alive": alive,
        "mode": "serve" if serving else "tick" if alive else None,
        "last_tick": snap.iso(last),
    }


def _stuck(snap: Snapshot) -> Iterator[tuple[str, str]]:
    for path, problem in snap.memo(guard.errors).items():
        yield path, problem.message
    for run in snap.ledger.live(RUNS).values():
        if tick.is_dead(snap, run):
            yield run.role or run.job, f"the run {run.id} died with its scheduler"
    for slot in snap.ledger.live(SLOTS).values():
        turn = due.next_turn(snap, slot) if all(run.outcome for run in slot.runs) else None
        if turn and (veto := due.veto(snap, turn)) and veto.outcome == "wait":
            yield slot.job, f"due since {snap.when(slot.at)}, but {veto.reason}"
    for trouble in open_alerts.gather(snap):
        if trouble.kind in ("job", "role") or trouble.id.startswith(budgets.OVERSPENT):
            yield trouble.id, trouble.text
    late = (
        signal for signal in inbox.pending(snap) if signal.due < snap.now and signal.state(snap.now) == "open"
    )
    for name, count in Counter(name for s in late for name in inbox.waiting_on(snap, s)).most_common():
        if name != FOUNDER:
            yield name, f"{text.count(count, 'signal')} overdue"
