"""Run orgos and `kill -9` it just before its Nth change to the disk: python tests/crash.py N ARGUMENTS"""

import itertools
import os
import signal
import subprocess
import sys


def survives(root, point, *arguments):
    """False if the command was killed at that point, True if it has fewer points and finished."""
    argv = [sys.executable, "-P", __file__, str(point), *map(str, arguments)]
    done = subprocess.run(
        argv, cwd=root, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False
    )
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return done.returncode == 0


def main(point, arguments):
    from orgos.cli.main import run

    calls = itertools.count(1)

    def fatal(function):
        def counted(*args, **options):
            if next(calls) == point:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*args, **options)

        return counted

    # Every write ends in an fsync, so dying before each of these leaves every state that a kill can.
    for name in ("fsync", "link", "rename", "replace"):
        setattr(os, name, fatal(getattr(os, name)))
    return run(arguments)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
