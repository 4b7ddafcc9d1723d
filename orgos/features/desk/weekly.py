"""The attention report as JSON, as a page, and as the built-in job `attention`."""

from collections.abc import Sequence
from typing import TypedDict

from orgos.core.company import Company
from orgos.core.reports import page, queue
from orgos.core.reports.items import Item
from orgos.core.reports.page import Rank, Section
from orgos.core.schedule.runs import Run
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import HOUSEKEEPER
from orgos.features.desk import ATTENTION, RULE, attention, costliest
from orgos.features.desk.attention import Report
from orgos.features.desk.events import AttentionReported
from orgos.files import times
from orgos.files.paths import numbered
from orgos.files.stored import JsonObject
from orgos.files.text import count, inline

_IN_FULL = "orgos attention --json"


class HandoffsJson(TypedDict):
    finished: int
    without_founder: int
    share: float | None


class ReportJson(TypedDict):
    since: str | None
    until: str | None
    handoffs: HandoffsJson
    interruptions: dict[str, int]
    hours_waited: float
    hours_waited_by_role: dict[str, float]
    unconsumed_jobs: Sequence[JsonObject]
    rules: Sequence[JsonObject]
    costliest_role: costliest.CostliestRole | None


def as_json(snap: Snapshot, report: Report) -> ReportJson:
    share = round(report.without_founder / report.finished, ndigits=3) if report.finished else None
    return ReportJson(
        since=snap.iso(report.since),
        until=snap.iso(snap.now),
        handoffs=HandoffsJson(finished=report.finished, without_founder=report.without_founder, share=share),
        interruptions=report.interruptions,
        hours_waited=round(sum(report.hours_waited.values()), ndigits=2),
        hours_waited_by_role={role: round(hours, ndigits=2) for role, hours in report.hours_waited.items()},
        unconsumed_jobs=[job._asdict() for job in report.unconsumed],
        rules=[queue.as_json(snap, item) for item in _proposed_rules(snap)],
        costliest_role=report.costliest,
    )


def render(snap: Snapshot, report: Report) -> str:
    title = f"{inline(snap.name)}: your attention, {snap.when(report.since)} to {snap.when(snap.now)}"
    interruptions = count(sum(report.interruptions.values()), "interruption")
    hours = sum(report.hours_waited.values())
    summary = f"**{_headline(report)}.** {interruptions}, and work waited {hours:.1f} hours on you."
    sections = [_rules_section(snap), _roles_section(report), _jobs_section(report), _cost_section(report)]
    return page.render(snap, title, summary, sections)


def send_report(company: Company, run: Run) -> str:
    """Save the week's report beside the briefs, and send it to the founder. Returns its path."""
    with company.write() as tx:
        report = attention.measure(tx)
        body = render(tx, report)
        today = times.show(tx.now, tx.zone, "%Y-%m-%d")
        # `create` refuses a name that is taken, so a second report of the day gets the next one.
        paths = numbered(f"company/briefs/{today}-attention.md")
        path = next(candidate for candidate in paths if tx.create(candidate, body))
        draft = Draft(
            type=ATTENTION,
            to=(FOUNDER,),
            title=f"Attention report: {_headline(report)}",
            body=body,
            priority="low",
            sender=HOUSEKEEPER,
            cause=run.id,
        )
        # A job whose signals are not yet late is not proposed for a pause.
        unread = {job.job: job.signals for job in report.unconsumed if job.late}
        tx.record(AttentionReported(path=path, unread=unread or None, sends=(draft,)))
    return path


def _headline(report: Report) -> str:
    if not report.finished:
        return "No handoff was finished"
    share = f"{report.without_founder / report.finished:.0%}"
    return f"{report.without_founder} of {count(report.finished, 'handoff')} ({share}) finished without you"


def _rules_section(snap: Snapshot) -> Section:
    entries = [
        f"**{item.n}.** {inline(item.title, limit=200)} `orgos answer {item.n} yes`"
        for item in _proposed_rules(snap)
    ]
    return Section(
        title="Rules that would save you time", entries=entries, see_more="orgos review", rank=Rank.TOP
    )


def _roles_section(report: Report) -> Section:
    entries = []
    for role in report.interruptions | report.hours_waited:
        interruptions = count(report.interruptions.get(role, 0), "interruption")
        hours = report.hours_waited.get(role, 0)
        entries.append(f"**{inline(role)}**: {interruptions}, {hours:.1f} hours of waiting")
    return Section(title="Interruptions by role", entries=entries, see_more=_IN_FULL, rank=Rank.URGENT)


def _jobs_section(report: Report) -> Section:
    entries = []
    for job in report.unconsumed:
        entry = f"**{inline(job.job)}**: {count(job.signals, 'signal')}, {job.late} of them late or expired."
        if job.late:
            entry += f" `{command('pause', inline(job.job))}`"
        entries.append(entry)
    return Section(
        title="Jobs whose signals nobody consumed", entries=entries, see_more=_IN_FULL, rank=Rank.IMPORTANT
    )


def _cost_section(report: Report) -> Section:
    entries = [costliest.describe(report.costliest)] if report.costliest else []
    return Section(title="Cost most for least", entries=entries, rank=Rank.RESULTS)


def _proposed_rules(snap: Snapshot) -> list[Item]:
    return [item for item in snap.memo(queue.waiting) if item.kind == RULE]
