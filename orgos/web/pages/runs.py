"""Runs: one day's slots on a timeline, a run's log, and what each role has cost by day."""

import math
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple, cast

from orgos.core.company import Company
from orgos.core.runner import logs, tick
from orgos.core.schedule import due, jobs, runs
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import spend
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.web import view
from orgos.web.view import Address, Values

DAYS, MARKS, LOG = 14, 100, 200_000  # of the chart; to come in one lane; bytes from a log's end
MEASURES = {"cost_usd": "Cost", "tokens": "Tokens", "minutes": "Minutes", "runs": "Runs"}
_ORDER = ("skipped", "ok")  # where marks share a place, any other outcome shows over these


class Mark(NamedTuple):
    at: float
    until: float
    outcome: str  # or running, planned, or owed while no tick has come for it
    run: Run | None = None


class Chart(NamedTuple):
    measure: str
    days: list[date]
    cells: dict[tuple[str, date], float]
    by_role: dict[str, float]  # the costliest first
    by_day: dict[date, float]


def values(company: Company, here: Address) -> Values:
    with company.read() as snap:
        today = datetime.fromtimestamp(snap.now, snap.zone).date()
        chosen = tick.for_display(snap, runs.find(snap, here["run"])) if here["run"] else None
        day = _day(here["day"]) if here["day"] else today
        start, end = (_at(snap, day + timedelta(n)) for n in (0, 1))
        ran = [tick.for_display(snap, run) for run in runs.history(snap, start) if start <= run.started < end]
        found = view.frame(snap) | {
            "day": day,
            "today": today,
            "faults": here.paged(view.job_faults(snap), 5, "unread"),
            "days": (day - timedelta(1), day + timedelta(1)),
            "hours": [(hour, _at(snap, day, hour)) for hour in range(0, 24, 3)],
            "place": lambda at: f"{100 * (min(max(at, start), end) - start) / (end - start):.2f}%",
            "lanes": here.paged(_lanes(snap, ran, start, end), 60, "lanes"),
            "ran": here.paged(sorted(ran, key=lambda run: -run.started), 15),
            "chart": _chart(snap, today, here["measure"]),
            "measures": MEASURES,
            "chosen": chosen,
        }
    if chosen:
        found["log"], found["cut"] = _log(runs.folder(company.own, chosen.id) / "log")
        if not chosen.outcome:
            found["version"] = ""  # its log grows where nothing watches
    return found


def _day(written: str) -> date:
    with suppress(ValueError):
        if 1971 <= (day := date.fromisoformat(written)).year <= 2200:
            return day
    raise OrgosError(f"'{text.one_line(written)}' is not a day. Write it like 2026-04-06.")


def _at(snap: Snapshot, day: date, hour: int = 0) -> float:
    return datetime.combine(day, time(hour), snap.zone).timestamp()


def _lanes(snap: Snapshot, ran: list[Run], start: float, end: float) -> list[tuple[str, list[Mark]]]:
    """A lane for each job, and for each other reason to run, in the order of their first marks."""
    lanes: dict[str, list[Mark]] = {}
    for run in sorted(ran, key=lambda run: (*_ORDER, run.outcome).index(run.outcome)):
        until = run.started if run.outcome == "missed" else run.ended or snap.now
        mark = Mark(run.started, until, run.outcome or "running", run)
        lanes.setdefault(run.job or f"({run.why})", []).append(mark)
    for name, job in snap.memo(jobs.usable).items():
        after = max(min((due.owed_from(snap, name, job) or math.inf) - 1, snap.now), start - 1)
        if not jobs.is_paused(snap, name, job):
            for at in islice(takewhile(lambda at: at < end, jobs.slots(snap, job, after)), MARKS):
                lanes.setdefault(name, []).append(Mark(at, at, "planned" if at > snap.now else "owed"))
    return sorted(lanes.items(), key=lambda lane: (min(mark.at for mark in lane[1]), lane[0]))


def _chart(snap: Snapshot, today: date, measure: str) -> Chart:
    """Of dollars, unless another measure is asked for or no runner reports them."""
    days = [today - timedelta(n) for n in reversed(range(DAYS))]
    rows = spend.costs(snap, snap.midnight(1 - DAYS))
    if measure not in MEASURES:
        measure = "cost_usd" if any(row["cost_usd"] is not None for row in rows) or not rows else "runs"
    known = ((row["role"], date.fromisoformat(row["day"]), cast(Any, row)[measure]) for row in rows)
    cells = {(role, day): amount for role, day, amount in known if amount is not None and day in days}
    by_role, by_day = Counter[str](), Counter[date]()
    for (role, day), amount in cells.items():
        by_role[role] += amount
        by_day[day] += amount
    return Chart(measure, days, cells, dict(by_role.most_common()), dict(by_day))


def _log(file: Path) -> tuple[str | None, bool]:
    """Its end, and whether there is more before that."""
    try:
        with file.open("rb") as log:
            skipped = log.seek(max(file.stat().st_size - LOG, 0))
            return text.printable(logs.redacted(log.read(LOG).decode(errors="replace"))), bool(skipped)
    except (OSError, ValueError):
        return None, False
