"""What has happened since the last saved brief, or since midnight, as sections of a page."""

import math
from collections.abc import Iterator

from orgos.core.reports import page
from orgos.core.reports.entries import dismissable
from orgos.core.reports.events import BriefSaved
from orgos.core.reports.feature import ReportFeature
from orgos.core.reports.page import Entry, Rank, Remedy, Section, Subject
from orgos.core.schedule import due, retries, runs
from orgos.core.schedule.events import MissedSlots, RunEnded, SlotClaimed
from orgos.core.schedule.failures import FAILURES
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.events import (
    SignalAnswered,
    SignalClosed,
    SignalForwarded,
    SignalHandoff,
    SignalSnoozed,
    SignalWithdrawn,
)
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.signals.routing import ESCALATION
from orgos.core.state import alerts
from orgos.core.state.events import AlertsDismissed, ClockJumped
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.corrections import ClockCorrected
from orgos.files.ledger import SKEW
from orgos.files.queries import PRESENT, Bookmark, OneOf, Where
from orgos.files.text import inline

_FIRST_BRIEF_EVENTS = 5000  # how far back a brief looks while none has ever been saved
_MOMENT = 0.001  # a bookmark leaves out its own instant
HANDOFFS: tuple[type[SignalHandoff | SignalForwarded], ...] = (SignalHandoff, SignalForwarded)
_RELEASE = "pipeline-done"
NEWS = "news"  # the name by which all that happened since the last brief is dismissed
_ALL_SIGNALS = "orgos signal list --all"


def last_brief(snap: Snapshot) -> Bookmark:
    """Where in the journal the next morning brief begins."""
    marks = []
    if saved := snap.latest(BriefSaved, {BriefSaved.kind: "morning"}):
        marks.append(Bookmark(n=saved.n, at=saved.at))
    if dismissal := alerts.line_dismissal(snap, NEWS):
        marks.append(dismissal)
    if marks:
        return max(marks)
    newest = snap.journal.last_indexed()
    start = newest.n - _FIRST_BRIEF_EVENTS if newest else 0
    # An event is past a bookmark by its number or by its time. With no time, the number alone decides.
    return Bookmark(n=start, at=math.inf)


def bookmark(at: float) -> Bookmark:
    """The place in the journal from which all that happened at this time or later follows."""
    # An event is past a bookmark by its number or by its time. With no number, the time alone decides.
    return Bookmark(n=math.inf, at=at - _MOMENT)


def answers(snap: Snapshot, since: Bookmark) -> Section:
    """Notes with which roles closed the founder's own signals. Replies are signals, and wait in the queue."""
    entries = []
    for answer in reversed(snap.journal.since(since, SignalAnswered, newest=page.LINES)):
        signal = inbox.get(snap, answer.signal or "")
        title = inline(signal.title) if signal else ""
        note = inline(answer.note or "", limit=200)
        entries.append(_about_signal(answer.signal or "", f"{inline(answer.actor)} on **{title}**: {note}"))
    total = snap.journal.count(SignalAnswered, Where(past=since))
    return Section("Answers to you", entries, see_more=_ALL_SIGNALS, rank=Rank.ANSWERS, total=total)


def handoffs(snap: Snapshot, since: Bookmark) -> Section:
    """A line for each release, and one that counts all other handoffs."""
    entries = releases(snap, since)
    if others := _count_handoffs(snap, since) - len(entries):
        noun = "other handoff" if entries else "handoff"
        entries.append(Entry(f"{text.count(others, noun)}:", f"`{_ALL_SIGNALS}`", subject=Subject("signals")))
    return Section("Handoffs", entries, see_more=_ALL_SIGNALS, rank=Rank.ACTIVITY)


def every_handoff(snap: Snapshot, since: Bookmark) -> Section:
    events = snap.journal.since(since, HANDOFFS, newest=page.LINES)
    entries = [_describe_handoff(event) for event in reversed(events)]
    return Section(
        "Handoffs", entries, see_more=_ALL_SIGNALS, rank=Rank.URGENT, total=_count_handoffs(snap, since)
    )


def _count_handoffs(snap: Snapshot, since: Bookmark) -> int:
    return snap.journal.count(HANDOFFS, Where(past=since))


def releases(snap: Snapshot, since: Bookmark) -> list[str]:
    """A line for each `pipeline-done` that was handed off, the newest first."""
    events = snap.journal.select(SignalHandoff, Where({SignalHandoff.type: _RELEASE}, past=since))
    return [_describe_handoff(event) for event in reversed(events)]


def closed(snap: Snapshot, since: Bookmark) -> tuple[Section, Section]:
    """The work that was finished; and apart from it, what was cancelled or only told of a failure."""
    declared = snap.features.gather(ReportFeature, lambda feature: feature.failure_signal_types(snap))
    failure_types = {ESCALATION, *declared}
    closings = snap.journal.since(since, SignalClosed)
    setbacks: list[SignalClosed] = []
    finished: list[SignalClosed] = []
    for closing in reversed(closings):
        signal = inbox.get(snap, closing.signal)
        if closing.how == "cancelled" or (signal and signal.type in failure_types):
            setbacks.append(closing)
        else:
            finished.append(closing)
    return (
        _closings_section(snap, "Finished", finished, Rank.TOP),
        _closings_section(snap, "Setbacks and cancellations", setbacks, Rank.FAILURES),
    )


def _closings_section(snap: Snapshot, title: str, closings: list[SignalClosed], rank: Rank) -> Section:
    entries = [_describe_closing(snap, closing) for closing in closings[: page.LINES]]
    return Section(title, entries, see_more=_ALL_SIGNALS, rank=rank, total=len(closings))


def left_unhandled(snap: Snapshot, since: Bookmark) -> list[str]:
    """A line for each signal that left an inbox without being handled."""
    return [*_withdrawn(snap, since), *_cut_short(snap, since), *_snoozed_by_roles(snap, since)]


def failed_runs(snap: Snapshot, since: Bookmark) -> Iterator[Run]:
    """The runs that failed since the bookmark, except those that the founder then dismissed."""
    dismissals = snap.journal.since(since, AlertsDismissed)
    dismissed_at = {key: dismissal.at for dismissal in dismissals for key in dismissal.troubles}
    failures = Where({RunEnded.outcome: OneOf(FAILURES)}, past=since)
    for ending in snap.journal.select(RunEnded, failures):
        run = snap.ledger.get(runs.RUNS, ending.run)
        if not run or run.outcome not in FAILURES:
            continue  # it was given up for dead, and then reported
        if not retries.is_last_word(snap, run):
            continue
        key = alerts.stored_key("job", run.job) if run.job else alerts.stored_key("role", run.role)
        if dismissed_at.get(key, 0) < (run.ended or 0):
            yield run


def late_claims(snap: Snapshot, since: Bookmark) -> list[SlotClaimed]:
    """The claims that passed over older slots, except those of a job that the founder then dismissed."""
    dismissals = snap.journal.since(since, AlertsDismissed)
    dismissed_by = {key: dismissal.n for dismissal in dismissals for key in dismissal.troubles}
    late = Where({SlotClaimed.missed: PRESENT}, past=since, until=snap.now + SKEW)
    claims = [claim for claim in snap.journal.select(SlotClaimed, late) if not _had_wrong_clock(snap, claim)]
    return [claim for claim in claims if dismissed_by.get(alerts.stored_key("job", claim.job), 0) < claim.n]


def _had_wrong_clock(snap: Snapshot, claim: SlotClaimed) -> bool:
    """Whether the clock was set back after it, so that its job goes through the same slots again."""
    if claim.is_premature or not claim.missed:
        return claim.is_premature
    again = Where(
        {SlotClaimed.job: claim.job}, after_n=claim.n, since=claim.missed.first, until=claim.slot - 1
    )
    return snap.journal.count(SlotClaimed, again) > 0


def clock_changes(snap: Snapshot, since: Bookmark) -> Iterator[str]:
    for jump in snap.journal.since(since, ClockJumped, newest=1):
        yield (
            f"Nothing happened here for {times.span(jump.at - jump.since)}, after {snap.when(jump.since)}. "
            "If the clock is wrong, put it right: orgos then takes back what expired or was missed."
        )
    for correction in snap.journal.since(since, ClockCorrected, newest=1):
        yield (
            f"The clock said {snap.when(correction.wrong)}, and has been put right. "
            "What expired or was missed by it is taken back. Runs that it started have happened."
        )


def missed_slots(snap: Snapshot, since: Bookmark) -> Iterator[str]:
    """A line for each job that has missed any."""
    by_job: dict[str, list[MissedSlots]] = {}
    for claim in late_claims(snap, since):
        if claim.missed:
            by_job.setdefault(claim.job, []).append(claim.missed)
    for job, gaps in by_job.items():
        count = sum(gap.count for gap in gaps)
        over = "over " if count >= due.MAX_MISSED else ""
        slots = text.count(count, "slot")
        words = f"**{inline(job)}** missed {over}{slots}, from {snap.when(gaps[0].first)}."
        day = times.show(gaps[0].first, snap.zone, "%Y-%m-%d")
        yield dismissable(words, job, Subject("runs", day))


def _about_signal(signal_id: str, words: str) -> Entry:
    return Entry(words, subject=Subject("signal", signal_id))


def _describe_handoff(event: SignalHandoff | SignalForwarded) -> str:
    sender = event.actor
    kind: str | None = "forwarded"
    if isinstance(event, SignalHandoff):
        sender = event.actor if event.sender is None else event.sender
        kind = event.type
    recipients = inline(", ".join(event.to or ()), limit=60)
    title = inline(event.title or "")
    line = f"{inline(sender)} → {recipients}: {title}"
    return _about_signal(event.signal, f"{line} ({inline(kind)})" if kind else line)


def _describe_closing(snap: Snapshot, closing: SignalClosed) -> str:
    signal = inbox.get(snap, closing.signal)
    done = [note for note in signal.notes if note.what == "done"] if signal else []
    who = ", ".join(dict.fromkeys(note.actor for note in done)) or f"{closing.how} by hand"
    line = f"**{inline(closing.title)}** ({inline(who)})"
    remarks = [note.text for note in done if note.text]
    return f"{line}: {inline(remarks[-1])}" if remarks else line


def _withdrawn(snap: Snapshot, since: Bookmark) -> Iterator[str]:
    journalled = snap.journal.since(since, SignalWithdrawn, newest=5000)
    # A brief that only reads has journalled nothing.
    fresh = [event for event in snap.memo(Reconciliation).events if isinstance(event, SignalWithdrawn)]
    if not journalled and not fresh:
        return
    wanted = set(
        snap.features.gather(ReportFeature, lambda feature: feature.withdrawn_on_purpose(snap, since))
    )
    for event in journalled + sorted(fresh, key=lambda event: event.signal):
        signal = inbox.get(snap, event.signal)
        # One that has another end has had its file come back.
        if signal and signal.end == "withdrawn" and signal.id not in wanted:
            words = f"Withdrawn, since its file is gone: {inline(event.title)} ({inline(event.signal)})"
            yield _about_signal(event.signal, words)


def _cut_short(snap: Snapshot, since: Bookmark) -> Iterator[str]:
    """A line for each signal that was closed by an edit of its file, while several recipients had a share."""
    by_hand = Where({SignalClosed.cut_short: PRESENT}, past=since)
    closings = snap.journal.select(SignalClosed, by_hand, newest=page.LINES)
    cut_short = [(closing.signal, closing.title, list(closing.cut_short or ())) for closing in closings]
    # Their files say so, and no command has journalled that yet. They are sorted, as the cache has no order.
    present = snap.memo(Reconciliation).signals.values()
    for signal in sorted(signal for signal in present if signal.status and not signal.end):
        as_if_open = signal._replace(status="")
        cut_short.append((signal.id, signal.title, inbox.waiting_on(snap, as_if_open)))
    for signal_id, title, waiting in cut_short:
        if len(waiting) > 1:  # a sole recipient who marks the file done has handled it
            words = f"Closed by hand while {inline(', '.join(waiting))} were waiting: {inline(title)}"
            yield Entry(words, subject=Subject("signal", signal_id), remedies=[Remedy("reopen", signal_id)])


def _snoozed_by_roles(snap: Snapshot, since: Bookmark) -> Iterator[str]:
    for snooze in snap.journal.since(since, SignalSnoozed, newest=page.LINES):
        if snooze.actor != FOUNDER:
            words = f"{inline(snooze.actor)} snoozed until {snap.when(snooze.until)}: {inline(snooze.title)}"
            yield _about_signal(snooze.signal, words)
