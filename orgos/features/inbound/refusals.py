"""Telling the founder that a hook refuses deliveries, since often only the sender would ever know."""

from contextlib import suppress
from typing import Literal

from orgos.core.company import Company
from orgos.core.state import alerts
from orgos.features.inbound.payload import LARGEST_IN_WORDS
from orgos.features.inbound.settings import Hook
from orgos.files import times
from orgos.files.errors import OrgosError

Cause = Literal["proof", "secret", "size", "address"]

_QUIET_SECONDS = times.MINUTE


class Reporter:
    """Anyone can cause refusals, so each hook and cause has one alert, and takes the lock once a minute at most."""

    def __init__(self, company: Company) -> None:
        self._company = company
        self._last_reported: dict[str, float] = {}  # by alert

    def report(self, name: str, hook: Hook, cause: Cause, *, now: float) -> None:
        alert = f"inbound-{name}-{cause}"
        if abs(now - self._last_reported.get(alert, 0)) < _QUIET_SECONDS:
            return
        self._last_reported[alert] = now
        # A failure here must not change the answer, which would tell a stranger that the hook exists.
        with suppress(OrgosError, OSError), self._company.write() as tx:
            if not alerts.is_raised(tx, alert):
                opening = f"The hook {name} refused a delivery at {tx.when(tx.now)}, and perhaps more since."
                alerts.raise_alert(tx, alert, f"{opening} {_explain(name, hook, cause)}")


def _explain(name: str, hook: Hook, cause: Cause) -> str:
    """No word of the delivery is repeated, since a stranger may have written it."""
    match cause:
        case "proof":
            return (
                "Its signature or token was missing, wrong or old. "
                f"If the sender is yours, give it the secret in {hook.secret_env}, and send again."
            )
        case "secret":
            return f"{hook.secret_env} is not set. Set it, restart what serves the hooks, and send again."
        case "size":
            return f"It was over {LARGEST_IN_WORDS}. If the sender is yours, have it send less."
        case "address":
            return f"It had the right secret and a wrong address. Have it sent again, to /hooks/{name}."
