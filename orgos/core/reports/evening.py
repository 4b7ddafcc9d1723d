"""The evening report: what was finished and handed off today, and tomorrow's runs."""

from collections import Counter
from itertools import islice, takewhile

from orgos.core.reports import activity, page
from orgos.core.reports.brief import Brief
from orgos.core.reports.feature import ReportFeature
from orgos.core.reports.page import Rank, Section
from orgos.core.schedule import jobs, runs
from orgos.core.schedule.jobs import Job
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.text import count, inline

_MAX_SLOTS_A_DAY = 1500  # one a minute, on the day when the clocks go back


def compose(snap: Snapshot) -> Brief:
    today = activity.bookmark(snap.midnight())
    finished, setbacks = activity.closed(snap, today)
    handoffs = activity.every_handoff(snap, today)
    summary = f"**{finished.total} finished, {count(handoffs.total, 'handoff')}.**"
    if outcomes := _count_outcomes(snap, today.at):
        summary += f" Agent runs: {outcomes}."
    sections = [finished, handoffs, setbacks, _tomorrow(snap)]
    sections += snap.features.gather(ReportFeature, lambda feature: feature.evening_sections(snap, today))
    title = f"{inline(snap.name)}: evening report, {times.show(snap.now, snap.zone, '%A %d %B %Y')}"
    return Brief(summary=summary, text=page.render(snap, title, summary, sections))


def _count_outcomes(snap: Snapshot, since: float) -> str:
    """How the roles' runs ended, such as "3 ok, 1 failed"."""
    outcomes = Counter(run.outcome for run in runs.history(snap, since) if run.role and run.outcome)
    return ", ".join(f"{number} {outcome}" for outcome, number in outcomes.items())


def _tomorrow(snap: Snapshot) -> Section:
    lines = []
    for name, job in snap.memo(jobs.usable).items():
        slots = _slots_tomorrow(snap, job)
        if not slots or jobs.is_paused(snap, name, job):
            continue
        line = f"{times.show(slots[0], snap.zone, '%H:%M')} {inline(name)}"
        if roles := jobs.roles(snap, job):
            line += f" ({inline(', '.join(roles))})"
        if len(slots) > 1:
            line += f", {len(slots)} times"
        lines.append(line)
    # Each line starts with its time, so this sorts them by the clock.
    return Section("Tomorrow's runs", sorted(lines), see_more="orgos schedule", rank=Rank.UPCOMING)


def _slots_tomorrow(snap: Snapshot, job: Job) -> list[float]:
    start = snap.midnight(days=1)
    end = snap.midnight(days=2)
    slots = takewhile(lambda slot: slot < end, jobs.slots(snap, job, after=start - 1))
    return list(islice(slots, _MAX_SLOTS_A_DAY))
