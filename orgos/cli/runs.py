"""`orgos tick`, `orgos run` and `orgos runs`."""

import click

from orgos.cli import run_control
from orgos.cli.base import Call, Listing, command, complete_role, table, text_or_stdin
from orgos.cli.receipts import undo_
from orgos.cli.running import show_result, stoppable
from orgos.core.runner import logs, tick
from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.files import records, text


@command("tick")
def tick_(call: Call) -> None:
    """Do all that is due, wait for it, and exit.

    It expires and routes signals, and runs the jobs that are due. Call it every minute from cron, or use
    `orgos serve`. It prints only the runs that it made, and exits 0 whatever came of them.

    Example:
      orgos tick
    """
    with stoppable():
        ended = tick.tick(call.company)
    with call.read() as snap:
        call.show({"runs": [runs.as_json(snap, run) for run in ended]}, _table(snap, ended, ""))


@command()
@click.argument("role", shell_complete=complete_role)
@click.option("--prompt", default="", metavar="TEXT", help="A job for this run; - reads standard input.")
def run(call: Call, role: str, prompt: str) -> None:
    """Run a role now, and print its result.

    A role may run those that report to it. Exits 1 unless the outcome is ok.

    Example:
      orgos run cto --prompt 'Why did the build fail?'
    """
    with stoppable():
        ended = tick.run_now(call.company, role, text_or_stdin(prompt), call.identity)
    show_result(call, ended)


@click.group("runs", cls=Listing)
@click.option("--job", metavar="NAME", help="Only this job's.")
@click.option("--role", metavar="ROLE", shell_complete=complete_role, help="Only this role's.")
@click.option("--since", metavar="WHEN", help="A duration back from now, or a time.")
def runs_(call: Call, *, job: str | None, role: str | None, since: str | None) -> None:
    """List runs and missed slots, oldest first.

    Example:
      orgos runs --since 2d
      orgos runs show cto-3fa9
    """
    with call.read() as snap:
        start = 0.0
        if since:
            start = records.convert(records.Deadline, since, "--since").back(snap.zone, snap.now)
        if role:
            role = snap.team.role(role).id
        rows = [
            tick.for_display(snap, row)
            for row in runs.history(snap, start, job=job, role=role)
            if job in (None, row.job) and role in (None, row.role)
        ]
        # A history may be long, so only the form that was asked for is built.
        words = "" if call.json else _table(snap, rows, empty="No runs yet. They start with: orgos tick")
        call.show(lambda: [runs.as_json(snap, row) for row in rows], words)


@runs_.command()
@click.argument("run_id", metavar="ID")
@click.option("--diff", is_flag=True, help="Show the changes to its files line by line, in place of its log.")
def show(call: Call, run_id: str, *, diff: bool) -> None:
    """Show one run, its receipt and its log.

    The receipt lists the files, commits, signals, tasks and decisions that the run changed. Logs and the copies
    of files stay in .orgos/, on the machine that made the run.

    Example:
      orgos runs show cto-3fa9
    """
    from orgos.features.receipts import receipt, showing

    with call.read() as snap:
        shown = tick.for_display(snap, runs.find(snap, run_id))
        log = logs.read_log(runs.folder(snap.clone.own, shown.id))
        fields = runs.as_json(snap, shown)
        made = receipt.of_run(snap, shown)
        receipt_json = receipt.as_json(snap, made)
        receipt_words = showing.describe(snap, made)
        changed_lines = showing.diff(snap, made) if diff else None
    extras = {name: value for name, value in shown.data.items() if name not in fields}
    facts = {**fields, **extras}
    lines = [f"{name}: {_in_words(value)}" for name, value in facts.items() if value not in (None, "", [])]
    data = {**fields, "data": shown.data, "output": shown.output, "log": log, "receipt": receipt_json}
    ending = log or shown.output
    if changed_lines is not None:
        data["diff"] = ending = changed_lines
    call.show(data, "\n".join([*lines, "", receipt_words, "", ending]))


def _in_words(value: object) -> str:
    """A value of the journal, without Python's brackets and quotes."""
    if isinstance(value, list | tuple):
        return ", ".join(map(_in_words, value))
    if isinstance(value, dict):
        return ", ".join(f"{name} {_in_words(inner)}" for name, inner in value.items())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


runs_.add_command(undo_)
runs_.add_command(run_control.stop)
runs_.add_command(run_control.retry)


def _table(snap: Snapshot, rows: list[Run], empty: str) -> str:
    headings = ("id", "when", "job", "role", "outcome", "tokens", "cost", "")
    return table(headings, (_cells(snap, row) for row in rows), empty)


def _cells(snap: Snapshot, row: Run) -> tuple[object, ...]:
    return (
        "" if row.outcome == "missed" else row.id,  # a missed slot has no run for `runs show`
        snap.when(row.listed_at),
        row.job or f"({row.why})",
        row.role or None,
        row.outcome or "running",
        row.tokens,
        None if row.cost_usd is None else f"${row.cost_usd:.2f}",
        text.one_line(row.reason, limit=80),
    )
