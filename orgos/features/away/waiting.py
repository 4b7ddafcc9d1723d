"""What becomes of the founder's signals meanwhile: their clocks stop, or a deputy gets them."""

from collections.abc import Iterator

from orgos.core.reports.feature import ReportFeature
from orgos.core.signals import inbox
from orgos.core.signals.events import SignalEdited, SignalForwarded
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.signals.routing import ESCALATION
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.away import absence
from orgos.features.away.absence import Absence, Postponement
from orgos.features.away.events import AwayLent, AwayPostponed
from orgos.files import times
from orgos.files.events import Event

# An answer is of use only to the one who asked, and only the founder can lift a brake.
_FOUNDERS_TYPES = ("reply", "brake")


def postponements(snap: Snapshot, away: Absence) -> Iterator[Event]:
    """Move each due time and expiry out by as long as the signal spends in the absence."""
    for signal in (*inbox.pending(snap), *_about_to_expire(snap, away)):
        if not signal.marks:
            continue  # its terms are provisional, and would be worked out again
        waiting = inbox.waiting_on(snap, signal)
        is_founders = FOUNDER in waiting or signal.id in away.lent
        # One that was moved before follows any change to the day of the return.
        if is_founders or signal.id in away.postponed:
            yield from _postpone(away, signal, waits_on_founder_alone=waiting == [FOUNDER])


def _about_to_expire(snap: Snapshot, away: Absence) -> list[Signal]:
    """Those whose time ran out during the absence, before any command had met their files."""
    return [
        signal
        for signal in snap.memo(Reconciliation).signals.values()
        if not signal.end and away.since < (signal.expires or 0) and signal.state(snap.now) == "expired"
    ]


def _postpone(away: Absence, signal: Signal, *, waits_on_founder_alone: bool) -> Iterator[Event]:
    """Move its times by what they still lack, so that doing it again changes nothing."""
    paused_from = max(away.since, signal.start)
    pause = times.to_millisecond(max(away.until - paused_from, 0))
    # A signal has one due time for all its recipients, and the founder's absence excuses no role.
    wanted = Postponement(due=pause if waits_on_founder_alone else 0, expires=pause if signal.expires else 0)
    so_far = away.postponed.get(signal.id, Postponement())
    if wanted == so_far:
        return
    expires = signal.expires + wanted.expires - so_far.expires if signal.expires else None
    yield SignalEdited(signal=signal.id, due=signal.due + wanted.due - so_far.due, expires=expires)
    yield AwayPostponed(signal=signal.id, due=wanted.due, expires=wanted.expires)


def forwards_to_founder(snap: Snapshot, away: Absence) -> Iterator[SignalForwarded]:
    """Give the founder back what still waits on a role that no longer stands in."""
    for signal_id, lent_to in away.lent.items():
        role = snap.team.follow(lent_to)
        if role in (absence.deputy(snap), FOUNDER):
            continue
        signal = inbox.get(snap, signal_id)
        if signal and not signal.end and lent_to in signal.waiting:
            note = f"{role} no longer stands in."
            yield SignalForwarded(
                signal=signal.id, shares=(lent_to,), to=(FOUNDER,), title=signal.title, note=note
            )


def forwards_to_deputy(snap: Snapshot, away: Absence) -> Iterator[Event]:
    """Pass to the deputy the founder's signals. Decisions, held actions and proposals are not signals, and stay."""
    deputy = absence.deputy(snap)
    if not deputy:
        return
    # A type that the queue shows as a kind of its own asks for the founder's own verdict, or is private.
    verdict_types = snap.features.gather(ReportFeature, lambda feature: feature.queue_signal_types())
    note = f"It was for the founder, who is away until {snap.when(away.until)}."
    for signal in inbox.open_for(snap, FOUNDER):
        if signal.type in (*_FOUNDERS_TYPES, *verdict_types) or _is_party(snap, signal, deputy):
            continue
        shares = inbox.shares(snap, FOUNDER, signal.waiting)
        yield AwayLent(signal=signal.id, deputy=deputy)
        yield SignalForwarded(signal=signal.id, shares=shares, to=(deputy,), title=signal.title, note=note)


def _is_party(snap: Snapshot, signal: Signal, deputy: str) -> bool:
    """Whether the deputy sent it, has it anyway, has passed it back, or is the one of whom it complains."""
    involved = [signal.sender, *(note.actor for note in signal.notes)]
    if deputy in map(snap.team.find, involved) or inbox.shares(snap, deputy, signal.to):
        return True
    cause = inbox.get(snap, signal.cause) if signal.type == ESCALATION else None
    return cause is not None and bool(inbox.shares(snap, deputy, cause.waiting))
