"""The evening report: what was finished and handed off today, and tomorrow's runs."""

import math
from collections import Counter
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from orgos.core.reports import activity, brief, page
from orgos.core.reports.feature import ReportFeature
from orgos.core.reports.page import Rank, Section
from orgos.core.schedule import jobs, runs
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.queries import Bookmark
from orgos.files.text import count, inline

if TYPE_CHECKING:
    from orgos.core.company import Company


def compose(snap: Snapshot) -> brief.Brief:
    today = Bookmark(math.inf, snap.midnight() - 0.001)
    finished, handoffs = (
        activity.finished(snap, today),
        activity.handoffs(snap, today)._replace(rank=Rank.URGENT),
    )
    ran = [run for run in runs.history(snap, today.at) if run.role and run.outcome]
    outcomes = ", ".join(
        f"{number} {outcome}" for outcome, number in Counter(run.outcome for run in ran).items()
    )
    summary = f"**{finished.total} finished, {count(handoffs.total, 'handoff')}.**"
    summary += f" Agent runs: {outcomes}." if outcomes else ""
    title = f"{inline(snap.name)}: evening report, {times.show(snap.now, snap.zone, '%A %d %B %Y')}"
    sections = [
        finished,
        handoffs,
        _tomorrow(snap),
        *snap.features.gather(ReportFeature, lambda feature: feature.evening_sections(snap, today)),
    ]
    return brief.Brief(summary, page.render(snap, title, summary, sections))


def job(company: "Company", run: Run) -> str:
    with company.write() as tx:
        return brief.save(tx, "evening", compose(tx))


def _tomorrow(snap: Snapshot) -> Section:
    lines = []
    for name, job in snap.memo(jobs.usable).items():
        slots = list(
            islice(takewhile(snap.midnight(2).__gt__, jobs.slots(snap, job, snap.midnight(1) - 1)), 1500)
        )
        if slots and not jobs.is_paused(snap, name, job):
            who, again = ", ".join(jobs.roles(snap, job)), f", {len(slots)} times" if len(slots) > 1 else ""
            lines.append(
                f"{times.show(slots[0], snap.zone, '%H:%M')} {inline(name)}{who and f' ({inline(who)})'}{again}"
            )
    return Section("Tomorrow's runs", sorted(lines), "orgos schedule", Rank.UPCOMING)
