"""What the company cost the founder in attention, counted from the journal. docs/desk.md defines each figure."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from orgos.core.schedule.events import RunEnded, RunStarted
from orgos.core.signals import inbox
from orgos.core.signals.events import (
    MET,
    SignalClosed,
    SignalEdited,
    SignalEvent,
    SignalExpired,
    SignalForwarded,
    SignalRenamed,
    SignalReopened,
    SignalTerms,
    SignalWithdrawn,
)
from orgos.core.signals.lifecycle import SIGNALS, Signal
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import record
from orgos.features.desk import ATTENTION
from orgos.features.desk.costliest import CostliestRole
from orgos.features.desk.extension import AttentionFeature
from orgos.files import times
from orgos.files.lookups import Fields
from orgos.files.queries import Beyond, OneOf, Where

_SCHEDULED_REPORTS = ("garden", ATTENTION)  # types of signal that the founder asked for
_ENDINGS = (SignalClosed, SignalExpired, SignalWithdrawn)
# The events that can give a signal a recipient.
_ADDRESSINGS: tuple[type[SignalTerms | SignalForwarded], ...] = (
    *MET,
    SignalForwarded,
    SignalEdited,
    SignalReopened,
    SignalRenamed,
)


class Wait(NamedTuple):
    """One thing that reached the founder."""

    role: str
    start: float
    end: float | None  # None while it still waits


class UnconsumedJob(NamedTuple):
    job: str
    signals: int
    late: int  # of those signals: overdue or expired


class Report(NamedTuple):
    since: float
    finished: int  # handoffs
    without_founder: int
    interruptions: dict[str, int]  # by role, the most first
    hours_waited: dict[str, float]  # by role
    unconsumed: list[UnconsumedJob]
    costliest: CostliestRole | None


def measure(snap: Snapshot, days: int = 7) -> Report:
    """Over the days that end now."""
    since = snap.now - days * times.DAY
    all_signals = _signals_open_since(snap, since)
    signals = [signal for signal in all_signals.values() if not _founder_asked_for(snap, signal)]
    decisions = [decision for decision in record.history(snap) if _needed_founder(decision)]

    finished = [signal for signal in signals if _is_finished_handoff(snap, signal, since)]
    answered = [decision for decision in decisions if decision.state != "withdrawn"]
    decided = [decision for decision in answered if (decision.settled or 0) > since]
    escalated = {signal.cause for signal in signals if signal.type == "escalation" and FOUNDER in signal.to}
    unaided = [signal for signal in finished if signal.id not in escalated and not _involved_founder(signal)]

    waits = waits_since(snap, since)
    costliest = snap.features.each(AttentionFeature, lambda feature: feature.costliest_role(snap, since))
    interruptions = Counter(wait.role for wait in waits if since < wait.start <= snap.now)
    return Report(
        since=since,
        # Each decision here needed the founder, so it counts as finished but never as unaided.
        finished=len(finished) + len(decided),
        without_founder=len(unaided),
        interruptions=dict(interruptions.most_common()),
        hours_waited=_hours_by_role(waits, since, snap.now),
        unconsumed=list(_unconsumed_jobs(snap, all_signals, since)),
        costliest=next(filter(None, costliest), None),
    )


def waits_since(snap: Snapshot, since: float) -> list[Wait]:
    """All that has waited on the founder at any time since then, and perhaps some that is older."""
    candidates = _ended_with_founder(snap, since) | _present_with_founder(snap)
    signals = [signal for signal in candidates.values() if not _founder_asked_for(snap, signal)]
    decisions = filter(_needed_founder, record.history(snap))
    waits = [wait for signal in signals if (wait := _wait_on_founder(snap, signal))]
    return waits + [
        Wait(role=decision.asker, start=decision.asked, end=decision.settled) for decision in decisions
    ]


def _signals_open_since(snap: Snapshot, since: float) -> dict[str, Signal]:
    """Those that were open at any time in the period, by id."""
    return _refold(snap, _ended_since(snap, since)) | snap.memo(Reconciliation).signals


def _ended_since(snap: Snapshot, since: float) -> list[str]:
    endings = sorted(snap.journal.outline(_ENDINGS, Where(later_than=since)), key=lambda ending: ending.n)
    return [ending.subject for ending in endings if ending.subject]


def _refold(snap: Snapshot, ids: Iterable[str]) -> dict[str, Signal]:
    return {key: signal for key in ids if (signal := snap.ledger.get(SIGNALS, key))}


def _ended_with_founder(snap: Snapshot, since: float) -> dict[str, Signal]:
    """The ended signals that were ever addressed to the founder, or forwarded by them.

    Refolding one is slow, and nearly all pass only between roles, so they are sieved by their events first.
    """
    ended = _ended_since(snap, since)
    of_ended: Fields = {SignalEvent.signal: OneOf(ended)}
    beyond_roles = snap.journal.select(
        _ADDRESSINGS, Where({**of_ended, SignalTerms.to: Beyond(snap.team.roles)})
    )
    with_founder = {
        event.signal for event in beyond_roles if FOUNDER in map(snap.team.follow, event.to or ())
    }
    passed_on = snap.journal.select(SignalForwarded, Where({**of_ended, SignalForwarded.actor: FOUNDER}))
    with_founder |= {forward.signal for forward in passed_on}
    return _refold(snap, (key for key in ended if key in with_founder))


def _present_with_founder(snap: Snapshot) -> dict[str, Signal]:
    """The same sieve for the signals in `signals/`. One with a note may have been forwarded."""
    signals = snap.memo(Reconciliation).signals
    shares = {share for signal in signals.values() for share in signal.to}
    founders = {share for share in shares if snap.team.follow(share) == FOUNDER}
    return {
        key: signal for key, signal in signals.items() if signal.notes or not founders.isdisjoint(signal.to)
    }


def _founder_asked_for(snap: Snapshot, signal: Signal) -> bool:
    """What they sent or asked for is neither a handoff nor an interruption."""
    if signal.type in _SCHEDULED_REPORTS or snap.team.find(signal.sender) == FOUNDER:
        return True
    question = inbox.get(snap, signal.cause) if signal.type == "reply" and signal.cause else None
    return question is not None and snap.team.find(question.sender) == FOUNDER


def _needed_founder(decision: record.Decision) -> bool:
    return decision.question.door == record.ONE_WAY and bool(decision.askers) and not decision.by_rule


def _is_finished_handoff(snap: Snapshot, signal: Signal, since: float) -> bool:
    if signal.state(snap.now) != "done" or signal.type == "escalation":
        return False
    return "cancelled" not in (signal.end, signal.status) and (signal.ended or snap.now) > since


def _involved_founder(signal: Signal) -> bool:
    return FOUNDER in signal.to or any(note.actor == FOUNDER for note in signal.notes)


def _wait_on_founder(snap: Snapshot, signal: Signal) -> Wait | None:
    own_notes = [note for note in signal.notes if note.actor == FOUNDER]
    # Once the founder has forwarded a signal, its recipients no longer name them.
    forwarded_on = any(note.what.startswith("forwarded") for note in own_notes)
    if FOUNDER not in map(snap.team.follow, signal.to) and not forwarded_on:
        return None
    dealt_with = [note.at for note in own_notes if note.what.startswith(("done", "forwarded"))]
    expired = signal.expires if signal.state(snap.now) == "expired" else None
    end = expired or signal.ended or None
    if dealt_with:
        end = dealt_with[0]  # the founder's part is over, even if other recipients keep the signal open
    # A signal that was forwarded to the founder counts from then, and against the role that forwarded it.
    for note in signal.notes:
        if FOUNDER in note.what.replace(",", "").split():  # as in `forwarded to cto, founder`
            return Wait(role=note.actor, start=note.at, end=end)
    sender = snap.team.find(signal.sender) or signal.sender or "unnamed"
    return Wait(role=sender, start=signal.start, end=end)


def _hours_by_role(waits: list[Wait], since: float, now: float) -> dict[str, float]:
    """Only the part of each wait that lies in the period counts."""
    hours: dict[str, float] = {}
    for wait in waits:
        seconds = min(wait.end or now, now) - max(wait.start, since)
        if seconds > 0:
            hours[wait.role] = hours.get(wait.role, 0) + seconds / times.HOUR
    return hours


def _unconsumed_jobs(snap: Snapshot, signals: dict[str, Signal], since: float) -> Iterator[UnconsumedJob]:
    for job, sent in sorted(_signals_by_job(snap, signals, since).items()):
        if not any(signal.consumed or signal.done_by or signal.status for signal in sent):
            late = sum(signal.is_late(snap.now) or signal.state(snap.now) == "expired" for signal in sent)
            yield UnconsumedJob(job=job, signals=len(sent), late=late)


def _signals_by_job(snap: Snapshot, signals: dict[str, Signal], since: float) -> dict[str, list[Signal]]:
    """A job's signals are those that it emits, and those that its roles send while it runs them."""
    # A role has one run at a time, so replaying the starts and ends tells which job it was running.
    job_by_role: dict[str, str] = {}
    sent: dict[str, list[Signal]] = {}
    for event in snap.journal.select((*MET, RunStarted, RunEnded), Where(later_than=since)):
        if isinstance(event, RunStarted):
            job_by_role[event.role or ""] = event.job or ""
        elif isinstance(event, RunEnded):
            job_by_role[event.role or ""] = ""
        elif isinstance(event, SignalEvent) and event.signal in signals:
            signal = signals[event.signal]
            role = snap.team.find(signal.sender)
            running_job = job_by_role.get(role) if role else None
            job = _emitting_job(signal) or running_job
            if job and signal.type not in ("reply", *_SCHEDULED_REPORTS):
                sent.setdefault(job, []).append(signal)
    return sent


def _emitting_job(signal: Signal) -> str:
    """The cause of an emitted signal is its slot, `JOB@TIME`."""
    return signal.cause.rpartition("@")[0] if signal.cause.endswith(("+00:00", "Z")) else ""
