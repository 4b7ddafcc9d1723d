"""The evening report: what was finished and handed off today, and tomorrow's runs."""

import math
from collections import Counter
from datetime import datetime, time, timedelta
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from orgos.core import brief, jobs, news, page, runs
from orgos.core.page import Section
from orgos.core.runs import Run
from orgos.core.snapshot import Snapshot
from orgos.files import times
from orgos.files.text import count, inline

if TYPE_CHECKING:
    from orgos.core.company import Company


def compose(snap: Snapshot) -> brief.Brief:
    today = news.Since(math.inf, midnight(snap) - 0.001)
    finished, handoffs = news.finished(snap, today), news.handoffs(snap, today)._replace(rank=20)
    ran = [run for run in runs.history(snap, today.at) if run.role and run.outcome]
    outcomes = ", ".join(
        f"{number} {outcome}" for outcome, number in Counter(run.outcome for run in ran).items()
    )
    summary = f"**{finished.total} finished, {count(handoffs.total, 'handoff')}.**{outcomes and f' Agent runs: {outcomes}.'}"
    title = f"{inline(snap.name)}: evening report, {times.show(snap.now, snap.zone, '%A %d %B %Y')}"
    sections = [finished, handoffs, _tomorrow(snap), *snap.hooks.gather("evening", snap, today)]
    return brief.Brief(summary, page.render(snap, title, summary, sections))


def job(company: "Company", run: Run) -> str:
    with company.write() as tx:
        return brief.save(tx, "evening", compose(tx))


def midnight(snap: Snapshot, days: int = 0) -> float:
    """The start of today, or of a day after it, in the company's zone."""
    day = datetime.fromtimestamp(snap.now, snap.zone).date() + timedelta(days)
    return datetime.combine(day, time(), snap.zone).timestamp()


def _tomorrow(snap: Snapshot) -> Section:
    lines = []
    for name, job in snap.memo(jobs.usable).items():
        slots = list(
            islice(takewhile(midnight(snap, 2).__gt__, jobs.slots(snap, job, midnight(snap, 1) - 1)), 1500)
        )
        if slots and not jobs.is_paused(snap, name, job):
            who, again = ", ".join(jobs.roles(snap, job)), f", {len(slots)} times" * (len(slots) > 1)
            lines.append(
                f"{times.show(slots[0], snap.zone, '%H:%M')} {inline(name)}{who and f' ({inline(who)})'}{again}"
            )
    return Section("Tomorrow's runs", sorted(lines), "orgos schedule", 80)
