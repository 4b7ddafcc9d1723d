"""What went wrong and stays in every brief until it is settled or dismissed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from orgos.core.signals.drafts import MAX_HOPS
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError, unknown
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic
from orgos.files.text import one_line

if TYPE_CHECKING:
    from orgos.core.state.transaction import Transaction

FAILURES = ("failed", "timeout", "interrupted", "blocked")
REWOUND = (
    "The journal was rewound (a git stash, checkout or reset?) and lacks events that this machine wrote. "
    "Jobs owe slots only from then on, and signals that were handled may be open again."
)


class Trouble(NamedTuple):
    kind: str  # expired (a signal), job, role (a run outside any job), flag
    id: str
    at: float
    text: str = ""
    times: int = 1  # in a row; 0 once it is settled
    run: str = ""
    failure: str = ""  # of the last run that was tried; "" where all were blocked


def current(snap: Snapshot) -> list[Trouble]:
    """Newest first."""
    return sorted(snap.ledger.live(TROUBLES).values(), key=lambda trouble: (-trouble.at, trouble.id))


def flags(snap: Snapshot) -> dict[str, str]:
    """The message of each flag that is up, by its key. Newest first."""
    return {trouble.id: trouble.text for trouble in current(snap) if trouble.kind == "flag"}


def flag(tx: "Transaction", key: str, message: str) -> None:
    """Put a line in every brief until `clear` or `orgos dismiss KEY`."""
    tx.untyped_record("trouble.raised", trouble=f"flag:{key}", text=message)


def clear(tx: "Transaction", key: str) -> None:
    if f"flag:{key}" in tx.ledger.live(TROUBLES):
        tx.untyped_record("trouble.dismissed", troubles=[f"flag:{key}"])


def dismiss(tx: "Transaction", names: tuple[str, ...]) -> list[Trouble]:
    """Take the named troubles, or with no names all of them, out of the brief."""
    tx.require_founder("dismiss what the brief shows")
    everything = current(tx)
    chosen = [] if names else everything
    for name in names:
        found = [trouble for trouble in everything if name in (trouble.id, trouble.run)]
        found = found or [trouble for trouble in everything if trouble.id.startswith(name)]
        if len({trouble.id for trouble in found}) != 1:
            raise OrgosError(
                unknown("item to dismiss", name, (trouble.id for trouble in found or everything))
            )
        chosen += found
    if chosen:
        tx.untyped_record(
            "trouble.dismissed", troubles=[f"{trouble.kind}:{trouble.id}" for trouble in chosen]
        )
    return chosen


def _keys(event: Line) -> Iterator[str]:
    data = event.data
    if event.name == "trouble.dismissed":
        yield from data["troubles"]
    elif event.name == "trouble.raised":
        yield data["trouble"]
    elif event.name == "signal.skipped":
        yield from [f"flag:{data['cause']}"] if data["why"] == "hops" else []
    elif event.name == "slot.ended":
        yield f"job:{data['job']}"
    elif event.name == "run.ended":
        yield from [] if "job" in data else [f"role:{data['role']}"]
    else:
        yield f"expired:{data['signal']}"


def _fold(old: Trouble | None, event: Line, key: str) -> Trouble | None:
    data, (kind, _, name) = event.data, key.partition(":")
    new = Trouble(kind, name, event.at, times=(old.times if old else 0) + 1)
    if event.name == "trouble.raised":
        return new._replace(text=str(data["text"]))
    if event.name == "signal.skipped":
        return new._replace(
            text=f"A chain of signals stopped after {MAX_HOPS} hops, before: {data.get('title')}"
        )
    if event.name == "signal.expired":
        # A second clone's word on an expiry that is settled does not bring it back.
        return (
            old if old and old.text == "settled" else new._replace(text=str(data.get("title", "")), times=1)
        )
    if data.get("outcome") in FAILURES:
        reason = f"{data['outcome']}: {data['reason']}" if data.get("reason") else data["outcome"]
        return _failed(old, new._replace(text=reason, run=str(data.get("run", ""))), data["outcome"])
    if data.get("outcome") == "skipped":
        return old
    return new._replace(times=0, text="" if event.name == "signal.reopened" else "settled")


def _failed(old: Trouble | None, new: Trouble, outcome: str) -> Trouble:
    """A blocked slot is no further failure, so the two are never counted together."""
    if outcome != "blocked":
        return new._replace(failure=new.text, times=new.times if old and old.failure else 1)
    if old and old.failure:
        return old._replace(text=f"{one_line(old.failure, 100).rstrip('.')}. Since then {new.text}")
    return new


_SIGNAL_EVENTS = ("signal.expired", "signal.skipped", "signal.reopened", "signal.closed")
_EVENTS = (*_SIGNAL_EVENTS, "slot.ended", "run.ended", "trouble.raised", "trouble.dismissed")
TROUBLES = UntypedTopic("troubles", _EVENTS, _keys, _fold, lambda trouble: trouble.times > 0)
