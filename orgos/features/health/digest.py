"""The `health-digest` job: the last day's readings beside those of the day and the week before."""

from orgos.core.company import Company
from orgos.core.state.snapshot import Snapshot
from orgos.features.health import readings
from orgos.features.health.events import HealthMeasured, Metric, Readings
from orgos.files import times
from orgos.files.paths import numbered
from orgos.files.queries import Where

_COLUMNS = ("Reading", "Now", "Day's mean", "Day's peak", "Day before", "Week before", "Trend")
_SPAN = 8 * times.DAY  # the last day, and the week before it


def save_digest(company: Company) -> str:
    """Save it as a page in company/briefs, and return the page."""
    measured = readings.measure(company.root)
    with company.write() as tx:
        page = _page(tx, measured)
        date = times.show(tx.now, tx.zone, "%Y-%m-%d")
        saved_as = next(
            path for path in numbered(f"company/briefs/{date}-health.md") if tx.create(path, page)
        )
        return f"{page}\nSaved as {saved_as}"


def _page(snap: Snapshot, measured: Readings) -> str:
    machine = snap.clone.machine
    recent = Where({HealthMeasured.machine: machine}, since=snap.now - _SPAN, until=snap.now)
    history = snap.journal.select(HealthMeasured, recent)
    lines = [
        f"# Health of {machine}, {snap.when(snap.now)}",
        "",
        f"| {' | '.join(_COLUMNS)} |",
        "|---" * len(_COLUMNS) + "|",
        *(_row(metric, reading, history, snap.now) for metric, reading in measured.items()),
    ]
    return "\n".join(lines) + "\n"


def _row(metric: Metric, current: float, history: list[HealthMeasured], now: float) -> str:
    last_day = [current]
    day_before = []
    week_before = []
    for event in history:
        reading = event.reading(metric)
        if reading is None:
            continue
        days_ago = (now - event.at) // times.DAY
        if days_ago == 0:
            last_day.append(reading)
        else:
            week_before.append(reading)
        if days_ago == 1:
            day_before.append(reading)
    cells = [
        f"{metric} ({readings.UNITS[metric].strip()})",
        f"{current:.1f}",
        _show_mean(last_day),
        f"{max(last_day):.1f}",
        _show_mean(day_before),
        _show_mean(week_before),
        f"{_mean(last_day) - _mean(day_before):+.1f} a day" if day_before else "-",
    ]
    return f"| {' | '.join(cells)} |"


def _mean(numbers: list[float]) -> float:
    return sum(numbers) / len(numbers)


def _show_mean(numbers: list[float]) -> str:
    return f"{_mean(numbers):.1f}" if numbers else "-"
