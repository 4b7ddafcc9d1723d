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

_GRACE = {signal.SIGINT: 5.0, signal.SIGTERM: 2.0, signal.SIGKILL: 1.0}


def main(lifeline: int, argv: list[str]) -> int:
    # A handler, unlike an inherited "ignore", is reset in the child, which can then be interrupted.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        child = subprocess.Popen(argv, process_group=0)
    except OSError as error:
        print(f"cannot start {argv[0]}: {error.strerror}. Check its name, and PATH.", file=sys.stderr)
        return 127
    with suppress(KeyboardInterrupt):
        while child.poll() is None and not select.select([lifeline], [], [], 0.02)[0]:
            pass
    with suppress(ProcessLookupError, PermissionError):
        for number, grace in _GRACE.items():
            os.killpg(child.pid, number)
            deadline = time.monotonic() + (grace if child.poll() is None else 0.2)
            while time.monotonic() < deadline:
                child.poll()
                os.killpg(child.pid, 0)
                time.sleep(0.02)
    code = child.wait()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
