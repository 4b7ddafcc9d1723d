"""Starts a program in a group of its own, and ends that group when the scheduler lets go of a pipe.

The pipe closes even under `kill -9`, so no agent outlives its scheduler. The keeper holds the run's lock
until the group is gone. It runs as a script, and imports nothing of orgos.
"""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

_CAUGHT = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE = {signal.SIGINT: 5.0, signal.SIGTERM: 2.0, signal.SIGKILL: 1.0}


def main(lifeline: int, argv: list[str]) -> int:
    # A handler, unlike an inherited "ignore", is reset in the child, which can then be interrupted.
    for number in _CAUGHT:
        signal.signal(number, signal.default_int_handler)
    try:
        child = subprocess.Popen(argv, process_group=0)
    except OSError as error:
        print(f"cannot start {argv[0]}: {error.strerror}. Check its name, and PATH.", file=sys.stderr)
        return 127
    with suppress(KeyboardInterrupt):
        while child.poll() is None and not select.select([lifeline], [], [], 0.02)[0]:
            pass
    for number in _CAUGHT:
        signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C must not leave the work half done
    _end(child)
    code = child.wait()
    return code if code >= 0 else 128 - code


def _end(child: "subprocess.Popen[bytes]") -> None:
    """SIGINT first: an agent CLI then still reports what it spent."""
    groups = {child.pid}
    for number, grace in _GRACE.items():
        running = child.poll() is None
        groups = _signal(groups | (_groups_below(child.pid) if running else set()), number)
        deadline = time.monotonic() + (grace if running else 0.2)
        while groups and time.monotonic() < deadline:
            time.sleep(0.02)
            if running and child.poll() is not None:
                running, deadline = False, min(deadline, time.monotonic() + 1)
            groups = _signal(groups, 0)


def _signal(groups: set[int], number: int) -> set[int]:
    """The groups that were still there to get it."""
    reached = set()
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
            reached.add(group)
    return reached


def _groups_below(top: int) -> set[int]:
    """The groups that its descendants lead. Agent CLIs start each shell command in one of its own."""
    table, family = _processes(), {top}
    while born := {pid for pid, parent, _ in table if parent in family} - family:
        family |= born
    return {group for pid, _, group in table if pid in family and group in family}


def _processes() -> list[tuple[int, ...]]:
    """Each process's id, parent and group."""
    rows: list[tuple[int, ...]] = []
    if sys.platform == "linux":  # where a container may have no `ps`
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as file:
                _, parent, group = file.read().rpartition(b")")[2].split()[:3]
                rows.append((int(pid), int(parent), int(group)))
    else:
        with suppress(OSError, ValueError):
            listing = subprocess.run(
                ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], capture_output=True
            )
            rows = [tuple(map(int, line.split())) for line in listing.stdout.splitlines()]
    return rows


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
