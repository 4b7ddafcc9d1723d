"""What the company cost the founder in attention, counted from the journal."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import MET, SIGNALS, Signal
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import record
from orgos.files import times

_ASKED_FOR = ("garden", "attention")  # reports that the founder scheduled


class Wait(NamedTuple):
    """One thing that reached the founder."""

    role: str
    start: float
    end: float | None


class Unread(NamedTuple):
    job: str
    signals: int
    late: int  # overdue or expired


class Report(NamedTuple):
    since: float
    finished: int
    without_founder: int
    interruptions: dict[str, int]
    hours: dict[str, float]  # that each role's work waited
    unconsumed: list[Unread]


def report(snap: Snapshot, days: int = 7) -> Report:
    """Over the days that end now. docs/desk.md defines each figure."""
    since = snap.now - days * times.DAY
    every = _signals(snap, since)
    signals = [signal for signal in every.values() if not _is_the_founders(snap, signal)]
    asked = [
        d for d in record.history(snap) if d.question.door == record.ONE_WAY and d.askers and not d.by_rule
    ]
    escalated = {s.cause for s in signals if s.type == "escalation" and FOUNDER in s.to}
    done = [s for s in signals if s.state(snap.now) == "done" and s.type != "escalation"]
    done = [s for s in done if "cancelled" not in (s.end, s.status) and (s.ended or snap.now) > since]
    alone = [s for s in done if s.id not in escalated and FOUNDER not in (*s.to, *(n.actor for n in s.notes))]
    waits = [wait for signal in signals if (wait := _wait(snap, signal))]
    waits += [Wait(decision.asker, decision.asked, decision.settled) for decision in asked]
    hours: dict[str, float] = {}
    for wait in waits:
        if (seconds := min(wait.end or snap.now, snap.now) - max(wait.start, since)) > 0:
            hours[wait.role] = hours.get(wait.role, 0) + seconds / times.HOUR
    return Report(
        since,
        len(done) + sum((decision.settled or 0) > since for decision in asked),
        len(alone),
        dict(Counter(wait.role for wait in waits if since < wait.start <= snap.now).most_common()),
        hours,
        list(_unconsumed(snap, every, since)),
    )


def _signals(snap: Snapshot, since: float) -> dict[str, Signal]:
    """Those that were open at any time in the period."""
    ended = snap.journal.untyped_select(
        "event IN ('signal.closed', 'signal.expired', 'signal.withdrawn') AND at > ?", since
    )
    closed = (snap.ledger.get(SIGNALS, str(event.data.get("signal"))) for event in ended)
    return {signal.id: signal for signal in (*closed, *snap.memo(Reconciliation).signals.values()) if signal}


def _is_the_founders(snap: Snapshot, signal: Signal) -> bool:
    """What they sent or asked for is neither a handoff nor an interruption."""
    cause = inbox.get(snap, signal.cause) if signal.type == "reply" and signal.cause else None
    senders = (signal.sender, *([cause.sender] if cause else []))
    return signal.type in _ASKED_FOR or FOUNDER in map(snap.team.find, senders)


def _wait(snap: Snapshot, signal: Signal) -> Wait | None:
    theirs = [
        note.at for note in signal.notes if note.actor == FOUNDER and note.what.startswith(("done", "forw"))
    ]
    passed_on = any(note.actor == FOUNDER and note.what.startswith("forw") for note in signal.notes)
    if FOUNDER not in map(snap.team.follow, signal.to) and not passed_on:
        return None
    up = next((note for note in signal.notes if FOUNDER in note.what.replace(",", "").split()), None)
    role = up.actor if up else snap.team.find(signal.sender) or signal.sender or "unnamed"
    lapsed = signal.expires if signal.state(snap.now) == "expired" else None
    return Wait(role, up.at if up else signal.start, next(iter(theirs), lapsed or signal.ended or None))


def _unconsumed(snap: Snapshot, signals: dict[str, Signal], since: float) -> Iterator[Unread]:
    """A job's signals are those that it emits, and those that its roles send while it runs them."""
    running: dict[str, str] = {}
    sent: dict[str, list[Signal]] = {}
    for event in snap.journal.untyped_select(
        f"event IN {(*MET, 'run.started', 'run.ended')} AND at > ?", since
    ):
        data = event.data
        if event.name.startswith("run."):
            running[str(data.get("role", ""))] = (
                str(data.get("job", "")) if event.name == "run.started" else ""
            )
        elif (signal := signals.get(str(data.get("signal")))) and signal.type not in ("reply", *_ASKED_FOR):
            emitted = signal.cause.rpartition("@")[0] if signal.cause.endswith(("+00:00", "Z")) else ""
            role = snap.team.find(signal.sender)
            if job := emitted or (role and running.get(role)):
                sent.setdefault(job, []).append(signal)
    for job, own in sorted(sent.items()):
        if not any(signal.consumed or signal.done_by or signal.status for signal in own):
            yield Unread(job, len(own), sum(s.due < snap.now or s.state(snap.now) == "expired" for s in own))
