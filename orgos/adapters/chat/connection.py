"""One direction of one channel: used by one process at a time, and rested when its service fails."""

import json
import math
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC
from typing import Any, Literal

from orgos.adapters.chat import http, outbox
from orgos.adapters.chat.channels import Channel
from orgos.core.company import Company
from orgos.core.state import alerts
from orgos.core.state.snapshot import command
from orgos.files import lock, text, times, write
from orgos.files.errors import OrgosError

FIRST_REST, LONGEST_REST = 5, 10 * times.MINUTE
# What reading a reply raises when something else, such as a captive portal, has answered.
_ODD_REPLY = (AttributeError, KeyError, TypeError, ValueError)


class Line:
    """Its notes in `.orgos/chat/` only save requests: losing them loses no message and repeats none."""

    def __init__(
        self, company: Company, name: str, channel: Channel, way: Literal["send", "receive"]
    ) -> None:
        self.company, self.name, self.channel, self.way = company, name, channel, way
        self.key = f"channel-{name}-{way}"
        self._file = company.own / "chat" / f"{text.slug(name)}-{text.digest(self.key)}.json"
        # A mended setting or a new secret ends the rest.
        self._setup = text.digest(f"{channel._replace(lines={})}{os.environ.get(channel.variable)}")

    def notes(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return dict(json.loads(self._file.read_bytes())[self._setup])
        return {}

    def note(self, **changes: Any) -> None:
        if (notes := self.notes()) != notes | changes:
            write.replace(self._file, json.dumps({self._setup: notes | changes}))

    @property
    def resting(self) -> bool:
        notes = self.notes()
        return bool(0 <= self.company.clock(UTC) - notes.get("failed", 0) < notes.get("rest", 0))

    def use(self, work: Callable[["Line"], None], flagged: bool) -> None:
        """Do the work unless the line is busy or resting. `flagged`: the brief shows the line as down."""
        # Where the company itself cannot be written, the tick says so, and the work stays owed.
        with suppress(OrgosError, OSError):
            if held := lock.acquire(self._file.with_suffix(".lock")):
                with held:
                    if not self.resting:
                        self._settle(attempt(lambda: work(self)), flagged)

    def mended(self, flagged: bool = True) -> None:
        if self.notes().get("rest"):
            self.note(rest=0, failures=0)
        if flagged:
            with self.company.write() as tx:
                alerts.clear(tx, self.key)

    def _settle(self, failure: http.ServiceError | None, flagged: bool) -> None:
        if failure is None:
            return self.mended(flagged)
        failures = self.notes().get("failures", 0) + 1
        if failure.status is not None:
            rest = failure.wait or min(FIRST_REST * 2 ** min(failures - 1, 10), LONGEST_REST)
            gone = failure.status == 404 and self.channel.kind == "discord-webhook"  # Discord bans retries
            self.note(failures=failures, failed=self.company.clock(UTC), rest=math.inf if gone else rest)
        if failure.status != 429 or failures > 2 or failure.wait > LONGEST_REST:
            self._flag(failure)
        return None

    def _flag(self, failure: http.ServiceError) -> None:
        with self.company.write() as tx:
            kept = " Its messages are kept." if self.way == "send" and outbox.waiting(tx, self.name) else ""
            check = command("channel test", self.name)
            message = f"The channel {self.name} cannot {self.way}: {failure}{kept} See: {check}"
            if message not in alerts.raised(tx).values():
                alerts.raise_alert(tx, self.key, message)


def attempt(work: Callable[[], object]) -> http.ServiceError | None:
    """How the service failed, if it did."""
    try:
        work()
    except http.ServiceError as failure:
        return failure
    except _ODD_REPLY as error:
        return http.ServiceError(f"the reply is not what its service documents ({type(error).__name__}).")
    return None
