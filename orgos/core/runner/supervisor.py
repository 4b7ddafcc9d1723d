"""Starts a program in a group of its own, and ends that group when the scheduler lets go of a pipe.

The pipe closes even under `kill -9`, so no agent outlives its scheduler. The supervisor holds the run's lock
until the group is gone. It runs as a script, and imports nothing of orgos.
"""

import os
import select
import signal
import subprocess
import sys
import time
from collections import namedtuple
from contextlib import suppress

_CAUGHT = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# SIGINT comes first, since an agent CLI then still reports what it spent.
_GRACE_SECONDS = {signal.SIGINT: 5.0, signal.SIGTERM: 2.0, signal.SIGKILL: 1.0}
_LEFTOVER_SECONDS = 0.2  # for what a program that had ended already left behind
_FOLLOW_SECONDS = 1.0  # for its children, once a signal has ended the program
_POLL_SECONDS = 0.02
_PROBE = 0  # the signal that only asks whether a group is there
# Exit codes, as a shell gives them.
_CANNOT_START = 127
_KILLED_BY_SIGNAL = 128

# `typing` and `pathlib` are left out, since importing them would delay the start of every run.
_Process = namedtuple("_Process", "pid parent group")


def main(lifeline: int, argv: list[str]) -> int:
    # A handler, unlike an inherited "ignore", is reset in the child, which can then be interrupted.
    for number in _CAUGHT:
        signal.signal(number, signal.default_int_handler)
    try:
        child = subprocess.Popen(argv, process_group=0)
    except OSError as error:
        print(f"cannot start {argv[0]}: {error.strerror}. Check its name, and PATH.", file=sys.stderr)
        return _CANNOT_START
    with suppress(KeyboardInterrupt):  # which each of the caught signals now raises
        while child.poll() is None and not _has_closed(lifeline):
            pass
    for number in _CAUGHT:
        signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C must not leave the work half done
    _end_all(child)
    code = child.wait()
    if code < 0:  # Python gives minus the number of the signal that killed it
        return _KILLED_BY_SIGNAL - code
    return code


def _has_closed(lifeline: int) -> bool:
    """Waits a moment. Nothing is ever written to the pipe, so it is readable only once it has closed."""
    readable, _, _ = select.select([lifeline], [], [], _POLL_SECONDS)
    return bool(readable)


def _end_all(child: "subprocess.Popen[bytes]") -> None:
    """Send ever harder signals, until no group of the program or of its descendants is left."""
    groups = {child.pid}
    for number, grace in _GRACE_SECONDS.items():
        running = child.poll() is None
        if running:  # once it has exited, its descendants have another parent and cannot be traced
            groups |= _groups_below(child.pid)
        groups = _signal_groups(groups, number)
        deadline = time.monotonic() + (grace if running else _LEFTOVER_SECONDS)
        while groups and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            if running and child.poll() is not None:
                running = False
                deadline = min(deadline, time.monotonic() + _FOLLOW_SECONDS)
            groups = _signal_groups(groups, _PROBE)


def _signal_groups(groups: set[int], number: int) -> set[int]:
    """Send the signal to each group, and return those that were still there to get it."""
    reached = set()
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)
            reached.add(group)
    return reached


def _groups_below(top: int) -> set[int]:
    """The groups that its descendants lead. Agent CLIs start each shell command in one of its own."""
    # A Linux container may have no `ps`.
    processes = _read_proc() if sys.platform == "linux" else _read_ps()
    family = {top}
    while children := {process.pid for process in processes if process.parent in family} - family:
        family |= children
    return {process.group for process in processes if process.pid in family and process.group in family}


def _read_proc() -> list[_Process]:
    processes = []
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 - no pathlib here
        with suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as file:  # noqa: PTH123 - the same
            # The program's name comes first, in brackets, and may hold any character.
            after_name = file.read().rpartition(b")")[2]
            _state, parent, group, *_ = after_name.split()
            processes.append(_Process(pid=int(pid), parent=int(parent), group=int(group)))
    return processes


def _read_ps() -> list[_Process]:
    argv = ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="]
    try:
        listing = subprocess.run(argv, capture_output=True, check=False).stdout
        return [_Process(*map(int, line.split())) for line in listing.splitlines()]
    except (OSError, ValueError):
        return []


if __name__ == "__main__":
    sys.exit(main(lifeline=int(sys.argv[1]), argv=sys.argv[2:]))
