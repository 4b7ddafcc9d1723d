"""What has been spent, by role and day."""

import operator
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple, TypedDict

from orgos.core.schedule.events import RunEnded, RunStarted
from orgos.core.schedule.runs import RUNS, Run, read_data
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes.events import Reservation
from orgos.features.brakes.limits import Measure
from orgos.files import times
from orgos.files.ledger import Topic
from orgos.files.lookups import Fields, Lookup, Past, last_of_each
from orgos.files.queries import OneOf
from orgos.files.stored import MalformedError

_DATE = "%Y-%m-%d"
_DAYS_KEPT = 62  # for each role: this month's and the last
_DAYS_READ = _DAYS_KEPT + 5  # with some to spare, so that a rebuild seldom has to read all
# In no zone does a run count on a day that is later than its start by more than this.
_DAY_MARGIN = 2 * times.DAY


class Tally(NamedTuple):
    """What some runs that have ended took. Tokens and dollars are only those that were reported."""

    runs: int = 0
    minutes: float = 0
    tokens: float = 0
    usd: float = 0
    with_tokens: int = 0  # how many of the runs reported their tokens
    with_usd: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally._make(map(operator.add, self, other))

    def amount(self, measure: Measure) -> float:
        amount: float = getattr(self, measure)
        return amount

    def runs_reporting(self, measure: Measure) -> int:
        if measure == "tokens":
            return self.with_tokens
        return self.with_usd if measure == "usd" else self.runs

    def mean(self, measure: Measure) -> float | None:
        """Of one run; None where no run has reported it."""
        reporting = self.runs_reporting(measure)
        return self.amount(measure) / reporting if reporting else None


_NOTHING = Tally()


class _OpenRun(NamedTuple):
    day: str
    started: float
    max_seconds: float


class Account(NamedTuple):
    """One role's spending."""

    totals: dict[str, Tally] = {}  # by day and by month, and under "" those of all the days that are kept
    running: dict[str, _OpenRun] = {}  # by the run's id

    def total(self, period: str = "") -> Tally:
        """Of a day (2026-04-07) or a month (2026-04), or of all that is kept."""
        return self.totals.get(period, _NOTHING)

    def used(self, period: str, measure: Measure) -> float:
        """A run that did not report is not free: it counts as the role's average."""
        tally = self.total(period)
        unreported = tally.runs - tally.runs_reporting(measure)
        if not unreported:
            return float(tally.amount(measure))
        average = self.total().mean(measure) or 0
        return float(tally.amount(measure) + unreported * average)


class TallyJson(TypedDict):
    runs: int
    minutes: float
    tokens: int | None
    cost_usd: float | None
    unpriced_runs: int


class CostRow(TallyJson):
    day: str
    role: str


def day(snap: Snapshot, at: float | None = None) -> str:
    """The date at that time, or now, in the company's zone."""
    return times.show(at or snap.now, snap.zone, _DATE)


def utc_offset(snap: Snapshot) -> float:
    offset = datetime.fromtimestamp(snap.now, snap.zone).utcoffset()
    return offset.total_seconds() if offset else 0


def _day_counted(reserved: Reservation, started: float) -> str:
    """The day that a run was reserved on, or the day of the correction where a wrong clock gave that."""
    assert reserved.day
    local_time = started + (reserved.utc_offset or 0)
    # A day's margin, since older runs have no offset.
    if reserved.day <= times.show(local_time + times.DAY, UTC, _DATE):
        return reserved.day
    return times.show(local_time, UTC, _DATE)


def month_of(date: str) -> str:
    return date.rpartition("-")[0]


def _add_up(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def _tally_run(seconds: float, max_seconds: float, tokens: float | None, usd: float | None) -> Tally:
    # A run that died with its scheduler is ended only when the next one starts, perhaps days later.
    counted_seconds = min(max(seconds, 0), max_seconds)
    return Tally(
        runs=1,
        minutes=counted_seconds / times.MINUTE,
        tokens=tokens or 0,
        usd=usd or 0,
        with_tokens=tokens is not None,
        with_usd=usd is not None,
    )


def _fold(old: Account | None, event: RunStarted | RunEnded, key: str) -> Account | None:
    account = old or Account()
    if isinstance(event, RunStarted):
        reserved = Reservation.load(event.data or {})
        if reserved.day is None:
            return old
        date = _day_counted(reserved, event.at)
        opened = _OpenRun(day=date, started=event.at, max_seconds=reserved.max_seconds or 0)
        return account._replace(running=account.running | {event.run: opened})
    if event.run not in account.running:
        return old  # it was refused, or has ended before
    running = dict(account.running)
    run = running.pop(event.run)
    tally = _tally_run(event.at - run.started, run.max_seconds, event.tokens, event.cost_usd)
    return Account(totals=_totals_with(account, run.day, tally), running=running)


def _totals_with(account: Account, date: str, tally: Tally) -> dict[str, Tally]:
    """The account's totals with one more run on that date, and without the oldest days."""
    if date in account.totals:  # no day drops out, so the rest need not be added up again
        periods = (date, month_of(date), "")
        return account.totals | {period: account.total(period).plus(tally) for period in periods}
    totals = account.totals | {date: tally}
    dates = sorted(period for period in totals if len(period) == len(date))[-_DAYS_KEPT:]
    days = {date: totals[date] for date in dates}
    by_month = defaultdict(list)
    for kept_date, kept in days.items():
        by_month[month_of(kept_date)].append(kept)
    months = {month: _add_up(tallies) for month, tallies in by_month.items()}
    return days | months | {"": _add_up(days.values())}


def _recent_runs(past: Past, role: str) -> list[RunStarted | RunEnded]:
    """The events of the role's runs on the days that are kept, and of any older run that was going by then."""
    of_role: Fields = {RunStarted.role: role}
    starts = past.outline(RunStarted, of_role)
    days = sorted({start.at // times.DAY for start in starts}, reverse=True)
    if len(days) <= _DAYS_READ:
        return past.select(ACCOUNTS.events, of_role)
    since = days[_DAYS_READ] * times.DAY
    from_n = min(start.n for start in starts if start.at >= since)
    events = past.select(ACCOUNTS.events, of_role, from_n=from_n)
    if len(_days_charged(events, after=since + _DAY_MARGIN)) < _DAYS_KEPT:
        return past.select(ACCOUNTS.events, of_role)  # so an older day may be among those that are kept
    started_before = last_of_each(start for start in starts if start.n < from_n)
    ended_before = last_of_each(end for end in past.outline(RunEnded, of_role) if end.n < from_n)
    going = [run for run, n in started_before.items() if ended_before.get(run, -1) <= n]
    return events + past.select(ACCOUNTS.events, {**of_role, RunStarted.run: OneOf(going)})


def _days_charged(events: Iterable[RunStarted | RunEnded], after: float) -> set[str]:
    """The dates, later than that time's, on which these events put the spending of some run."""
    going: dict[str, str] = {}
    dates = set()
    for event in events:
        if isinstance(event, RunEnded):
            dates.add(going.pop(event.run, ""))
            continue
        with suppress(MalformedError):
            reserved = Reservation.load(event.data or {})
            if reserved.day:
                going[event.run] = _day_counted(reserved, event.at)
    last_date_left_out = times.show(after, UTC, _DATE)
    return {date for date in dates if date > last_date_left_out}


ACCOUNTS: Topic[Account, RunStarted | RunEnded] = Topic(
    name="accounts",
    events=(RunStarted, RunEnded),
    keys=lambda event: [event.role] if event.role else [],
    fold=_fold,
    lookup=Lookup(maybe_live=lambda past: past.labels(RunStarted.role), events=_recent_runs),
)


def costs(snap: Snapshot, since: float) -> list[CostRow]:
    """A row for each role and day on which it ran. Tokens and dollars that no run reported are None."""
    history = snap.ledger.history(RUNS, since).values()
    # Read through the snapshot, a damaged reservation has its line reported.
    return costs_of(run for run in history if read_data(snap, run, Reservation).day)


def costs_of(runs: Iterable[Run]) -> list[CostRow]:
    tallies: dict[tuple[str, str], list[Tally]] = {}
    for run in runs:
        try:
            reserved = Reservation.load(run.data)
        except MalformedError:
            continue  # `check` names its line
        if run.ended and reserved.day:
            tally = _tally_run(run.ended - run.started, reserved.max_seconds or 0, run.tokens, run.cost_usd)
            date = _day_counted(reserved, run.started)
            tallies.setdefault((date, run.role), []).append(tally)
    return [
        {"day": date, "role": role, **as_json(_add_up(tallies[date, role]))} for date, role in sorted(tallies)
    ]


def today(snap: Snapshot) -> Tally:
    """Of all roles together."""
    date = day(snap)
    return _add_up(account.total(date) for account in snap.ledger.live(ACCOUNTS).values())


def as_json(tally: Tally) -> TallyJson:
    return TallyJson(
        runs=tally.runs,
        minutes=round(tally.minutes, ndigits=2),
        tokens=int(tally.tokens) if tally.with_tokens else None,
        cost_usd=round(tally.usd, ndigits=6) if tally.with_usd else None,
        unpriced_runs=tally.runs - tally.with_usd,
    )
