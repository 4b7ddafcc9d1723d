"""The events of the founder's absence."""

from orgos.files.events import ActorId, Event
from orgos.files.stored import Instant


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
