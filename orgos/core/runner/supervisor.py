"""Starts a program in a group of its own, and ends that group when the scheduler lets go of a pipe.

The pipe closes even under `kill -9`, so no agent outlives its scheduler. The supervisor holds the run's lock
until the group is gone. It runs as a script, and imports nothing of orgos. Should it be killed itself, it leaves
a note in the run's folder by which `end_orphan` finds the program.
"""

import os
import select
import signal
import subprocess
import sys
import time
from collections import namedtuple
from collections.abc import Callable
from contextlib import suppress

_CAUGHT = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# SIGINT comes first, since an agent CLI then still reports what it spent.
_GRACE_SECONDS = {signal.SIGINT: 5.0, signal.SIGTERM: 2.0, signal.SIGKILL: 1.0}
_LEFTOVER_SECONDS = 0.2  # for what a program that had ended already left behind
_FOLLOW_SECONDS = 1.0  # for its children, once a signal has ended the program
_POLL_SECONDS = 0.02
_PROBE = 0  # the signal that only asks whether a group is there
_PID_FILE = "pid"  # in the run's folder, for as long as the program may live
_PIPE_BYTES = 1024 * 1024  # more than a pipe holds
_LONGEST_WORD = 7  # of the program's last output that is kept; a secret is longer
_START_TIME_FIELD = 19  # of /proc/PID/stat, counted from the one after the name
# Exit codes, as a shell gives them.
_CANNOT_START = 127
_KILLED_BY_SIGNAL = 128

# `typing` and `pathlib` are left out, since importing them would delay the start of every run.
_Process = namedtuple("_Process", "pid parent group")


def main(lifeline: int, output: int, folder: str, argv: list[str]) -> int:
    """`output` is the reading end of the program's standard output, which is the scheduler's while it lives."""
    scheduler = os.getppid()
    # A handler, unlike an inherited "ignore", is reset in the child, which can then be interrupted.
    for number in _CAUGHT:
        signal.signal(number, signal.default_int_handler)
    try:
        child = subprocess.Popen(argv, process_group=0)
    except OSError as error:
        remedy = "Check its name, and PATH."
        if isinstance(error, PermissionError):
            remedy = "Make it executable, with chmod +x."
        print(f"cannot start {argv[0]}: {error.strerror}. {remedy}", file=sys.stderr)
        return _CANNOT_START
    with suppress(KeyboardInterrupt):  # which each of the caught signals now raises
        _append(f"{folder}/{_PID_FILE}", f"{child.pid} {_birth(child.pid)}")
        while child.poll() is None and not _has_closed(lifeline):
            pass
    for number in _CAUGHT:
        signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C must not leave the work half done
    _end_all(child.pid, lambda: child.poll() is None, _GRACE_SECONDS)
    code = child.wait()
    _remove_pid_file(folder)
    if os.getppid() != scheduler:
        _log_last_figures(output, folder)
    if code < 0:  # Python gives minus the number of the signal that killed it
        return _KILLED_BY_SIGNAL - code
    return code


def end_orphan(folder: str, *, gently: bool) -> bool:
    """End the program of a supervisor that has gone without doing so. False if there was none."""
    try:
        number, _, birth = _read(f"{folder}/{_PID_FILE}").partition(" ")
        pid = int(number)
    except (OSError, ValueError):
        return False

    def is_running() -> bool:
        """After a restart of the machine, the number may be an innocent process's."""
        return bool(birth) and _birth(pid) == birth

    if is_running():
        at_once = {signal.SIGKILL: _GRACE_SECONDS[signal.SIGKILL]}
        _end_all(pid, is_running, _GRACE_SECONDS if gently else at_once)
    _remove_pid_file(folder)
    return True


def _has_closed(lifeline: int) -> bool:
    """Waits a moment. Nothing is ever written to the pipe, so it is readable only once it has closed."""
    readable, _, _ = select.select([lifeline], [], [], _POLL_SECONDS)
    return bool(readable)


def _end_all(pid: int, is_running: Callable[[], bool], graces: dict[signal.Signals, float]) -> None:
    """Send ever harder signals, until no group of the program or of its descendants is left."""
    groups = {pid}
    for number, grace in graces.items():
        running = is_running()
        if running:  # once it has exited, its descendants have another parent and cannot be traced
            groups |= _groups_below(pid)
        groups = _signal_groups(groups, number)
        deadline = time.monotonic() + (grace if running else _LEFTOVER_SECONDS)
        while groups and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            if running and not is_running():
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
        with suppress(OSError, ValueError):
            _state, parent, group, *_ = _read_stat(int(pid))
            processes.append(_Process(pid=int(pid), parent=int(parent), group=int(group)))
    return processes


def _read_stat(pid: int) -> list[str]:
    # The program's name comes first, in brackets, and may hold any character.
    return _read(f"/proc/{pid}/stat").rpartition(")")[2].split()


def _read_ps() -> list[_Process]:
    argv = ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="]
    try:
        listing = subprocess.run(argv, capture_output=True, check=False).stdout
        return [_Process(*map(int, line.split())) for line in listing.splitlines()]
    except (OSError, ValueError):
        return []


def _birth(pid: int) -> str:
    """What tells this process from any other that has had its number. Empty once it has ended."""
    try:
        if sys.platform == "linux":
            fields = _read_stat(pid)
            state = fields[0]
            started = _read("/proc/sys/kernel/random/boot_id").strip() + fields[_START_TIME_FIELD]
        else:
            argv = ["/bin/ps", "-o", "state=", "-o", "lstart=", "-p", str(pid)]
            # With an environment of its own, it prints a time in the same way for every caller.
            listing = subprocess.run(argv, capture_output=True, text=True, env={"TZ": "UTC"}, check=False)
            state, started = listing.stdout.strip().split(maxsplit=1)
    except (OSError, ValueError, IndexError):
        return ""
    is_zombie = state.startswith("Z")
    return "" if is_zombie else started


def _log_last_figures(output: int, folder: str) -> None:
    """An agent CLI says what it spent as it stops, and a scheduler that was killed is not there to log it.

    Only the figures are logged, since the supervisor does not know which words are secret.
    """
    import json

    def without_words(fields: dict[str, object]) -> dict[str, object]:
        return {key: value for key, value in fields.items() if _is_figure(value)}

    os.set_blocking(output, False)
    with suppress(BlockingIOError):
        for line in os.read(output, _PIPE_BYTES).splitlines():
            with suppress(ValueError, RecursionError):
                figures = json.loads(line, object_hook=without_words)
                if isinstance(figures, dict):
                    _append(f"{folder}/log", f"\n{json.dumps(figures)}\n")


def _is_figure(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= _LONGEST_WORD
    return isinstance(value, int | float | dict)


def _read(path: str) -> str:
    with open(path, errors="replace") as file:  # noqa: PTH123 - no pathlib here
        return file.read()


def _append(path: str, text: str) -> None:
    """A full disk, or a folder that has moved, must not keep the supervisor from its work."""
    with suppress(OSError), open(path, "a") as file:  # noqa: PTH123 - no pathlib here
        file.write(text)


def _remove_pid_file(folder: str) -> None:
    with suppress(OSError):
        os.unlink(f"{folder}/{_PID_FILE}")  # noqa: PTH108 - no pathlib here


if __name__ == "__main__":
    sys.exit(main(lifeline=int(sys.argv[1]), output=int(sys.argv[2]), folder=sys.argv[3], argv=sys.argv[4:]))
