"""The founder's absence, and its events."""

from typing import NamedTuple

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.events import ActorId, Event
from orgos.files.ledger import Topic
from orgos.files.stored import Instant

WELCOME = 2 * times.DAY  # after the return, for which its account is offered
_KEY = "founder"


class AwaySet(Event, name="away.set"):
    """The founder leaves, or changes the terms of an absence that has not ended."""

    until: Instant
    deputy: ActorId | None = None


class AwayPostponed(Event, name="away.postponed"):
    """By how many seconds in all this absence has moved a signal's times. A `signal.edited` beside it moves them."""

    signal: str
    due: float
    expires: float


class AwayLent(Event, name="away.lent"):
    """A signal for the founder goes to the deputy, by a `signal.forwarded` beside it."""

    signal: str
    deputy: ActorId


class AwayEnded(Event, name="away.ended"):
    """The founder is back, and the page on their absence is saved."""

    path: str  # of the page that gives the account


class Absence(NamedTuple):
    since: float
    until: float
    deputy: str
    first_event: int  # its place in the journal
    postponed: dict[
        str, tuple[float, float]
    ] = {}  # by signal: how far its due time and its expiry have moved
    lent: dict[str, str] = {}  # by signal: the deputy that got it
    # These two are set once the return is journalled.
    last_event: int = 0
    path: str = ""


_AwayEvent = AwaySet | AwayPostponed | AwayLent | AwayEnded


def _fold(old: Absence | None, event: _AwayEvent, key: str) -> Absence | None:
    if old is None or old.path:
        if not isinstance(event, AwaySet):
            return old  # it comes from a clone that had not heard of the return
        return Absence(since=event.at, until=event.until, deputy=event.deputy or "", first_event=event.n)
    if isinstance(event, AwaySet):
        return old._replace(until=event.until, deputy=event.deputy or "")
    if isinstance(event, AwayPostponed):
        return old._replace(postponed=old.postponed | {event.signal: (event.due, event.expires)})
    if isinstance(event, AwayLent):
        return old._replace(lent=old.lent | {event.signal: event.deputy})
    return old._replace(postponed={}, lent={}, last_event=event.n, path=event.path)


_ABSENCES: Topic[Absence, _AwayEvent] = Topic(
    name="absences", events=(AwaySet, AwayPostponed, AwayLent, AwayEnded), keys=lambda _: [_KEY], fold=_fold
)


def latest(snap: Snapshot) -> Absence | None:
    return snap.ledger.live(_ABSENCES).get(_KEY)


def unended(snap: Snapshot) -> Absence | None:
    """The absence whose return is not journalled yet, although its time may be up."""
    absence = latest(snap)
    return absence if absence and not absence.path else None


def current(snap: Snapshot) -> Absence | None:
    absence = unended(snap)
    return absence if absence and snap.now < absence.until else None


def deputy(snap: Snapshot) -> str | None:
    """The role that stands in now, or its heir if it was retired meanwhile."""
    absence = current(snap)
    role = snap.team.find_or_heir(absence.deputy) if absence else None
    return None if role == FOUNDER else role
