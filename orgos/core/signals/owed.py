"""The follow-ups that events have promised, and that are yet to be written."""

from collections.abc import Iterator
from typing import NamedTuple

from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import Sending, SignalHandoff, SignalMet, SignalSkipped
from orgos.files.ledger import Topic

_OwedEvent = Sending | SignalMet | SignalHandoff | SignalSkipped


class Owed(NamedTuple):
    draft: Draft | None  # None once its file has been met, or it was skipped
    promised_at: float = 0


def _keys(event: _OwedEvent) -> Iterator[str]:
    if isinstance(event, Sending):
        yield from (draft.id for draft in event.sends)
    elif isinstance(event, SignalSkipped) or event.cause:
        yield event.signal


def _fold(owed: Owed | None, event: _OwedEvent, key: str) -> Owed | None:
    if not isinstance(event, Sending):
        return Owed(draft=None)
    draft = next(draft for draft in event.sends if draft.id == key)
    # The same promise again, as from a second clone, changes nothing. So a follow-up is written only once.
    return owed or Owed(draft=draft, promised_at=event.at)


# By the id of the signal that each draft becomes.
OWED: Topic[Owed, _OwedEvent] = Topic(
    name="owed",
    events=(Sending, SignalMet, SignalHandoff, SignalSkipped),
    keys=_keys,
    fold=_fold,
    live=lambda owed: owed.draft is not None,
    only_with=(Sending.sends, SignalMet.cause),
)
