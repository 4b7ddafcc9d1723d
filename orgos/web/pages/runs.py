"""Runs: one day's slots on a timeline, a run's log, and what each role has cost by day."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile
from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.runner import tick
from orgos.core.schedule import due, jobs, runs
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.errors import OrgosError, Problem
from orgos.web import warm_signals
from orgos.web.address import Address, Paged
from orgos.web.pages import costs, one_run
from orgos.web.rendering import Frame, Page

_MOST_SLOTS_TO_COME = 100  # in one lane
_LANES_A_PAGE = 60
_RUNS_A_PAGE = 15
_AXIS_HOURS = (0, 3, 6, 9, 12, 15, 18, 21)
_FIRST_YEAR = 1971
_LAST_YEAR = 2200
_ONE_DAY = timedelta(days=1)
# Where marks share a place, the later in this order shows. Any other outcome shows over all of them.
_DRAWING_ORDER = ("skipped", "ok", "running", "owed", "planned", "blocked", "missed")
_FAILED = ("failed", "timeout", "interrupted")


class Mark(NamedTuple):
    at: float
    until: float
    outcome: str  # or running, planned, or owed while no tick has come for it
    run: Run | None = None


class Tally(NamedTuple):
    """How many of some runs went wrong, in each way."""

    failed: int
    missed: int


class Lane(NamedTuple):
    name: str
    marks: list[Mark]
    tally: Tally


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
    total: int
    tally: Tally
    bad_days: dict[date, Tally]
    chart: costs.Chart
    measures: dict[costs.Measure, str]
    detail: one_run.Detail | None


def read_page(company: Company, here: Address) -> Page:
    with warm_signals.read(company) as snap:
        frame = Frame(snap)
        chosen = tick.for_display(snap, runs.find(snap, here["run"])) if here["run"] else None
        day = _date(snap, chosen.started) if chosen else frame.today
        if here["day"]:
            day = _parse_day(here["day"])
        span = _Span(start=_instant(snap, day), end=_instant(snap, day + _ONE_DAY))
        recent_from = snap.midnight(1 - costs.DAYS)
        history = [tick.for_display(snap, run) for run in runs.history(snap, min(span.start, recent_from))]
        days_runs = [run for run in history if span.start <= run.started < span.end]
        values = _Values(
            day=day,
            today=frame.today,
            previous_day=day - _ONE_DAY,
            next_day=day + _ONE_DAY,
            faults=here.paged_problems(job_faults(snap)),
            hours=[(hour, _instant(snap, day, hour)) for hour in _AXIS_HOURS],
            position=span.position,
            lanes=here.paged(_lanes(snap, days_runs, span), _LANES_A_PAGE, key="lanes"),
            runs=here.paged(_listed(days_runs, here["show"]), _RUNS_A_PAGE),
            total=len(days_runs),
            tally=_tally(days_runs),
            bad_days=_bad_days(snap, [run for run in history if run.started >= recent_from]),
            chart=costs.chart(history, frame.today, wanted_measure=here["measure"]),
            measures=costs.MEASURES,
            detail=one_run.gather(snap, chosen, with_undo=bool(here["undo"])) if chosen else None,
        )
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


def _date(snap: Snapshot, at: float) -> date:
    return datetime.fromtimestamp(at, snap.zone).date()


def _listed(days_runs: list[Run], show: str) -> list[Run]:
    """The newest first."""
    outcomes = {"failed": _FAILED, "missed": ("missed",)}.get(show)
    shown = [run for run in days_runs if not outcomes or run.outcome in outcomes]
    return sorted(shown, key=lambda run: -run.started)


def _tally(some_runs: list[Run]) -> Tally:
    return Tally(
        failed=sum(run.outcome in _FAILED for run in some_runs),
        missed=sum(run.outcome == "missed" for run in some_runs),
    )


def _bad_days(snap: Snapshot, recent: list[Run]) -> dict[date, Tally]:
    """The days with a failed run or a missed slot, the latest first."""
    by_day = defaultdict(list)
    for run in recent:
        if run.outcome in (*_FAILED, "missed"):
            by_day[_date(snap, run.started)].append(run)
    return {day: _tally(by_day[day]) for day in sorted(by_day, reverse=True)}


def _lanes(snap: Snapshot, days_runs: list[Run], span: _Span) -> list[Lane]:
    """A lane for each job, and for each other reason to run. Those with a failure or a missed slot come first."""
    marks = defaultdict(list)
    for run in days_runs:
        marks[run.job or f"({run.why})"].append(_run_mark(run, snap.now))
    for name, job in snap.memo(jobs.usable).items():
        if not jobs.is_paused(snap, name, job):
            for mark in _slots_to_come(snap, name, job, span):
                marks[name].append(mark)
    lanes = [
        Lane(
            name=name,
            marks=sorted(own, key=_drawing_rank),
            tally=_tally([mark.run for mark in own if mark.run]),
        )
        for name, own in marks.items()
    ]
    return sorted(lanes, key=_lane_order)


def _lane_order(lane: Lane) -> tuple[bool, bool, float, str]:
    first_mark = min(mark.at for mark in lane.marks)
    return not lane.tally.failed, not lane.tally.missed, first_mark, lane.name


def _drawing_rank(mark: Mark) -> int:
    return _DRAWING_ORDER.index(mark.outcome) if mark.outcome in _DRAWING_ORDER else len(_DRAWING_ORDER)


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
