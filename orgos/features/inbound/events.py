"""The event of an inbound hook."""

from orgos.core.signals.events import Sending


class InboundReceived(Sending, name="inbound.received"):
    """A delivery was accepted. It carries the signal, so a crash leaves both or neither."""

    hook: str
    delivery: str  # a digest, which is the same for each repeat of it
