"""The one event of metrics."""

from orgos.core.signals.events import Sending


class MetricsCrossed(Sending, name="metrics.crossed"):
    """A figure has crossed its threshold, or recovered."""

    over: tuple[str, ...] = ()  # all the figures that are now past theirs
