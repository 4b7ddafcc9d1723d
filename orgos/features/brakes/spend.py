"""What has been spent, by role and day."""

from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from orgos.core.schedule.runs import RUNS
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

_DAYS = 62  # kept ready for each role: this month's and the last


class Tally(NamedTuple):
    """Of runs that have ended. Tokens and dollars are those reported, by as many runs as the last two say."""

    runs: int = 0
    minutes: float = 0
    tokens: float = 0
    usd: float = 0
    with_tokens: int = 0
    with_usd: int = 0

    def told(self, measure: str) -> int:
        return self.with_tokens if measure == "tokens" else self.with_usd if measure == "usd" else self.runs

    def mean(self, measure: str) -> float | None:
        """Of one run; None where no run has told."""
        told = self.told(measure)
        return getattr(self, measure) / told if told else None


_NOTHING = Tally()


class Account(NamedTuple):
    totals: dict[str, Tally] = {}  # by day and by month, and under "" those of all the days that are kept
    running: dict[str, tuple[str, float, float]] = {}  # by run: its day, start and most seconds

    def total(self, period: str = "") -> Tally:
        """Of a day or a month as `day` writes them, or of all that is kept."""
        return self.totals.get(period, _NOTHING)

    def used(self, period: str, measure: str) -> float:
        """A run that did not report is not free: it counts as the role's average."""
        tally = self.total(period)
        silent = tally.runs - tally.told(measure)
        return float(getattr(tally, measure) + silent * (self.total().mean(measure) or 0))


def day(snap: Snapshot, at: float | None = None) -> str:
    return times.show(at or snap.now, snap.zone, "%Y-%m-%d")


def _sum(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def _of_run(seconds: float, most: float, tokens: float | None, usd: float | None) -> Tally:
    # A run that died with its scheduler is ended only when the next one starts, perhaps days later.
    minutes = min(max(seconds, 0), most) / times.MINUTE
    return Tally(1, minutes, tokens or 0, usd or 0, tokens is not None, usd is not None)


def _fold(old: Account | None, event: Line, key: str) -> Account | None:
    data, account = event.data, old or Account()
    if event.name == "run.started":
        kept = data.get("data", {})
        opened = (str(kept["day"]), event.at, float(kept["max_seconds"])) if "day" in kept else None
        return account._replace(running=account.running | {data["run"]: opened}) if opened else old
    if data["run"] not in account.running:
        return old
    running = dict(account.running)
    date, started, most = running.pop(data["run"])
    tally = _of_run(event.at - started, most, data.get("tokens"), data.get("cost_usd"))
    totals = account.totals | {date: _sum([account.total(date), tally])}
    days = {day: totals[day] for day in sorted(day for day in totals if len(day) == len(date))[-_DAYS:]}
    wider = {"", *(day[:7] for day in days)}
    return Account(
        days | {span: _sum(days[d] for d in days if d.startswith(span)) for span in wider}, running
    )


ACCOUNTS = UntypedTopic(
    "accounts", ("run.started", "run.ended"), lambda event: filter(None, [event.data.get("role")]), _fold
)


def costs(snap: Snapshot, since: float) -> list[dict[str, Any]]:
    """A row for each role and day on which it ran. Tokens and dollars that no run reported are None."""
    found: dict[tuple[str, str], list[Tally]] = {}
    for run in snap.ledger.history(RUNS, since).values():
        if run.ended and "day" in run.data:
            tally = _of_run(
                run.ended - run.started, cast(Any, run.data)["max_seconds"], run.tokens, run.cost_usd
            )
            found.setdefault((cast(Any, run.data)["day"], run.role), []).append(tally)
    return [{"day": key[0], "role": key[1], **as_json(_sum(found[key]))} for key in sorted(found)]


def today(snap: Snapshot) -> Tally:
    return _sum(account.total(day(snap)) for account in snap.ledger.live(ACCOUNTS).values())


def as_json(tally: Tally) -> dict[str, Any]:
    return {
        "runs": tally.runs,
        "minutes": round(tally.minutes, 2),
        "tokens": int(tally.tokens) if tally.with_tokens else None,
        "cost_usd": round(tally.usd, 6) if tally.with_usd else None,
        "unpriced_runs": tally.runs - tally.with_usd,
    }
