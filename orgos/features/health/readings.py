"""Measuring the machine that orgos runs on."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from orgos.features.health.events import Metric, Readings

UNITS: dict[Metric, str] = {
    "disk": "% full",
    "memory": "% in use",
    "load": " a core",
    "zombies": " processes",
}
_MEMINFO = Path("/proc/meminfo")


def measure(root: Path) -> Readings:
    """A reading that this system does not give is left out."""
    _, _, load_of_15_minutes = os.getloadavg()
    readings: Readings = {"disk": _disk_percent(root), "load": load_of_15_minutes / (os.cpu_count() or 1)}
    # They come one at a time, so that the first is kept where the second fails.
    with suppress(OSError, ValueError, KeyError):
        readings.update(_linux_readings() if _MEMINFO.exists() else _macos_readings())
    return {metric: round(reading, 1) for metric, reading in readings.items()}


def _disk_percent(root: Path) -> float:
    """As `df` gives it: blocks that are reserved for root count as neither used nor free."""
    disk = os.statvfs(root)
    used = disk.f_blocks - disk.f_bfree
    return 100 * used / max(used + disk.f_bavail, 1)


def _linux_readings() -> Iterator[tuple[Metric, float]]:
    zombies = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended meanwhile
            # The state follows the program's name, which is in brackets and may hold any character.
            _, _, after_name = (process / "stat").read_bytes().rpartition(b") ")
            if after_name.startswith(b"Z"):
                zombies += 1
    yield "zombies", zombies
    memory = dict(re.findall(r"(\w+):\s+(\d+)", _MEMINFO.read_text()))
    yield "memory", 100 - 100 * int(memory["MemAvailable"]) / int(memory["MemTotal"])


def _macos_readings() -> Iterator[tuple[Metric, float]]:
    import subprocess

    def output(*argv: str) -> str:
        return subprocess.run(argv, capture_output=True, text=True, check=False).stdout

    states = output("/bin/ps", "-axo", "stat=").split()
    yield "zombies", sum(state.startswith("Z") for state in states)
    percent_free = int(output("/usr/sbin/sysctl", "-n", "kern.memorystatus_level"))
    yield "memory", 100 - percent_free
