"""Runs: one day's slots on a timeline, a run's log, and what each role has cost by day."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.runner import logs, tick
from orgos.core.schedule import due, jobs, runs
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes import spend
from orgos.files import text
from orgos.files.errors import OrgosError, Problem
from orgos.web.address import Address, Paged
from orgos.web.rendering import Frame, Page

Measure = Literal["cost_usd", "tokens", "minutes", "runs"]
_MEASURES: dict[Measure, str] = {"cost_usd": "Cost", "tokens": "Tokens", "minutes": "Minutes", "runs": "Runs"}
_CHART_DAYS = 14
_MOST_SLOTS_TO_COME = 100  # in one lane
_LOG_BYTES = 200_000  # from its end
_LANES_A_PAGE = 60
_RUNS_A_PAGE = 15
_AXIS_HOURS = (0, 3, 6, 9, 12, 15, 18, 21)
_FIRST_YEAR = 1971
_LAST_YEAR = 2200
_ONE_DAY = timedelta(days=1)
# Where marks share a place, the later in this order shows. Any other outcome shows over both.
_DRAWING_ORDER = ("skipped", "ok")


class Mark(NamedTuple):
    at: float
    until: float
    outcome: str  # or running, planned, or owed while no tick has come for it
    run: Run | None = None


class Lane(NamedTuple):
    name: str
    marks: list[Mark]


class Chart(NamedTuple):
    measure: Measure
    days: list[date]
    cells: dict[tuple[str, date], float]
    by_role: dict[str, float]  # the costliest first
    by_day: dict[date, float]


class Log(NamedTuple):
    text: str
    is_cut: bool


class _Span(NamedTuple):
    """A day, which has 23 or 25 hours when the clocks change."""

    start: float
    end: float

    def position(self, at: float) -> str:
        """How far along the timeline an instant lies, for CSS."""
        elapsed = min(max(at, self.start), self.end) - self.start
        return f"{100 * elapsed / (self.end - self.start):.2f}%"


class _Values(TypedDict):
    day: date
    today: date
    previous_day: date
    next_day: date
    faults: Paged[Problem]
    hours: list[tuple[int, float]]
    position: Callable[[float], str]
    lanes: Paged[Lane]
    runs: Paged[Run]
    chart: Chart
    measures: dict[Measure, str]
    chosen: Run | None
    log: Log | None


def read_page(company: Company, here: Address) -> Page:
    with company.read() as snap:
        frame = Frame(snap)
        chosen = tick.for_display(snap, runs.find(snap, here["run"])) if here["run"] else None
        day = _parse_day(here["day"]) if here["day"] else frame.today
        span = _Span(start=_instant(snap, day), end=_instant(snap, day + _ONE_DAY))
        days_runs = _runs_in(snap, span)
        values = _Values(
            day=day,
            today=frame.today,
            previous_day=day - _ONE_DAY,
            next_day=day + _ONE_DAY,
            faults=here.paged_problems(job_faults(snap)),
            hours=[(hour, _instant(snap, day, hour)) for hour in _AXIS_HOURS],
            position=span.position,
            lanes=here.paged(_lanes(snap, days_runs, span), _LANES_A_PAGE, key="lanes"),
            runs=here.paged(sorted(days_runs, key=lambda run: -run.started), _RUNS_A_PAGE),
            chart=_chart(snap, frame.today, wanted_measure=here["measure"]),
            measures=_MEASURES,
            chosen=chosen,
            log=None,
        )
    if chosen:
        values["log"] = _read_log(runs.folder(company.own, chosen.id) / "log")
    log_is_growing = chosen is not None and not chosen.outcome
    return Page("runs.html", frame, values, changes_unwatched=log_is_growing)


def job_faults(snap: Snapshot) -> list[Problem]:
    """Why jobs that are written do not run, so that no page takes them for absent."""
    problems = (*snap.settings_file.problems, *jobs.problems(snap))
    return [problem for problem in problems if problem.severity == "error"]


def _parse_day(written: str) -> date:
    with suppress(ValueError):
        day = date.fromisoformat(written)
        if _FIRST_YEAR <= day.year <= _LAST_YEAR:
            return day
    raise OrgosError(f"'{text.one_line(written)}' is not a day. Write it like 2026-04-06.")


def _instant(snap: Snapshot, day: date, hour: int = 0) -> float:
    return datetime.combine(day, time(hour), snap.zone).timestamp()


def _runs_in(snap: Snapshot, span: _Span) -> list[Run]:
    history = runs.history(snap, span.start)
    return [tick.for_display(snap, run) for run in history if span.start <= run.started < span.end]


def _lanes(snap: Snapshot, days_runs: list[Run], span: _Span) -> list[Lane]:
    """A lane for each job, and for each other reason to run, in the order of their first marks."""
    marks: dict[str, list[Mark]] = {}
    for run in sorted(days_runs, key=_drawing_rank):
        marks.setdefault(run.job or f"({run.why})", []).append(_run_mark(run, snap.now))
    for name, job in snap.memo(jobs.usable).items():
        if not jobs.is_paused(snap, name, job):
            for mark in _slots_to_come(snap, name, job, span):
                marks.setdefault(name, []).append(mark)
    lanes = [Lane(name, its_marks) for name, its_marks in marks.items()]
    return sorted(lanes, key=lambda lane: (min(mark.at for mark in lane.marks), lane.name))


def _drawing_rank(run: Run) -> int:
    return _DRAWING_ORDER.index(run.outcome) if run.outcome in _DRAWING_ORDER else len(_DRAWING_ORDER)


def _run_mark(run: Run, now: float) -> Mark:
    until = run.started if run.outcome == "missed" else run.ended or now
    return Mark(at=run.started, until=until, outcome=run.outcome or "running", run=run)


def _slots_to_come(snap: Snapshot, name: str, job: jobs.Job, span: _Span) -> Iterator[Mark]:
    # `slots` gives those after an instant, so a second less includes one that falls on it.
    first_owed = due.owed_from(snap, name, job)
    after = min(first_owed - 1, snap.now) if first_owed else snap.now
    slots = jobs.slots(snap, job, max(after, span.start - 1))
    for at in islice(takewhile(lambda at: at < span.end, slots), _MOST_SLOTS_TO_COME):
        yield Mark(at=at, until=at, outcome="planned" if at > snap.now else "owed")


def _chart(snap: Snapshot, today: date, wanted_measure: str) -> Chart:
    """Of dollars, unless another measure is asked for or no runner reports them."""
    days = [today - timedelta(days=ago) for ago in reversed(range(_CHART_DAYS))]
    rows = spend.costs(snap, snap.midnight(1 - _CHART_DAYS))
    has_no_dollars = rows and all(row["cost_usd"] is None for row in rows)
    default: Measure = "runs" if has_no_dollars else "cost_usd"
    measure = next((known for known in _MEASURES if known == wanted_measure), default)
    cells: dict[tuple[str, date], float] = {}
    for row in rows:
        day = date.fromisoformat(row["day"])
        amount = row[measure]
        if amount is not None and day in days:
            cells[row["role"], day] = amount
    by_role: dict[str, float] = defaultdict(int)
    by_day: dict[date, float] = defaultdict(int)
    for (role, day), amount in cells.items():
        by_role[role] += amount
        by_day[day] += amount
    costliest_first = dict(sorted(by_role.items(), key=lambda entry: -entry[1]))
    return Chart(measure=measure, days=days, cells=cells, by_role=costliest_first, by_day=dict(by_day))


def _read_log(file: Path) -> Log | None:
    try:
        with file.open("rb") as log:
            skipped = log.seek(max(file.stat().st_size - _LOG_BYTES, 0))
            tail = log.read(_LOG_BYTES).decode(errors="replace")
    except (OSError, ValueError):
        return None
    return Log(text=text.printable(logs.redacted(tail)), is_cut=bool(skipped))
