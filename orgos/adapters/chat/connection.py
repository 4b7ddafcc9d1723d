"""One direction of one channel: used by one process at a time, and rested when its service fails."""

import json
import math
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC
from http import HTTPStatus
from typing import Literal, TypedDict, cast

from orgos.adapters.chat import outbox
from orgos.adapters.chat.http import ServiceError
from orgos.adapters.chat.settings import Channel
from orgos.core.company import Company
from orgos.core.state import alerts
from orgos.core.state.snapshot import command
from orgos.files import lock, text, times, write
from orgos.files.errors import OrgosError

Direction = Literal["send", "receive"]

FIRST_REST = 5  # seconds, which double with each failure in a row
LONGEST_REST = 10 * times.MINUTE
_MOST_DOUBLINGS = 10
_RATE_LIMITS_TOLERATED = 2  # in a row, before the founder is told
# What reading a reply raises when something else, such as a captive portal, has answered.
_ODD_REPLY = (AttributeError, KeyError, TypeError, ValueError)


class Notes(TypedDict, total=False):
    """Kept in `.orgos/chat/`. They only save requests: losing them loses no message and repeats none."""

    failures: int  # in a row
    failed: float  # the time of the last failure
    rest: float  # seconds after it in which nothing is tried
    after: int | None  # how far a Discord channel has been read


def alert_name(channel: str, direction: Direction) -> str:
    return f"channel-{channel}-{direction}"


class Connection:
    def __init__(self, company: Company, name: str, channel: Channel, direction: Direction) -> None:
        self.company = company
        self.name = name
        self.channel = channel
        self.direction = direction
        self.alert_name = alert_name(name, direction)
        self._file = company.own / "chat" / f"{text.slug(name)}-{text.digest(self.alert_name)}.json"
        # The key of the notes in that file, so that a mended setting or a new secret ends the rest.
        settings = channel._replace(lines={})  # moving it within company.yaml mends nothing
        secret = os.environ.get(channel.variable)
        self._setup_digest = text.digest(f"{settings}{secret}")

    def read_notes(self) -> Notes:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return cast(Notes, dict(json.loads(self._file.read_bytes())[self._setup_digest]))
        return Notes()

    def update_notes(self, changes: Notes) -> None:
        old = self.read_notes()
        new = old | changes
        if new != old:
            write.replace(self._file, json.dumps({self._setup_digest: new}))

    def use(self, work: Callable[["Connection"], None], *, has_alert: bool) -> None:
        """Do the work unless the connection is busy or resting. `has_alert`: the brief shows it as down."""
        # Where the company itself cannot be written, the tick says so, and the work stays owed.
        with suppress(OrgosError, OSError):
            held = lock.acquire(self._file.with_suffix(".lock"))
            if held is None:
                return
            with held:
                if self._is_resting():
                    return
                if failure := catch_failure(lambda: work(self)):
                    self._mark_failed(failure)
                else:
                    self.mark_working(has_alert=has_alert)

    def mark_working(self, *, has_alert: bool = True) -> None:
        if self.read_notes().get("rest"):
            self.update_notes(Notes(rest=0, failures=0))
        if has_alert:
            with self.company.write() as tx:
                alerts.clear(tx, self.alert_name)

    def _is_resting(self) -> bool:
        notes = self.read_notes()
        since_failure = self.company.clock(UTC) - notes.get("failed", 0)
        return 0 <= since_failure < notes.get("rest", 0)  # a clock that was set back ends the rest

    def _mark_failed(self, failure: ServiceError) -> None:
        failures = self.read_notes().get("failures", 0) + 1
        # With no status no request was made, as when the secret is unset, so the service needs no rest.
        if failure.status is not None:
            rest = self._rest_after(failure, failures)
            self.update_notes(Notes(failures=failures, failed=self.company.clock(UTC), rest=rest))
        is_brief_rate_limit = (
            failure.status == HTTPStatus.TOO_MANY_REQUESTS
            and failures <= _RATE_LIMITS_TOLERATED
            and failure.retry_after <= LONGEST_REST
        )
        if not is_brief_rate_limit:
            self._raise_alert(failure)

    def _rest_after(self, failure: ServiceError, failures: int) -> float:
        if failure.status == HTTPStatus.NOT_FOUND and self.channel.kind == "discord-webhook":
            return math.inf  # Discord bans those who go on calling a deleted webhook
        doublings = min(failures - 1, _MOST_DOUBLINGS)
        backoff: float = min(FIRST_REST * 2**doublings, LONGEST_REST)
        return failure.retry_after or backoff

    def _raise_alert(self, failure: ServiceError) -> None:
        with self.company.write() as tx:
            message = f"The channel {self.name} cannot {self.direction}: {failure}"
            if self.direction == "send" and outbox.waiting(tx, self.name):
                message += " Its messages are kept."
            message += f" See: {command('channel test', self.name)}"
            if message not in alerts.raised(tx).values():
                alerts.raise_alert(tx, self.alert_name, message)


def catch_failure(work: Callable[[], object]) -> ServiceError | None:
    """Do the work, and return how the service failed, if it did."""
    try:
        work()
    except ServiceError as failure:
        return failure
    except _ODD_REPLY as error:
        return ServiceError(f"the reply is not what its service documents ({type(error).__name__}).")
    return None
