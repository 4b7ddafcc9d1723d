"""The morning brief: only what needs the founder, and all that would otherwise be lost."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, TypedDict, TypeVar, cast

from orgos.core.reports import activity, board, check, entries, open_alerts, page, queue
from orgos.core.reports.events import BriefSaved, PageKind
from orgos.core.reports.feature import ReportFeature
from orgos.core.reports.items import Item
from orgos.core.reports.page import Entry, Rank, Remedy, Section, Subject
from orgos.core.schedule import due, jobs, runs
from orgos.core.schedule.runs import Run, RunJson
from orgos.core.signals import inbox
from orgos.core.signals.events import SignalAnswered, SignalForwarded, SignalHandoff
from orgos.core.signals.inbox import SignalJson
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state import alerts, faults, machines
from orgos.core.state.alerts import Alert
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text, times
from orgos.files.errors import Problem
from orgos.files.paths import numbered
from orgos.files.queries import Bookmark
from orgos.files.stored import JsonObject
from orgos.files.text import count, inline

T = TypeVar("T")
FOLDER = "company/briefs"
_TICK_LATE = 10 * times.MINUTE  # a slot that is owed for longer means that no scheduler runs


class Brief(NamedTuple):
    summary: str
    text: str
    since: Bookmark | None = None  # where its news begins, if not at the last brief


class WarningJson(TypedDict):
    id: str
    message: str


class AnswerJson(TypedDict):
    signal: str | None
    role: str
    note: str | None


class HandoffJson(TypedDict):
    signal: str
    sender: str
    to: list[str]
    title: str


class BriefJson(TypedDict):
    """Features add keys of their own."""

    summary: str
    queue: list[JsonObject]
    decisions: list[JsonObject]
    overdue: list[SignalJson]
    expired_unhandled: list[SignalJson]
    runs: list[RunJson]
    warnings: list[WarningJson]
    problems: list[JsonObject]
    answers: list[AnswerJson]
    handoffs: list[HandoffJson]
    text: str


class Findings(NamedTuple):
    """What the headline counts, and the sections list."""

    waiting: list[Item]
    overdue: list[Signal]
    expired: list[Alert]
    problems: list[Problem]
    jobs_in_trouble: list[str]
    warnings: dict[str, str]


class Outline(NamedTuple):
    """A page before it is cut to its length. The queue is not among its sections."""

    summary: str
    sections: list[Section]


def compose(snap: Snapshot) -> Brief:
    summary, sections = outline(snap)
    waiting = snap.memo(queue.waiting)
    needs_you = section("Needs you", waiting, partial(entries.queue_item, snap), "orgos review", Rank.TOP)
    title = f"{inline(snap.name)}: morning brief, {times.show(snap.now, snap.zone, '%A %d %B %Y, %H:%M')}"
    return Brief(summary=summary, text=page.render(snap, title, summary, [needs_you, *sections]))


def outline(snap: Snapshot) -> Outline:
    since = activity.last_brief(snap)
    from_features = snap.features.gather(ReportFeature, lambda feature: feature.brief_sections(snap, since))
    findings = find(snap, since)
    sections = [
        *trouble_sections(snap, since, findings),
        activity.handoffs(snap, since),
        *from_features,
    ]
    return Outline(summary=summarise(snap, findings, from_features), sections=sections)


def find(snap: Snapshot, since: Bookmark) -> Findings:
    """Call it after the features have given their sections, so that it has any of them that failed."""
    return Findings(
        waiting=snap.memo(queue.waiting),
        overdue=_overdue(snap),
        expired=_expired(snap),
        problems=snap.memo(check.problems),
        jobs_in_trouble=[
            *_silent_scheduler(snap),
            *_failures(snap, since),
            *activity.missed_slots(snap, since),
        ],
        warnings=_warnings(snap),  # last, so that it has any feature that failed above
    )


def summarise(snap: Snapshot, findings: Findings, from_features: list[Section]) -> str:
    headlines = [added.headline for added in from_features if added.headline]
    return f"**{_headline(snap, findings, headlines)}.** {count(len(inbox.pending(snap)), 'signal')} open."


def save(tx: Transaction, kind: PageKind, brief: Brief) -> str:
    """Write the page, journal that, and return its path."""
    saved = write_file(tx, kind, brief)
    tx.record(saved)
    return saved.path


def write_file(tx: Transaction, kind: PageKind, brief: Brief) -> BriefSaved:
    """Write `<date>-<kind>.md`, beside any that exists. The caller records the event."""
    names = numbered(f"{FOLDER}/{times.show(tx.now, tx.zone, '%Y-%m-%d')}-{kind}.md")
    # `create` never overwrites, and is false for a name that is taken.
    path = next(name for name in names if tx.create(name, brief.text))
    return BriefSaved(kind=kind, path=path)


def as_json(snap: Snapshot, brief: Brief) -> BriefJson:
    """No list in it is cut to the page's length."""
    since = brief.since or activity.last_brief(snap)
    waiting = snap.memo(queue.waiting)
    expired = (inbox.get(snap, alert.id) for alert in _expired(snap))
    own_keys = BriefJson(
        summary=brief.summary.replace("**", ""),
        queue=[queue.as_json(snap, item) for item in waiting],
        decisions=[queue.as_json(snap, item) for item in waiting if item.irreversible],
        overdue=[inbox.as_json(snap, signal) for signal in _overdue(snap)],
        expired_unhandled=[inbox.as_json(snap, signal) for signal in expired if signal],
        runs=[runs.as_json(snap, run) for run in _failed_and_missed_runs(snap, since)],
        warnings=[WarningJson(id=name, message=message) for name, message in _warnings(snap).items()],
        problems=[problem._asdict() for problem in snap.memo(check.problems)],
        answers=[
            AnswerJson(signal=answer.signal, role=answer.actor, note=answer.note)
            for answer in snap.journal.since(since, SignalAnswered)
        ],
        handoffs=[_handoff_json(event) for event in snap.journal.since(since, activity.HANDOFFS)],
        text=brief.text,
    )
    added = snap.features.gather(ReportFeature, lambda feature: feature.brief_data(snap).items())
    return cast(BriefJson, dict(added) | own_keys)


def _handoff_json(event: SignalHandoff | SignalForwarded) -> HandoffJson:
    sender = event.sender if isinstance(event, SignalHandoff) else None
    return HandoffJson(
        signal=event.signal, sender=sender or event.actor, to=list(event.to or ()), title=event.title or ""
    )


def _headline(snap: Snapshot, findings: Findings, from_features: list[str]) -> str:
    # A signal that the founder has snoozed has no line, so counting it would leave a figure with no remedy.
    in_queue = {item.id for item in findings.waiting}
    colours = [
        signal.colour(snap.now)
        for signal in findings.overdue
        if signal.id in in_queue or inbox.waiting_on(snap, signal) != [FOUNDER]
    ]
    facts = []
    if findings.waiting:
        facts.append(f"{len(findings.waiting)} for you")
    facts += from_features
    facts += [f"{colours.count(colour)} {colour}" for colour in ("red", "yellow") if colour in colours]
    if findings.expired:
        facts.append(f"{len(findings.expired)} expired unhandled")
    if findings.jobs_in_trouble:
        facts.append(f"{count(len(findings.jobs_in_trouble), 'job')} in trouble")
    if findings.problems:
        facts.append(count(len(findings.problems), "file problem"))
    if findings.warnings:
        facts.append(count(len(findings.warnings), "warning"))
    return ", ".join(facts) or "Nothing needs you"


def trouble_sections(snap: Snapshot, since: Bookmark, findings: Findings) -> Iterator[Section]:
    """What is late, lost, failing or broken, and the answers to the founder."""
    yield activity.answers(snap, since)

    # Those that wait on the founder alone are in the queue above.
    with_roles = [signal for signal in findings.overdue if inbox.waiting_on(snap, signal) != [FOUNDER]]
    describe_overdue = partial(entries.overdue_signal, snap)
    yield section("Overdue", with_roles, describe_overdue, "orgos signal list", Rank.URGENT)

    describe_expired = partial(entries.expired_signal, snap)
    yield section(
        "Expired unhandled", findings.expired, describe_expired, "orgos brief --json", Rank.IMPORTANT
    )
    yield Section(
        "Failed and missed runs", findings.jobs_in_trouble, see_more="orgos runs", rank=Rank.FAILURES
    )
    yield section("Problems in files", findings.problems, entries.file_problem, "orgos check", Rank.TO_CHECK)

    notices: list[str] = [entries.warning(name, message) for name, message in findings.warnings.items()]
    notices += [
        *activity.clock_changes(snap, since),
        *_stale_board(snap),
        *activity.left_unhandled(snap, since),
    ]
    yield Section("Worth knowing", notices, see_more="orgos history", rank=Rank.NOTICES)


def section(
    title: str, things: Sequence[T], describe: Callable[[T], str], see_more: str, rank: Rank
) -> Section:
    """A section that counts all the things, and describes only as many as a page could show."""
    described = [describe(thing) for thing in things[: page.LINES]]
    return Section(title=title, entries=described, see_more=see_more, rank=rank, total=len(things))


def _overdue(snap: Snapshot) -> list[Signal]:
    """Red before yellow, then the most urgent first."""
    return sorted(
        inbox.by_urgency(snap.memo(inbox.overdue)), key=lambda signal: signal.colour(snap.now) != "red"
    )


def _warnings(snap: Snapshot) -> dict[str, str]:
    """By name: the alerts that are up, and any feature that has failed just now."""
    return faults.messages(snap) | open_alerts.messages(snap)


def _expired(snap: Snapshot) -> list[Alert]:
    """An alert for each signal that expired unhandled."""
    # A brief that only reads journals no expiry, so those whose time has just passed are added.
    fresh = [
        Alert(kind="expired", id=signal.id, at=signal.expires or snap.now, text=signal.title)
        for signal in snap.memo(Reconciliation).signals.values()
        if not signal.end and signal.state(snap.now) == "expired"
    ]
    return alerts.newest_first(fresh) + [
        alert for alert in open_alerts.gather(snap) if alert.kind == "expired"
    ]


def _failures(snap: Snapshot, since: Bookmark) -> Iterator[str]:
    """Each job that still fails, and then those that failed since the last brief and have recovered."""
    failing = {alert.id: alert for alert in open_alerts.gather(snap) if alert.kind in ("job", "role")}
    for alert in failing.values():
        yield entries.failure(snap, alert)
    last_failure = {run.job or run.role: run for run in activity.failed_runs(snap, since)}
    for name, run in last_failure.items():
        if name not in failing:
            what = f"**{inline(name)}** ({snap.when(run.started)}) {run.outcome}"
            yield entries.dismissable(f"{what}, and has run well since.", name, Subject("run", run.id))


def _failed_and_missed_runs(snap: Snapshot, since: Bookmark) -> list[Run]:
    still_failing = (snap.ledger.get(runs.RUNS, alert.run) for alert in open_alerts.gather(snap) if alert.run)
    failed = {run.id: run for run in (*still_failing, *activity.failed_runs(snap, since)) if run}
    rows = list(failed.values())
    for claim in activity.late_claims(snap, since):
        rows += islice(runs.missed_runs(claim), due.MAX_MISSED)
    return sorted(rows, key=lambda run: run.listed_at)


def _silent_scheduler(snap: Snapshot) -> Iterator[str]:
    """A line for each machine that has owed slots which no tick is known to have come for."""
    # A job with a slot in progress cannot claim the next, however well the scheduler runs.
    busy = {slot.job for slot in snap.ledger.live(runs.SLOTS).values()}
    late_by_machine: dict[str, list[tuple[float, str]]] = {}
    for name, job in snap.memo(jobs.usable).items():
        owed_from = None if name in busy else due.owed_from(snap, name, job)
        if owed_from and owed_from < snap.now - _TICK_LATE:
            owner = jobs.owner(snap, name, job) or machines.primary(snap)
            machine = owner if machines.cluster(snap).is_alive(owner) else ""  # "" is this one
            late_by_machine.setdefault(machine, []).append((owed_from, name))
    for machine, late in sorted(late_by_machine.items()):
        oldest, name = min(late)
        others = f" and {len(late) - 1} more" if len(late) > 1 else ""
        owed = f"{inline(name)}{others} due since {snap.when(oldest)}."
        day = Subject("runs", times.show(oldest, snap.zone, "%Y-%m-%d"))
        if machine:
            advice = "This clone may only be behind:"
            yield Entry(
                f"**No news of the scheduler on {inline(machine)}**: {owed} {advice}",
                "`orgos sync`",
                subject=day,
            )
        else:
            words = f"**The scheduler is not running**: {owed}"
            yield Entry(words, "`orgos tick`", subject=day, remedies=[Remedy("tick")])


def stale_board_age(snap: Snapshot) -> float | None:
    """Seconds since the board's focus was set, if that is too long ago and has not been dismissed."""
    problems = snap.memo(check.problems)
    if any(problem.path == board.PATH and problem.severity == "error" for problem in problems):
        return None  # it may not be readable, and is listed among the problems
    age = board.focus_age(snap, snap.docs.text(board.PATH, text.MIB))
    if not age or age <= board.STALE:
        return None
    return None if alerts.is_line_dismissed(snap, board.STALE_LINE, since=snap.now - age) else age


def _stale_board(snap: Snapshot) -> Iterator[str]:
    if age := stale_board_age(snap):
        yield Entry(
            f"The board's stage and priorities are stale: set {times.span(age)} ago.",
            f"`orgos state set --stage TEXT` or {entries.dismiss_command(board.STALE_LINE)}",
            subject=Subject("file", board.PATH),
            remedies=[Remedy("dismiss", board.STALE_LINE)],
        )
