"""The attention report as JSON, as a page, and as the built-in job `attention`."""

from typing import Any

from orgos.core.company import Company
from orgos.core.reports import page, queue
from orgos.core.reports.items import Item
from orgos.core.reports.page import Rank, Section
from orgos.core.schedule.runs import Run
from orgos.core.signals.drafts import Draft
from orgos.core.signals.reconcile import numbered
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.desk import RULE, attention
from orgos.features.desk.attention import Report
from orgos.files import times
from orgos.files.text import count, inline


def as_json(snap: Snapshot, report: Report) -> dict[str, Any]:
    share = round(report.without_founder / report.finished, 3) if report.finished else None
    return {
        "since": snap.iso(report.since),
        "until": snap.iso(snap.now),
        "handoffs": {"finished": report.finished, "without_founder": report.without_founder, "share": share},
        "interruptions": report.interruptions,
        "hours_waited": round(sum(report.hours.values()), 2),
        "hours_waited_by_role": {role: round(hours, 2) for role, hours in report.hours.items()},
        "unconsumed_jobs": [job._asdict() for job in report.unconsumed],
        "rules": [queue.as_json(snap, item) for item in _rules(snap)],
    }


def render(snap: Snapshot, report: Report) -> str:
    asked, hours = report.interruptions, report.hours
    roles = [
        f"**{inline(role)}**: {count(asked.get(role, 0), 'interruption')}, {hours.get(role, 0):.1f} hours of waiting"
        for role in asked | hours
    ]
    jobs = [
        f"**{inline(job.job)}**: {count(job.signals, 'signal')}, {job.late} of them late or expired."
        + (f" `{command('pause', inline(job.job))}`" if job.late else "")
        for job in report.unconsumed
    ]
    proposed = [
        f"**{item.n}.** {inline(item.title, 200)} `orgos answer {item.n} yes`" for item in _rules(snap)
    ]
    sections = [
        Section("Rules that would save you time", proposed, "orgos review", Rank.TOP),
        Section("Interruptions by role", roles, "orgos attention --json", Rank.URGENT),
        Section("Jobs whose signals nobody consumed", jobs, "orgos attention --json", Rank.IMPORTANT),
    ]
    title = f"{inline(snap.name)}: your attention, {snap.when(report.since)} to {snap.when(snap.now)}"
    cost = f"{count(sum(asked.values()), 'interruption')}, and work waited {sum(hours.values()):.1f} hours on you."
    return page.render(snap, title, f"**{_headline(report)}.** {cost}", sections)


def job(company: Company, run: Run) -> str:
    with company.write() as tx:
        report = attention.report(tx)
        words = render(tx, report)
        names = numbered(f"company/briefs/{times.show(tx.now, tx.zone, '%Y-%m-%d')}-attention.md")
        path = next(name for name in names if tx.create(name, words))
        title = f"Attention report: {_headline(report)}"
        signal = Draft("attention", (FOUNDER,), title, words, "low", "orgos", cause=run.id)
        unread = {job.job: job.signals for job in report.unconsumed if job.late}
        tx.untyped_record("attention.reported", [signal], path=path, unread=unread or None)
    return path


def _headline(report: Report) -> str:
    if not report.finished:
        return "No handoff was finished"
    share = f"{report.without_founder / report.finished:.0%}"
    return f"{report.without_founder} of {count(report.finished, 'handoff')} ({share}) finished without you"


def _rules(snap: Snapshot) -> list[Item]:
    return [item for item in snap.memo(queue.waiting) if item.kind == RULE]
