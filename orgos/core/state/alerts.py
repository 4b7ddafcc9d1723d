"""Raising and clearing alerts: what went wrong, and stays in every brief until it is over or dismissed.

Signals and the schedule fold alerts of their own from their events. `reports/open_alerts.py` gathers them all.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from orgos.core.state.events import AlertRaised, AlertsDismissed
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files.ledger import SKEW, Topic
from orgos.files.queries import Bookmark

# The journal stores these words:
#   expired   a signal that expired
#   job       a job that fails
#   role      a role whose runs outside any job fail
#   flag      a plain message, as from `raise_alert`
#   line      is never raised: the brief works it out afresh each time, and only its dismissal is journalled
AlertKind = Literal["expired", "job", "role", "flag", "line"]

REWOUND = (
    "The journal was rewound (a git stash, checkout or reset?) and lacks events that this machine wrote. "
    "Jobs owe slots only from then on, and signals that were handled may be open again."
)


class Alert(NamedTuple):
    kind: AlertKind
    id: str
    at: float
    text: str = ""
    times: int = 1  # in a row; 0 once it is over
    # Only the kinds `job` and `role` have these two.
    run: str = ""
    failure: str = ""  # of the last run that was tried; "" where all were blocked

    @property
    def key(self) -> str:
        return stored_key(self.kind, self.id)

    def is_open(self) -> bool:
        return self.times > 0


def raise_alert(tx: Transaction, name: str, message: str) -> None:
    """Put a line in every brief until `clear` or `orgos dismiss NAME`."""
    tx.record(AlertRaised(trouble=stored_key("flag", name), text=message))


def clear(tx: Transaction, name: str) -> None:
    if is_raised(tx, name):
        tx.record(AlertsDismissed(troubles=(stored_key("flag", name),)))


def is_raised(snap: Snapshot, name: str) -> bool:
    return stored_key("flag", name) in snap.ledger.live(RAISED)


def raised(snap: Snapshot) -> dict[str, str]:
    """The message of each alert that `raise_alert` has left open, by its name. Newest first."""
    return {alert.id: alert.text for alert in newest_first(snap.ledger.live(RAISED).values())}


def line_dismissal(snap: Snapshot, name: str) -> Bookmark | None:
    """When the founder last dismissed the brief's line of this name, which `Section.dismissable` offers."""
    return snap.ledger.live(_DISMISSED_LINES).get(stored_key("line", name))


def is_line_dismissed(snap: Snapshot, name: str, *, since: float) -> bool:
    """Whether it was dismissed after its cause arose, at `since`. A dismissal does not cover a later cause."""
    dismissal = line_dismissal(snap, name)
    return dismissal is not None and since <= dismissal.at <= snap.now + SKEW


def newest_first(alerts: Iterable[Alert]) -> list[Alert]:
    return sorted(alerts, key=lambda alert: (-alert.at, alert.id))


def stored_key(kind: AlertKind, name: str) -> str:
    """What the journal calls an alert, as in `flag:archive`."""
    return f"{kind}:{name}"


def name_in(key: str) -> str:
    """`archive`, of `flag:archive`."""
    return key.partition(":")[2]


def dismissed_keys(event: AlertsDismissed, *kinds: AlertKind) -> list[str]:
    """One event may dismiss alerts of every kind, and each topic folds only its own."""
    return [key for key in event.troubles if key.partition(":")[0] in kinds]


def _keys(event: AlertRaised | AlertsDismissed) -> list[str]:
    if isinstance(event, AlertsDismissed):
        return dismissed_keys(event, "flag")
    return [event.trouble]


def _fold(old: Alert | None, event: AlertRaised | AlertsDismissed, key: str) -> Alert:
    alert = Alert(kind="flag", id=name_in(key), at=event.at)
    if isinstance(event, AlertsDismissed):
        return alert._replace(times=0)
    earlier = old.times if old else 0
    return alert._replace(text=event.text, times=earlier + 1)


RAISED: Topic[Alert, AlertRaised | AlertsDismissed] = Topic(
    name="raised alerts", events=(AlertRaised, AlertsDismissed), keys=_keys, fold=_fold, live=Alert.is_open
)
_DISMISSED_LINES: Topic[Bookmark, AlertsDismissed] = Topic(
    name="dismissed lines",
    events=(AlertsDismissed,),
    keys=lambda event: dismissed_keys(event, "line"),
    fold=lambda old, event, key: Bookmark(n=event.n, at=event.at),
)
