"""Unattended operation on a large company: python -m benchmarks.serve [--idle SECONDS] [--wakes N]

It reads /proc, so it needs Linux.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.company import ORGOS, ROLES, build, write
from benchmarks.timing import measure

# The agent's first act marks its launch. It closes its signal as a person would, to start no Python.
AGENT = """#!/bin/sh
touch "launched-$ORGOS_ROLE"
sed -i 's/^status: open/status: done/' "signals/fire-$ORGOS_ROLE.md"
"""


def wake(root: Path, role: str) -> float:
    """Seconds from saving a critical signal to its recipient's first command."""
    mark, saved = root / f"launched-{role}", time.time()
    write(root, f"signals/fire-{role}.md", f"---\nto: {role}\npriority: critical\nstatus: open\n---\nFire.\n")
    while not mark.exists():
        assert time.time() < saved + 60, f"{role} was not woken"
        time.sleep(0.02)
    time.sleep(1)
    return mark.stat().st_mtime - saved


def idle(pid: int, seconds: float) -> tuple[float, float]:
    """Per cent of a core over that time, with any children's, and the resident megabytes after it."""

    def used() -> float:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    before = used()
    time.sleep(seconds)
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return 100 * (used() - before) / seconds, pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def serving(root: Path, wakes: int, seconds: float) -> None:
    write(root, "agent.sh", AGENT)
    write(root, "company/company.yaml", "timezone: UTC\nrunners: {default: {command: [sh, agent.sh]}}\n")
    # The jobs move to a day that is not today, so that no slot disturbs the measurement.
    jobs, other_day = (root / "protocols/schedules.yaml").read_text(), (time.gmtime().tm_wday + 4) % 7
    write(root, "protocols/schedules.yaml", jobs.replace("* * *", f"* * {other_day}"))
    with subprocess.Popen([ORGOS, "serve"], cwd=root, stderr=subprocess.DEVNULL) as server:
        try:
            time.sleep(5)
            delays = [wake(root, role) for role in ROLES[:wakes]]
            print(
                f"wake      median {statistics.median(delays):.2f} s, worst {max(delays):.2f} s of {len(delays)}"
            )
            time.sleep(3)
            print("idle      {:.2f}% of a core, {:.0f} MB".format(*idle(server.pid, seconds)))
        finally:
            server.terminate()
    write(root, "protocols/schedules.yaml", jobs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idle", type=float, default=90)
    parser.add_argument("--wakes", type=int, default=21)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = build(Path(folder, "usual"))
        serving(root, options.wakes, options.idle)
        print(f"rehearse  {measure([ORGOS, 'rehearse', '--days', '7'], root, 3)}")
        jobs = (root / "protocols/schedules.yaml").read_text()
        write(root, "protocols/schedules.yaml", re.sub(r"(role|department):", r"prompt: Go, \1:", jobs))
        print(f"  all run {measure([ORGOS, 'rehearse', '--days', '7'], root, 3)}")


if __name__ == "__main__":
    main()
