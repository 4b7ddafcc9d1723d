"""`orgos runs stop` and `orgos runs retry`."""

import click

from orgos.cli.base import Call, command, completing
from orgos.cli.running import show_result, stoppable
from orgos.core.runner import control, tick
from orgos.core.schedule import runs

_complete_running = completing(lambda snap: [run.id for run in tick.running(snap)])


@command()
@click.argument("run_id", metavar="ID", shell_complete=_complete_running)
def stop(call: Call, run_id: str) -> None:
    """Stop a run, whichever process started it.

    ID may be a role or a job that is running. The run ends as interrupted, with what it has cost so far.
    A role may stop the runs of those that report to it.

    Example:
      orgos runs stop cto-3fa9
      orgos runs stop cto
    """
    stopped = control.stop(call.company, run_id, call.actor())
    with call.read() as snap:
        call.show(runs.as_json(snap, stopped), control.describe_stop(snap, stopped))


@command()
@click.argument("run_id", metavar="ID")
def retry(call: Call, run_id: str) -> None:
    """Run it again, with the same job and prompt.

    It prints the result, and exits 1 unless the outcome is ok. A job's slot takes the new outcome.

    Example:
      orgos runs retry cto-3fa9
    """
    identity = call.actor()
    with stoppable():
        ended = control.retry(call.company, run_id, identity)
    show_result(call, ended)
