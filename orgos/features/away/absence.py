"""The founder's latest absence, folded from the journal."""

from typing import NamedTuple

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.features.away.events import AwayEnded, AwayLent, AwayPostponed, AwaySet
from orgos.files import times
from orgos.files.ledger import Topic

WELCOME_BACK_SECONDS = 2 * times.DAY  # for so long after the return, its account is offered
_KEY = "founder"  # the topic's only key, since each absence replaces the one before


class Postponement(NamedTuple):
    """By how many seconds in all an absence has moved a signal's times."""

    due: float = 0
    expires: float = 0


class Absence(NamedTuple):
    since: float
    until: float
    deputy: str
    first_event: int  # the number in the journal of the event that began it
    postponed: dict[str, Postponement] = {}  # by signal
    lent: dict[str, str] = {}  # by signal: the deputy that got it
    # These two are set once the return is journalled.
    last_event: int = 0
    account_path: str = ""  # of the page on what happened meanwhile

    @property
    def has_ended(self) -> bool:
        """Whether the return is journalled, which may be some time after `until`."""
        return bool(self.account_path)


_AwayEvent = AwaySet | AwayPostponed | AwayLent | AwayEnded


def _fold(old: Absence | None, event: _AwayEvent, key: str) -> Absence | None:
    if old is None or old.has_ended:
        if not isinstance(event, AwaySet):
            return old  # it comes from a clone that had not heard of the return
        return Absence(since=event.at, until=event.until, deputy=event.deputy or "", first_event=event.n)
    if isinstance(event, AwaySet):
        return old._replace(until=event.until, deputy=event.deputy or "")
    if isinstance(event, AwayPostponed):
        moved = Postponement(due=event.due, expires=event.expires)
        return old._replace(postponed=old.postponed | {event.signal: moved})
    if isinstance(event, AwayLent):
        return old._replace(lent=old.lent | {event.signal: event.deputy})
    return old._replace(postponed={}, lent={}, last_event=event.n, account_path=event.path)


_ABSENCES: Topic[Absence, _AwayEvent] = Topic(
    name="absences", events=(AwaySet, AwayPostponed, AwayLent, AwayEnded), keys=lambda _: [_KEY], fold=_fold
)


def latest(snap: Snapshot) -> Absence | None:
    """Ended or not."""
    return snap.ledger.live(_ABSENCES).get(_KEY)


def unended(snap: Snapshot) -> Absence | None:
    """The absence whose return is not journalled yet, although its time may be up."""
    absence = latest(snap)
    return absence if absence and not absence.has_ended else None


def current(snap: Snapshot) -> Absence | None:
    """None unless the founder is away at this moment."""
    absence = unended(snap)
    return absence if absence and snap.now < absence.until else None


def deputy(snap: Snapshot) -> str | None:
    """The role that stands in now, or its heir if it was retired meanwhile."""
    absence = current(snap)
    role = snap.team.find_or_heir(absence.deputy) if absence else None
    return None if role == FOUNDER else role
