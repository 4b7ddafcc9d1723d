"""Real processes that drive the command line without paying for its start each time: python crowd.py MODE ROLE"""

import io
import json
import os
import random
import signal
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from orgos.cli.main import run

IDLE_SECONDS = 0.3


def task(*arguments):
    out = io.StringIO()
    with redirect_stdout(out), redirect_stderr(io.StringIO()):
        code = run(["task", *arguments, "--as", sys.argv[2], "--json"])
    return None if code else json.loads(out.getvalue())


def race():
    """Claim each task that is named on standard input, and say whether that won."""
    for line in sys.stdin:
        print(int(bool(task("claim", line.strip()))), flush=True)


def work():
    """Fail one task in ten, die on one in twenty, and always die on the poison."""
    rng = random.Random(sys.argv[3])
    while True:
        held = task("claim")
        if not held:
            time.sleep(IDLE_SECONDS)
            continue
        mine = (held["id"], "--lease", held["lease"]["id"])
        luck = rng.random()
        if held["id"] == "poison" or luck < 0.05:
            os.kill(os.getpid(), signal.SIGKILL)
        if luck < 0.15:
            task("release", *mine, "--failed")
        elif task("close", *mine, "--summary", "Done."):
            with Path("closed.log").open("a") as log:
                print(held["id"], file=log)


if __name__ == "__main__":
    {"race": race, "work": work}[sys.argv[1]]()
