"""What has happened since the last saved brief, or since midnight, as sections of a page."""

import math
from contextlib import suppress

from orgos.core.reports import page
from orgos.core.reports.page import Rank, Section
from orgos.core.schedule import due, runs
from orgos.core.schedule.failures import FAILURES
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.journal import Line
from orgos.files.queries import Bookmark
from orgos.files.text import inline

FIRST_NEWS = 5000  # events that count as news while no brief has ever been saved


def untyped_events(
    snap: Snapshot, since: Bookmark, name: str, test: str = "1", limit: int = page.LINES
) -> list[Line]:
    return snap.journal.untyped_select(
        f"{_WHERE} AND {test} ORDER BY +n DESC LIMIT ?", name, since.n, name, since.at, limit
    )


def _total(snap: Snapshot, since: Bookmark, name: str) -> int:
    return snap.journal.untyped_count(_WHERE, name, since.n, name, since.at)


_WHERE = "((event = ? AND n > ?) OR (event = ? AND at > ?))"


def last_brief(snap: Snapshot) -> Bookmark:
    saved = snap.untyped_latest("brief.saved", kind="morning")
    if saved:
        return Bookmark(saved.n, saved.at)
    newest = snap.journal.untyped_select("1 ORDER BY seq DESC LIMIT 1")
    return Bookmark(newest[0].n - FIRST_NEWS if newest else 0, math.inf)


def answers(snap: Snapshot, since: Bookmark) -> Section:
    """Notes with which roles closed the founder's own signals. Replies are signals, and wait in the queue."""
    entries = []
    for event in reversed(untyped_events(snap, since, "signal.answered")):
        signal = inbox.get(snap, str(event.data.get("signal")))
        entries.append(
            f"{inline(event.actor)} on **{inline(signal.title if signal else '')}**: {_field(event, 'note', 200)}"
        )
    return Section(
        "Answers to you",
        entries,
        "orgos signal list --all",
        Rank.ANSWERS,
        _total(snap, since, "signal.answered"),
    )


def handoffs(snap: Snapshot, since: Bookmark) -> Section:
    names = ("signal.handoff", "signal.forwarded")
    entries = []
    for event in sorted(
        (event for name in names for event in untyped_events(snap, since, name)), reverse=True
    ):
        sender = event.data.get("sender", event.actor)
        to = ", ".join(map(str, event.data.get("to", ())))
        kind = event.data.get("type", "forwarded" if event.name == "signal.forwarded" else "")
        entries.append(
            f"{inline(str(sender))} → {inline(to, 60)}: {_field(event, 'title')}{kind and f' ({inline(str(kind))})'}"
        )
    return Section(
        "Handoffs",
        entries,
        "orgos signal list --all",
        Rank.ACTIVITY,
        sum(_total(snap, since, name) for name in names),
    )


def finished(snap: Snapshot, since: Bookmark) -> Section:
    entries = []
    for event in reversed(untyped_events(snap, since, "signal.closed")):
        signal = inbox.get(snap, str(event.data.get("signal")))
        done = [note for note in signal.notes if note.what == "done"] if signal else []
        by = ", ".join(dict.fromkeys(note.actor for note in done)) or f"{event.data.get('how')} by hand"
        note = next((f": {inline(note.text)}" for note in reversed(done) if note.text), "")
        entries.append(f"**{_field(event, 'title')}** ({inline(by)}){note}")
    return Section(
        "Finished", entries, "orgos signal list --all", Rank.TOP, _total(snap, since, "signal.closed")
    )


def changes(snap: Snapshot, since: Bookmark) -> list[str]:
    """Ways in which a signal left an inbox without being handled."""
    unwritten = [
        Line(0, "", snap.now, event.stored_name, event.entry()) for event in snap.memo(Reconciliation).events
    ]
    gone = untyped_events(snap, since, "signal.withdrawn", limit=5000) + [
        e for e in unwritten if e.name == "signal.withdrawn"
    ]
    entries = [
        f"Withdrawn, since its file is gone: {_field(event, 'title')} ({_field(event, 'signal')})"
        for event in gone
        if (signal := inbox.get(snap, str(event.data.get("signal")))) and signal.end == "withdrawn"
    ]
    closed = untyped_events(snap, since, "signal.closed", "instr(line, '\"cut_short\"')")
    cut = [(_field(event, "title"), event.data.get("cut_short", ())) for event in closed]
    typed = (
        signal for signal in snap.memo(Reconciliation).signals.values() if signal.status and not signal.end
    )
    cut += [(inline(signal.title), inbox.waiting_on(snap, signal._replace(status=""))) for signal in typed]
    entries += [
        f"Closed by hand while {inline(', '.join(who))} were waiting: {title}"
        for title, who in cut
        if len(who) > 1
    ]
    for event in untyped_events(snap, since, "signal.snoozed"):
        with suppress(KeyError, ValueError):
            until = snap.when(times.from_iso(event.data["until"]))
            if event.actor != FOUNDER:
                entries.append(f"{inline(event.actor)} snoozed until {until}: {_field(event, 'title')}")
    return entries


def failed_runs(snap: Snapshot, since: Bookmark) -> list[Run]:
    test = f"json_extract(line, '$.outcome') IN {FAILURES}"
    found = (
        snap.ledger.get(runs.RUNS, str(event.data.get("run")))
        for event in untyped_events(snap, since, "run.ended", test, 200)
    )
    return [run for run in found if run and run.outcome in FAILURES]


def gaps(snap: Snapshot, since: Bookmark) -> list[Line]:
    return [
        e
        for e in untyped_events(snap, since, "slot.claimed", "instr(line, '\"missed\"')", 1000)
        if "missed" in e.data
    ]


def missed(snap: Snapshot, since: Bookmark) -> list[str]:
    by_job: dict[str, list[dict[str, str]]] = {}
    for event in gaps(snap, since):
        by_job.setdefault(_field(event, "job"), []).append(event.data["missed"])
    entries = []
    for job, found in by_job.items():
        count, first = sum(int(gap["count"]) for gap in found), snap.when(times.from_iso(found[0]["from"]))
        entries.append(
            f"**{job}** missed {'over ' if count >= due.MAX_MISSED else ''}{text.count(count, 'slot')}, from {first}"
        )
    return entries


def _field(event: Line, name: str, limit: int = 100) -> str:
    return inline(str(event.data.get(name, "")), limit)
