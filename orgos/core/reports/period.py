"""The account of a period: what still waits, what shipped, what failed, and the spend."""

from collections import defaultdict
from functools import partial

from orgos.core.reports import activity, brief, entries, page, queue, spending
from orgos.core.reports.brief import Brief, Outline
from orgos.core.reports.feature import ReportFeature
from orgos.core.reports.items import Item
from orgos.core.reports.page import Entry, Rank, Section, Subject
from orgos.core.schedule import runs
from orgos.core.schedule.failures import FAILURES
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.files import records
from orgos.files.errors import OrgosError
from orgos.files.queries import Bookmark
from orgos.files.text import inline

_COSTLIEST = 3  # roles that the spend names


def beginning(snap: Snapshot, since: str) -> float:
    """The time that a duration before now, or a written time, means."""
    begins = records.convert(records.Deadline, since, "--since").back(snap.zone, snap.now)
    if begins > snap.now:
        raise OrgosError(
            f"--since: '{since}' is in the future. Write a duration such as 2w, or an earlier time."
        )
    return max(begins, 0)


def compose(snap: Snapshot, begins: float) -> Brief:
    """The page for the time from `begins` until now."""
    summary, sections = outline(snap, begins)
    waiting = snap.memo(queue.waiting)
    needs_you = brief.section("Needs you", waiting, partial(_short_item, snap), "orgos review", Rank.TOP)
    title = f"{inline(snap.name)}: from {snap.when(begins)} to {snap.when(snap.now)}"
    words = page.render(snap, title, summary, [needs_you, *sections])
    return Brief(summary=summary, text=words, since=activity.bookmark(begins))


def outline(snap: Snapshot, begins: float) -> Outline:
    since = activity.bookmark(begins)
    from_features = snap.features.gather(ReportFeature, lambda feature: feature.period_sections(snap, since))
    shipped = _shipped(snap, since)
    findings = brief.find(snap, since)
    sections = [
        shipped,
        *brief.trouble_sections(snap, since, findings),
        _spend(snap, begins),
        *from_features,
    ]
    return Outline(summary=brief.summarise(snap, findings, from_features), sections=sections)


def _short_item(snap: Snapshot, item: Item) -> str:
    """Its first line alone: after a long time there are many, and `orgos review` has the rest of each."""
    return entries.queue_item(snap, item).partition("\n")[0]


def _shipped(snap: Snapshot, since: Bookmark) -> Section:
    lines = activity.releases(snap, since)
    lines += snap.features.gather(ReportFeature, lambda feature: feature.shipped(snap, since))
    return Section("Shipped", lines, see_more="orgos history", rank=Rank.RESULTS)


def _spend(snap: Snapshot, begins: float) -> Section:
    """One line, so that it is never cut."""
    launched = [run for run in snap.ledger.history(runs.RUNS, begins).values() if spending.is_agent_run(run)]
    if not launched:
        return Section("Spend", ["No agent ran."], rank=Rank.UPCOMING)
    line = f"{spending.describe(launched)}."
    if failed := sum(run.outcome in FAILURES for run in launched):
        line += f" {failed} failed."
    if costliest := _costliest_roles(snap, launched):
        line += f" Most by {costliest}."
    return Section("Spend", [Entry(line, "`orgos costs`", subject=Subject("runs"))], rank=Rank.UPCOMING)


def _costliest_roles(snap: Snapshot, launched: list[Run]) -> str:
    dollars: dict[str, float] = defaultdict(float)
    for run in launched:
        if run.cost_usd:
            dollars[snap.team.find(run.role) or run.role] += run.cost_usd
    roles = sorted(dollars, key=lambda role: -dollars[role])[:_COSTLIEST]
    return ", ".join(f"{inline(role)} (${dollars[role]:,.2f})" for role in roles)
