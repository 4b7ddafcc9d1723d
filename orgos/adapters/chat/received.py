"""What the journal knows of the founder's messages."""

from orgos.adapters.chat.events import ChatListening, ChatReceived, Effect, ReadPosition
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.snapshot import Snapshot
from orgos.files.ledger import Topic

# The channel of each message that has been dealt with and confirmed.
_RECEIVED: Topic[str, ChatReceived] = Topic(
    name="chat received",
    events=(ChatReceived,),
    keys=lambda event: [event.via],
    fold=lambda channel, event, message: channel or event.channel,
    live=lambda channel: False,  # each is only ever looked up by its key
)
# Each message that has had an effect, and each signal that it sent, with that message.
_EFFECTS: Topic[str, Effect] = Topic(
    name="chat effects",
    events=(Effect,),
    keys=lambda event: [event.via, *(draft.id for draft in event.sends)],
    fold=lambda message, event, key: message or event.via,
    live=lambda message: False,
)
_POSITIONS: Topic[int, ReadPosition] = Topic(
    name="chat positions",
    events=(ChatListening, ChatReceived),
    keys=lambda event: [event.source] if event.source else [],
    fold=lambda position, event, source: max(position or 0, event.position or 0),
)


def is_journalled(snap: Snapshot, message_id: str) -> bool:
    return snap.ledger.get(_RECEIVED, message_id) is not None


def has_had_effect(snap: Snapshot, message_id: str) -> bool:
    return bool(snap.ledger.get(_EFFECTS, message_id))


def channel_of(snap: Snapshot, message_id: str) -> str | None:
    return snap.ledger.get(_RECEIVED, message_id) if message_id else None


def read_position(snap: Snapshot, discord_channel: str) -> int | None:
    """How far a Discord channel has been read, or None before the first look."""
    return snap.ledger.live(_POSITIONS).get(discord_channel)


def origin_channel(snap: Snapshot, signal: Signal) -> str | None:
    """The channel in which the founder began, or last took up, the exchange that this signal is part of."""
    for link in (signal.cause, signal.thread, signal.id):
        if link and (message_id := snap.ledger.get(_EFFECTS, link)):
            return snap.ledger.get(_RECEIVED, message_id)
    return None
