"""Run the chat's part of a tick again and again, killed after each next step, until it ends by itself.

A step is a request to a service, a journal line or a new file. Prints how many processes were killed.
"""

import os
import signal
import threading
from itertools import count
from pathlib import Path

from orgos import opening
from orgos.adapters.chat import commands, http, ticks  # noqa: F401 (imported once, before the forks)
from orgos.files import write


def exchange(steps):
    taken = count(1)

    def fatal(step):
        def call(*arguments, **options):
            result = step(*arguments, **options)
            if next(taken) == steps:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return call

    http.request, write.append, write.create = map(fatal, (http.request, write.append, write.create))
    ticks.PATIENCE = 120
    ticks.receive_and_send(opening.open_company())
    ticks.finish_sending(opening.open_company())
    assert threading.active_count() == 1
    os._exit(0)


def journalled():
    return sum(file.stat().st_size for file in Path("company/journal").glob("*/*.jsonl"))


if __name__ == "__main__":
    http._client()
    steps = 1
    for killed in range(500):
        before = journalled()
        if not (child := os.fork()):
            exchange(steps)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code != -signal.SIGKILL:
            print(killed)
            raise SystemExit(code)
        steps = 1 if journalled() > before else steps + 1
    raise SystemExit("it never ended")
