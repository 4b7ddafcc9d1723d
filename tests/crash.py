"""Run orgos and `kill -9` it just after its Nth change to the disk: python tests/crash.py N ARGUMENTS"""

import os
import signal
import subprocess
import sys
import threading

CHANGES = {"fsync", "link", "rename", "replace", "unlink", "write"}
WRITERS = ("/write.py", "/pathlib.py", "/pathlib/_local.py")


def survives(root, point, *arguments):
    """False if the command was killed at that point, True if it has fewer points and finished."""
    argv = [sys.executable, __file__, str(point), *map(str, arguments)]
    done = subprocess.run(argv, cwd=root, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return done.returncode == 0


def main(point, arguments):
    from orgos.cli.main import run

    def watch(frame, event, function):
        nonlocal point
        if event == "c_return" and function.__name__ in CHANGES and frame.f_code.co_filename.endswith(WRITERS):
            point -= 1
            if not point:
                os.kill(os.getpid(), signal.SIGKILL)

    threading.setprofile(watch)
    sys.setprofile(watch)
    return run(arguments)


if __name__ == "__main__":
    sys.path.pop(0)
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
