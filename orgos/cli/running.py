"""What the commands that wait for runs share."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from orgos.cli.base import Call, say
from orgos.core.runner import logs
from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run


@contextmanager
def stoppable() -> Iterator[None]:
    """Let SIGTERM end runs as tidily as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield  # only the main thread may set a handler
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def show_result(call: Call, ended: Run) -> None:
    """Print a run's output and outcome, and exit 1 unless that is ok."""
    # The journal has only the end of the output.
    output = logs.read_output(runs.folder(call.company.own, ended.id)) or ended.output
    with call.read() as snap:
        call.show({**runs.as_json(snap, ended), "output": output}, output)
    outcome = f"{ended.id}: {ended.outcome}"
    say(f"{outcome}: {ended.reason}" if ended.reason else outcome)
    click.get_current_context().exit(0 if ended.outcome == "ok" else 1)
