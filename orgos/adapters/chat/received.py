"""What the journal knows of the founder's messages."""

from collections.abc import Iterator

from orgos.core.signals.lifecycle import Signal
from orgos.core.state.snapshot import Snapshot
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic


def _caused(event: Line) -> Iterator[str]:
    yield event.data["via"]
    yield from (draft["id"] for draft in event.data.get("sends", ()))


# The channel of each message that has been dealt with and confirmed.
RECEIVED: UntypedTopic[str] = UntypedTopic(
    "chat received",
    ("chat.received",),
    lambda event: [event.data["via"]],
    lambda first, event, key: first or str(event.data["channel"]),
    lambda channel: False,
)
# Each message that has had an effect, and each signal that it sent, with that message.
EFFECTS: UntypedTopic[str] = UntypedTopic(
    "chat effects",
    ("chat.received",),
    _caused,
    lambda first, event, key: first or str(event.data["via"]),
    lambda message: False,
    carrying="via",
)
# How far each Discord channel has been read.
POSITIONS: UntypedTopic[int] = UntypedTopic(
    "chat positions",
    ("chat.listening", "chat.received"),
    lambda event: [event.data["source"]] if "source" in event.data else [],
    lambda last, event, key: max(last or 0, int(event.data["position"])),
)


def origin(snap: Snapshot, signal: Signal) -> str | None:
    """The channel in which the founder began, or last took up, the exchange that this signal is part of."""
    links = filter(None, (signal.cause, signal.thread, signal.id))
    message = next(filter(None, (snap.ledger.get(EFFECTS, link) for link in links)), None)
    return message and snap.ledger.get(RECEIVED, message)
