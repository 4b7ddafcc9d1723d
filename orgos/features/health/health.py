"""The machine's health: one signal when a threshold is crossed, and a daily digest of the trends."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

from orgos.core.company import Company
from orgos.core.schedule.runs import Run
from orgos.core.signals import resolve
from orgos.core.signals.drafts import Draft
from orgos.core.signals.reconcile import numbered
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.errors import Problem
from orgos.files.records import Spelled

TYPE = "metric-anomaly"
_UNITS = {"disk": "% full", "memory": "% in use", "load": " a core", "zombies": " processes"}
_RECOVERED = 0.95  # of its threshold, so that a reading which hovers there is told once


def _percent(written: str) -> float:
    if not re.fullmatch(r"(\d\d?(\.\d+)?|100) ?%?", written):
        raise ValueError(f"'{written[:40]}' is not a percentage. Write one like 90.")
    return float(written.rstrip("% "))


class Thresholds(NamedTuple):
    disk: Annotated[float, Spelled(_percent)] = 90
    memory: Annotated[float, Spelled(_percent)] = 90
    load: float = 4
    zombies: int = 20


class CompanyKeys(NamedTuple):
    health: Thresholds = Thresholds()


def problems(snap: Snapshot) -> tuple[Problem, ...]:
    return snap.config(CompanyKeys).problems


def measure(root: Path) -> dict[str, float]:
    """A reading that this system does not give is left out."""
    disk = os.statvfs(root)
    used = disk.f_blocks - disk.f_bfree
    readings = {
        "disk": 100 * used / max(used + disk.f_bavail, 1),
        "load": os.getloadavg()[2] / (os.cpu_count() or 1),
    }
    with suppress(OSError, ValueError, KeyError):
        readings.update(_linux() if Path("/proc/meminfo").exists() else _macos())
    return {name: round(value, 1) for name, value in readings.items()}


def job(company: Company, run: Run) -> str:
    readings = measure(company.root)
    with company.write() as tx:
        limits = tx.config(CompanyKeys).need().health._asdict()
        last = tx.untyped_latest("health.measured", machine=company.machine)
        was = last.data.get("over", ()) if last else ()
        over = [
            name
            for name, value in readings.items()
            if value >= limits[name] * (_RECOVERED if name in was else 1)
        ]
        crossed = [
            f"{_show(name, readings[name])} (limit {limits[name]:g})" for name in over if name not in was
        ]
        summary = ", ".join(_show(name, value) for name, value in readings.items())
        declared = resolve.type_rules(tx, TYPE)
        to = () if declared and declared.to else (FOUNDER,)
        title = f"{company.machine}: {', '.join(crossed)}"
        anomaly = Draft(TYPE, to, title, f"All readings: {summary}.", sender="orgos", cause=run.id)
        tx.untyped_record(
            "health.measured", [anomaly] if crossed else [], machine=company.machine, **readings, over=over
        )
    return summary


def digest(company: Company, run: Run) -> str:
    """Save the last day's readings beside those of the day and the week before, as a page in company/briefs."""
    now = measure(company.root)
    with company.write() as tx:
        rows = [
            "| Reading | Now | Day's mean | Day's peak | Day before | Week before | Trend |",
            "|---" * 7 + "|",
        ]
        page = "\n".join(
            [f"# Health of {company.machine}, {tx.when(tx.now)}", "", *rows, *_trends(tx, now), ""]
        )
        names = numbered(f"company/briefs/{times.show(tx.now, tx.zone, '%Y-%m-%d')}-health.md")
        return f"{page}\nSaved as {next(name for name in names if tx.create(name, page))}"


def _trends(snap: Snapshot, now: dict[str, float]) -> Iterator[str]:
    where = "event = 'health.measured' AND at BETWEEN ? AND ? AND json_extract(line, '$.machine') = ?"
    events = snap.journal.untyped_select(where, snap.now - 8 * times.DAY, snap.now, snap.clone.machine)
    for name, value in now.items():
        aged = [
            ((snap.now - event.at) // times.DAY, event.data[name]) for event in events if name in event.data
        ]
        today = [value, *(reading for age, reading in aged if age == 0)]
        spans = today, [r for age, r in aged if age == 1], [r for age, r in aged if age >= 1]
        mean, yesterday, week = (sum(span) / len(span) if span else None for span in spans)
        trend = "-" if mean is None or yesterday is None else f"{mean - yesterday:+.1f} a day"
        cells = (
            "-" if cell is None else f"{cell:.1f}" for cell in (value, mean, max(today), yesterday, week)
        )
        yield f"| {name} ({_UNITS[name].strip()}) | {' | '.join(cells)} | {trend} |"


def _show(name: str, value: float) -> str:
    return f"{name} {value:g}{_UNITS[name]}"


def _linux() -> Iterator[tuple[str, float]]:
    zombies = 0
    for status in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended meanwhile
            zombies += (status / "stat").read_bytes().rpartition(b") ")[2].startswith(b"Z")
    yield "zombies", zombies
    memory = dict(re.findall(r"(\w+):\s+(\d+)", Path("/proc/meminfo").read_text()))
    yield "memory", 100 - 100 * int(memory["MemAvailable"]) / int(memory["MemTotal"])


def _macos() -> Iterator[tuple[str, float]]:
    import subprocess

    def output(*argv: str) -> str:
        return subprocess.run(argv, capture_output=True, text=True, check=False).stdout

    yield "zombies", sum(state.startswith("Z") for state in output("/bin/ps", "-axo", "stat=").split())
    yield "memory", 100 - int(output("/usr/sbin/sysctl", "-n", "kern.memorystatus_level"))
