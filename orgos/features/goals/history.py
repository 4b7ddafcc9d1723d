"""What the journal knows of each goal."""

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

WELL: tuple[State, ...] = ("on-track", "reached")


class Record(NamedTuple):
    met: float | None = None  # None until orgos has met the file, and once that is gone
    terms: str = ""
    value: float | None = None
    valued: float = 0  # when the value came
    # Its `measure`, or the command that it expects.
    tried: float = 0
    tried_digest: str = ""
    error: str = ""
    # A commitment's first due time that no file has met, and the first that its command has not.
    files_owed: float = 0
    command_owed: float = 0
    files: frozenset[str] = frozenset()
    in_doubt: float = 0  # a due time for which the only evidence was late for the one before
    # The last state that was journalled, when, and against which target.
    state: State = "on-track"
    changed: float = 0
    target: float | None = None
    signal: str = ""  # that told its owner of a setback from which it has not recovered
    recoveries: int = 0


def fold(old: Record | None, event: GoalEvent, key: str) -> Record:
    record = old or Record()
    if isinstance(event, GoalMet):
        return _met(record, event)
    if isinstance(event, GoalRemoved):
        # The values stay, since a file may be gone only for a moment, as in a checkout.
        return record._replace(met=None)
    if isinstance(event, GoalReported):
        return record._replace(value=event.value, valued=event.at)
    if isinstance(event, GoalMeasured):
        return _measured(record, event)
    if isinstance(event, GoalChanged):
        return _changed(record, event)
    return _with_evidence(record, event)


def _met(record: Record, event: GoalMet) -> Record:
    if record.met is not None and record.terms == event.terms:
        return record  # several clones may meet one file, and the first meeting stands
    owed = event.owed or 0
    return record._replace(
        met=event.at,
        terms=event.terms,
        error="",
        files_owed=owed,
        command_owed=owed,
        files=frozenset(event.files),
        in_doubt=0,
    )


def _measured(record: Record, event: GoalMeasured) -> Record:
    record = record._replace(tried=event.at, tried_digest=event.digest, error=event.error or "")
    if event.value is None:
        return record
    return record._replace(value=event.value, valued=event.at)


def _with_evidence(record: Record, event: GoalEvent) -> Record:
    if isinstance(event, GoalFilesSeen):
        return record._replace(
            files_owed=max(record.files_owed, event.owed),
            files=record.files.union(event.files),
            in_doubt=event.in_doubt or 0,
        )
    assert isinstance(event, GoalChecked)
    return record._replace(command_owed=event.owed, tried=event.at, error=event.error or "")


def _changed(record: Record, event: GoalChanged) -> Record:
    record = record._replace(state=event.state, changed=event.at, target=event.target)
    if event.sends:
        return record._replace(signal=event.sends[0].id)
    if record.signal and event.state in WELL:
        return record._replace(signal="", recoveries=record.recoveries + 1)
    return record


RECORDS: Topic[Record, GoalEvent] = Topic(
    name="goals",
    events=(GoalMet, GoalRemoved, GoalReported, GoalMeasured, GoalFilesSeen, GoalChecked, GoalChanged),
    keys=lambda event: [event.goal],
    fold=fold,
)
