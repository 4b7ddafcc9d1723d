"""What has happened since the last saved brief, or since midnight, as sections of a page."""

import math
from contextlib import suppress
from typing import NamedTuple

from orgos.core.reports import page
from orgos.core.reports.page import Section
from orgos.core.schedule import due, runs
from orgos.core.schedule.runs import Run
from orgos.core.signals import inbox
from orgos.core.signals.reconcile import Survey
from orgos.core.state.alerts import FAILURES
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.journal import Line
from orgos.files.text import inline

FIRST_NEWS = 5000  # events that count as news while no brief has ever been saved


class Since(NamedTuple):
    """An event is news if it is later by the journal's order, or by the clock, as a pulled one may be."""

    n: float
    at: float

    def events(self, snap: Snapshot, name: str, test: str = "1", limit: int = page.LINES) -> list[Line]:
        """The newest of them, oldest first. `test` is more SQL."""
        return snap.journal.untyped_select(
            f"{self._where} AND {test} ORDER BY +n DESC LIMIT ?", name, self.n, name, self.at, limit
        )

    def total(self, snap: Snapshot, name: str) -> int:
        return snap.journal.untyped_count(self._where, name, self.n, name, self.at)

    @property
    def _where(self) -> str:
        return "((event = ? AND n > ?) OR (event = ? AND at > ?))"


def last_brief(snap: Snapshot) -> Since:
    saved = snap.untyped_latest("brief.saved", kind="morning")
    if saved:
        return Since(saved.n, saved.at)
    newest = snap.journal.untyped_select("1 ORDER BY seq DESC LIMIT 1")
    return Since(newest[0].n - FIRST_NEWS if newest else 0, math.inf)


def answers(snap: Snapshot, since: Since) -> Section:
    """Notes with which roles closed the founder's own signals. Replies are signals, and wait in the queue."""
    entries = []
    for event in reversed(since.events(snap, "signal.answered")):
        signal = inbox.get(snap, str(event.data.get("signal")))
        entries.append(
            f"{inline(event.actor)} on **{inline(signal.title if signal else '')}**: {_field(event, 'note', 200)}"
        )
    return Section(
        "Answers to you", entries, "orgos signal list --all", 15, since.total(snap, "signal.answered")
    )


def handoffs(snap: Snapshot, since: Since) -> Section:
    names = ("signal.handoff", "signal.forwarded")
    entries = []
    for event in sorted((event for name in names for event in since.events(snap, name)), reverse=True):
        sender = event.data.get("sender", event.actor)
        to = ", ".join(map(str, event.data.get("to", ())))
        kind = event.data.get("type", "forwarded" if event.name == "signal.forwarded" else "")
        entries.append(
            f"{inline(str(sender))} → {inline(to, 60)}: {_field(event, 'title')}{kind and f' ({inline(str(kind))})'}"
        )
    return Section(
        "Handoffs", entries, "orgos signal list --all", 90, sum(since.total(snap, name) for name in names)
    )


def finished(snap: Snapshot, since: Since) -> Section:
    entries = []
    for event in reversed(since.events(snap, "signal.closed")):
        signal = inbox.get(snap, str(event.data.get("signal")))
        done = [note for note in signal.notes if note.what == "done"] if signal else []
        by = ", ".join(dict.fromkeys(note.actor for note in done)) or f"{event.data.get('how')} by hand"
        note = next((f": {inline(note.text)}" for note in reversed(done) if note.text), "")
        entries.append(f"**{_field(event, 'title')}** ({inline(by)}){note}")
    return Section("Finished", entries, "orgos signal list --all", 10, since.total(snap, "signal.closed"))


def changes(snap: Snapshot, since: Since) -> list[str]:
    """Ways in which a signal left an inbox without being handled."""
    unwritten = [Line(0, "", snap.now, data["event"], data) for data in snap.memo(Survey).events]
    gone = since.events(snap, "signal.withdrawn", limit=5000) + [
        e for e in unwritten if e.name == "signal.withdrawn"
    ]
    entries = [
        f"Withdrawn, since its file is gone: {_field(event, 'title')} ({_field(event, 'signal')})"
        for event in gone
        if (signal := inbox.get(snap, str(event.data.get("signal")))) and signal.end == "withdrawn"
    ]
    closed = since.events(snap, "signal.closed", "instr(line, '\"cut_short\"')")
    cut = [(_field(event, "title"), event.data.get("cut_short", ())) for event in closed]
    typed = (signal for signal in snap.memo(Survey).signals.values() if signal.status and not signal.end)
    cut += [(inline(signal.title), inbox.waiting_on(snap, signal._replace(status=""))) for signal in typed]
    entries += [
        f"Closed by hand while {inline(', '.join(who))} were waiting: {title}"
        for title, who in cut
        if len(who) > 1
    ]
    for event in since.events(snap, "signal.snoozed"):
        with suppress(KeyError, ValueError):
            until = snap.when(times.from_iso(event.data["until"]))
            if event.actor != FOUNDER:
                entries.append(f"{inline(event.actor)} snoozed until {until}: {_field(event, 'title')}")
    return entries


def failed_runs(snap: Snapshot, since: Since) -> list[Run]:
    test = f"json_extract(line, '$.outcome') IN {FAILURES}"
    found = (
        snap.ledger.get(runs.RUNS, str(event.data.get("run")))
        for event in since.events(snap, "run.ended", test, 200)
    )
    return [run for run in found if run and run.outcome in FAILURES]


def gaps(snap: Snapshot, since: Since) -> list[Line]:
    return [
        e for e in since.events(snap, "slot.claimed", "instr(line, '\"missed\"')", 1000) if "missed" in e.data
    ]


def missed(snap: Snapshot, since: Since) -> list[str]:
    by_job: dict[str, list[dict[str, str]]] = {}
    for event in gaps(snap, since):
        by_job.setdefault(_field(event, "job"), []).append(event.data["missed"])
    entries = []
    for job, found in by_job.items():
        count, first = sum(int(gap["count"]) for gap in found), snap.when(times.from_iso(found[0]["from"]))
        entries.append(
            f"**{job}** missed {'over ' if count >= due.COUNTED else ''}{text.count(count, 'slot')}, from {first}"
        )
    return entries


def _field(event: Line, name: str, limit: int = 100) -> str:
    return inline(str(event.data.get(name, "")), limit)
