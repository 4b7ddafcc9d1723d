"""The morning brief: only what needs the founder, and all that would otherwise be lost."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from orgos.core.reports import activity, board, check, open_alerts, page, queue
from orgos.core.reports.feature import ReportFeature
from orgos.core.reports.items import Item
from orgos.core.reports.page import Rank, Section
from orgos.core.schedule import due, jobs, runs
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import DOTS, Signal
from orgos.core.signals.reconcile import Reconciliation, numbered
from orgos.core.state import faults
from orgos.core.state.alerts import Alert
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.files import text, times
from orgos.files.errors import Problem
from orgos.files.queries import Bookmark
from orgos.files.text import count, inline

if TYPE_CHECKING:
    from orgos.core.company import Company

FOLDER = "company/briefs"
_TICK_LATE = 10 * times.MINUTE


class Brief(NamedTuple):
    summary: str
    text: str


def compose(snap: Snapshot) -> Brief:
    since, waiting, late = activity.last_brief(snap), snap.memo(queue.waiting), overdue(snap)
    expired, problems = _expired(snap), snap.memo(check.problems)
    from_features = snap.features.gather(ReportFeature, lambda feature: feature.brief_sections(snap, since))
    with_roles = [signal for signal in late if inbox.waiting_on(snap, signal) != [FOUNDER]]
    failing = [*_silent_scheduler(snap), *_failing(snap, since), *activity.missed(snap, since)]
    flags = [f"{inline(said, 300)} {_code('dismiss', key)}" for key, said in _warnings(snap).items()]
    sections = [
        Section(
            "Needs you",
            [_item(snap, item) for item in waiting[: page.LINES]],
            "orgos review",
            Rank.TOP,
            len(waiting),
        ),
        activity.answers(snap, since),
        Section(
            "Overdue",
            [_late(snap, s) for s in with_roles[: page.LINES]],
            "orgos signal list",
            Rank.URGENT,
            len(with_roles),
        ),
        Section(
            "Expired unhandled",
            [_lapsed(snap, t) for t in expired[: page.LINES]],
            "orgos brief --json",
            Rank.IMPORTANT,
            len(expired),
        ),
        Section("Failed and missed runs", failing, "orgos runs", Rank.FAILURES),
        Section(
            "Problems in files",
            [_problem(p) for p in problems[: page.LINES]],
            "orgos check",
            Rank.TO_CHECK,
            len(problems),
        ),
        Section(
            "Worth knowing",
            [*flags, *_stale_board(snap), *activity.changes(snap, since)],
            "orgos history",
            Rank.NOTICES,
        ),
        activity.handoffs(snap, since),
        *from_features,
    ]
    colours = [signal.colour(snap.now) for signal in late]
    facts = {
        f"{len(waiting)} for you": waiting,
        f"{colours.count('red')} red": "red" in colours,
        f"{colours.count('yellow')} yellow": "yellow" in colours,
        f"{len(expired)} expired unhandled": expired,
        f"{count(len(failing), 'job')} in trouble": failing,
        count(len(problems), "file problem"): problems,
        count(len(flags), "warning"): flags,
    }
    headline = ", ".join(fact for fact, present in facts.items() if present) or "Nothing needs you"
    summary = f"**{headline}.** {count(len(inbox.pending(snap)), 'signal')} open."
    title = f"{inline(snap.name)}: morning brief, {times.show(snap.now, snap.zone, '%A %d %B %Y, %H:%M')}"
    return Brief(summary, page.render(snap, title, summary, sections))


def save(tx: Transaction, kind: str, brief: Brief) -> str:
    """Write `<date>-<kind>.md`, beside any that exists, and return its path."""
    names = numbered(f"{FOLDER}/{times.show(tx.now, tx.zone, '%Y-%m-%d')}-{kind}.md")
    path = next(name for name in names if tx.create(name, brief.text))
    tx.untyped_record("brief.saved", kind=kind, path=path)
    return path


def job(company: "Company", run: Run) -> str:
    with company.write() as tx:
        return save(tx, "morning", compose(tx))


def overdue(snap: Snapshot) -> list[Signal]:
    """Red before yellow, then the most urgent first."""
    late = (s for s in inbox.pending(snap) if s.due < snap.now and s.state(snap.now) == "open")
    return sorted(inbox.by_urgency(late), key=lambda signal: signal.colour(snap.now) != "red")


def as_json(snap: Snapshot, brief: Brief) -> dict[str, Any]:
    since, waiting = activity.last_brief(snap), snap.memo(queue.waiting)
    still = (snap.ledger.get(runs.RUNS, trouble.run) for trouble in open_alerts.gather(snap) if trouble.run)
    failed = {run.id: run for run in (*still, *_undismissed(snap, since)) if run}
    missed = [
        run for event in activity.gaps(snap, since) for run in islice(runs.missed(event), due.MAX_MISSED)
    ]
    return {
        "summary": brief.summary.replace("**", ""),
        "queue": [queue.as_json(snap, item) for item in waiting],
        "decisions": [queue.as_json(snap, item) for item in waiting if item.irreversible],
        "overdue": [inbox.as_json(snap, signal) for signal in overdue(snap)],
        "expired_unhandled": [inbox.as_json(snap, s) for t in _expired(snap) if (s := inbox.get(snap, t.id))],
        "runs": [
            runs.as_json(snap, run)
            for run in sorted([*failed.values(), *missed], key=lambda r: r.slot or r.started)
        ],
        "warnings": [{"id": key, "message": said} for key, said in _warnings(snap).items()],
        "problems": [problem._asdict() for problem in snap.memo(check.problems)],
        "text": brief.text,
    }


def _warnings(snap: Snapshot) -> dict[str, str]:
    """The alerts that are up, and any feature that has failed just now."""
    return faults.messages(snap) | open_alerts.messages(snap)


def _expired(snap: Snapshot) -> list[Alert]:
    """Journalled or not."""
    lapsed = (
        s for s in snap.memo(Reconciliation).signals.values() if not s.end and s.state(snap.now) == "expired"
    )
    fresh = [Alert("expired", signal.id, signal.expires or snap.now, signal.title) for signal in lapsed]
    return fresh + [trouble for trouble in open_alerts.gather(snap) if trouble.kind == "expired"]


def _item(snap: Snapshot, item: Item) -> str:
    number = f"**{item.n}.** " if item.n else ""
    detail = list(item.detail[:5])
    if item.kind == "reply" and (signal := inbox.get(snap, item.id)):
        detail.append(inbox.body(snap, signal))
    action = f"orgos answer {item.n} {item.verbs[0]}" if item.n and item.verbs else item.command
    head = f"{number}**{inline(item.title)}** ({inline(item.facts or item.kind, 120)}) {_span(action)}"
    return "\n".join([head, *(f"  - {inline(line, 240)}" for line in detail)])


def _late(snap: Snapshot, signal: Signal) -> str:
    who, late = inbox.waiting_on(snap, signal), times.span(snap.now - signal.due)
    role = next(member for name in who if name != FOUNDER for member in snap.team.members(name))
    action = _code("run", role) if snap.settings.runners else _code("signal show", signal.id)
    head = f"{DOTS[signal.colour(snap.now)]} **{inline(signal.title)}**"
    key = f" ({inline(signal.id)})" if snap.settings.runners else ""
    return f"{head}{key}: {inline(', '.join(who), 60)}, {late} late. {action}"


def _lapsed(snap: Snapshot, trouble: Alert) -> str:
    signal = inbox.get(snap, trouble.id)
    who = inline(", ".join(inbox.waiting_on(snap, signal)), 60) if signal else "nobody"
    actions = f"{_code('signal reopen', trouble.id)} or {_code('dismiss', trouble.id)}"
    return f"**{inline(trouble.text)}**: never handled by {who}. {actions}"


def _failing(snap: Snapshot, since: Bookmark) -> Iterator[str]:
    """Each job that still fails, and then those that failed since the last brief and have recovered."""
    still = {trouble.id: trouble for trouble in open_alerts.gather(snap) if trouble.kind in ("job", "role")}
    for name, trouble in still.items():
        again = f", {trouble.times} times running" if trouble.times > 1 else ""
        actions = f"{_code('runs show', trouble.run)} or {_code('dismiss', name)}"
        yield f"**{inline(name)}** ({snap.when(trouble.at)}{again}) {inline(trouble.text, 200)} {actions}"
    for name, run in {run.job or run.role: run for run in _undismissed(snap, since)}.items():
        if name not in still:
            yield f"**{inline(name)}** ({snap.when(run.started)}) {run.outcome}, and has run well since."


def _undismissed(snap: Snapshot, since: Bookmark) -> Iterator[Run]:
    dismissals = activity.untyped_events(snap, since, "trouble.dismissed", limit=1000)
    dismissed = {key: event.at for event in dismissals for key in map(str, event.data.get("troubles", ()))}
    for run in activity.failed_runs(snap, since):
        if dismissed.get(f"job:{run.job}" if run.job else f"role:{run.role}", 0) < (run.ended or 0):
            yield run


def _silent_scheduler(snap: Snapshot) -> Iterator[str]:
    """Owed slots that no tick has come for. A tick that is just catching up has claimed them."""
    busy = {slot.job for slot in snap.ledger.live(runs.SLOTS).values()}
    owed = {
        name: due.owed_from(snap, name, job)
        for name, job in snap.memo(jobs.usable).items()
        if name not in busy
    }
    if late := sorted((at, name) for name, at in owed.items() if at and at < snap.now - _TICK_LATE):
        jobs_owed = f"{inline(late[0][1])}{f' and {len(late) - 1} more' if len(late) > 1 else ''}"
        yield f"**The scheduler is not running**: {jobs_owed} due since {snap.when(late[0][0])}. `orgos tick`"


def _stale_board(snap: Snapshot) -> Iterator[str]:
    readable = not any(
        problem.path == board.PATH and problem.severity == "error" for problem in snap.memo(check.problems)
    )
    age = board.focus_age(snap, snap.docs.text(board.PATH, text.MIB)) if readable else None
    if age and age > board.STALE:
        yield f"The board's stage and priorities are stale: set {times.span(age)} ago. `orgos state set --help`"


def _problem(problem: Problem) -> str:
    return f"{'⚠️ ' if problem.severity == 'error' else ''}{inline(str(problem), 300)}"


def _code(words: str, target: str) -> str:
    return _span(command(words, target))


def _span(line: str) -> str:
    """A code span that a file's name cannot break out of."""
    return f"`{text.one_line(line, 400).replace('`', '?')}`"
