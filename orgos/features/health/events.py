"""The events of the health and heartbeat jobs."""

from typing import Annotated, Literal

from orgos.core.signals.events import Sending
from orgos.files.events import ActorId
from orgos.files.stored import Key

Metric = Literal["disk", "load", "zombies", "memory"]
Readings = dict[Metric, float]


class HealthMeasured(Sending, name="health.measured"):
    """A reading that the system did not give is absent. It sends a signal where a threshold is newly crossed."""

    machine: str
    disk: float | None = None
    # Named otherwise here, since `load` is a method of every stored record.
    cpu_load: Annotated[float | None, Key("load")] = None
    zombies: float | None = None
    memory: float | None = None
    over: tuple[Metric, ...] = ()  # those that are over their thresholds

    def reading(self, metric: Metric) -> float | None:
        readings = {"disk": self.disk, "load": self.cpu_load, "zombies": self.zombies, "memory": self.memory}
        return readings[metric]


class HeartbeatReported(Sending, name="heartbeat.reported"):
    """A heartbeat found something amiss."""

    role: ActorId
    run: str
