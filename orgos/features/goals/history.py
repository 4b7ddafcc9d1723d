"""What the journal knows of each goal."""

from collections.abc import Sequence
from typing import NamedTuple

from orgos.features.goals.events import (
    GoalChanged,
    GoalChecked,
    GoalEvent,
    GoalFilesSeen,
    GoalMeasured,
    GoalMet,
    GoalRemoved,
    GoalReported,
    State,
)
from orgos.files.ledger import Topic

GOOD_STATES: tuple[State, ...] = ("on-track", "reached")


class GoalHistory(NamedTuple):
    met_at: float | None = None  # None until orgos has met the file, and once that is gone
    terms: str = ""  # a digest of the keys whose change starts a commitment afresh
    value: float | None = None
    valued_at: float = 0
    # The last try of its `measure`, or of the command that it expects.
    tried_at: float = 0
    tried_digest: str = ""  # of the goal's file at that time
    error: str = ""
    # A commitment's first due time for which no file has come, and the first for which its command has not passed.
    files_owed: float = 0
    command_owed: float = 0
    files: frozenset[str] = frozenset()  # the versions that have been seen, and are no new evidence
    in_doubt: float = 0  # a due time for which the only evidence was late for the one before
    # The last state that was journalled, when, and against which target.
    state: State = "on-track"
    changed_at: float = 0
    target: float | None = None
    setback_signal: str = ""  # that told its owner of a setback from which it has not recovered
    recoveries: int = 0  # counted, so that the signal of each setback has an id of its own


def fold(old: GoalHistory | None, event: GoalEvent, key: str) -> GoalHistory:
    history = old or GoalHistory()
    if isinstance(event, GoalMet):
        return _after_met(history, event)
    if isinstance(event, GoalRemoved):
        # The values stay, since a file may be gone only for a moment, as in a checkout.
        return history._replace(met_at=None)
    if isinstance(event, GoalReported):
        return history._replace(value=event.value, valued_at=event.at)
    if isinstance(event, GoalMeasured):
        return _after_measured(history, event)
    if isinstance(event, GoalChanged):
        return _after_changed(history, event)
    return _with_evidence(history, event)


def _after_met(history: GoalHistory, event: GoalMet) -> GoalHistory:
    if history.met_at is not None and history.terms == event.terms:
        return history  # several clones may meet one file, and the first stands
    owed = event.owed or 0
    return history._replace(
        met_at=event.at,
        terms=event.terms,
        error="",
        files_owed=owed,
        command_owed=owed,
        files=frozenset(event.files),
        in_doubt=0,
    )


def _after_measured(history: GoalHistory, event: GoalMeasured) -> GoalHistory:
    history = history._replace(tried_at=event.at, tried_digest=event.digest, error=event.error or "")
    if event.value is None:
        return history
    return history._replace(value=event.value, valued_at=event.at)


def _with_evidence(history: GoalHistory, event: GoalEvent) -> GoalHistory:
    if isinstance(event, GoalFilesSeen):
        return history._replace(
            files_owed=max(history.files_owed, event.owed),
            files=history.files.union(event.files),
            in_doubt=event.in_doubt or 0,
        )
    assert isinstance(event, GoalChecked)
    return history._replace(command_owed=event.owed, tried_at=event.at, error=event.error or "")


def _after_changed(history: GoalHistory, event: GoalChanged) -> GoalHistory:
    history = history._replace(state=event.state, changed_at=event.at, target=event.target)
    if event.sends:
        return history._replace(setback_signal=event.sends[0].id)
    if history.setback_signal and event.state in GOOD_STATES:
        return history._replace(setback_signal="", recoveries=history.recoveries + 1)
    return history


def evidence_among(events: Sequence[GoalEvent]) -> Sequence[GoalFilesSeen | GoalChecked]:
    """The times that a commitment was kept. Where it expects files too, its command's passes are not counted again."""
    files_seen = [event for event in events if isinstance(event, GoalFilesSeen)]
    return files_seen or [event for event in events if isinstance(event, GoalChecked) and not event.error]


HISTORIES: Topic[GoalHistory, GoalEvent] = Topic(
    name="goals",
    events=(GoalMet, GoalRemoved, GoalReported, GoalMeasured, GoalFilesSeen, GoalChecked, GoalChanged),
    keys=lambda event: [event.goal],
    fold=fold,
)
