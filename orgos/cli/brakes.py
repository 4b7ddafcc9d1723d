"""`orgos pause`, `resume` and `costs`."""

from collections.abc import Callable

import click

from orgos.cli.base import Call, command, complete_role, completing, say, table
from orgos.core.schedule import jobs
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import limits, pauses, spend
from orgos.features.brakes.spend import CostRow
from orgos.features.brakes.state import brakes_as_json
from orgos.files import text

_COST_COLUMNS = ("day", "role", "runs", "minutes", "tokens", "cost", "")
_complete_target = completing(lambda snap: [*(jobs.written(snap) or ()), *snap.team.roles])


@command()
@click.argument("name", default="", shell_complete=_complete_target)
@click.option("--reason", default="", metavar="TEXT", help="Shown in the brief while it is paused.")
def pause(call: Call, name: str, reason: str) -> None:
    """Pause a job, a role, or with no name everything.

    Runs that have started go on to their end, and signals wait. Only the founder can pause.

    Example:
      orgos pause growth-daily --reason 'Until the relaunch'
    """
    _change_brakes(call, lambda tx: pauses.pause(tx, name, reason))


@command()
@click.argument("name", default="", shell_complete=_complete_target)
def resume(call: Call, name: str) -> None:
    """Lift the pause or brakes on a job, role or runner.

    With no name it lifts the pause of everything or, where that is not on, every brake that it can. A
    budget is raised in its file instead. Only the founder can resume.

    Example:
      orgos resume growth-daily
    """
    _change_brakes(call, lambda tx: pauses.resume(tx, name))


@command()
@click.option(
    "--days", default=7, show_default=True, type=click.IntRange(min=1, max=3660), help="Counting today."
)
@click.option("--role", metavar="ROLE", shell_complete=complete_role, help="Only this role's.")
def costs(call: Call, days: int, role: str | None) -> None:
    """Show runs, tokens and dollars by role and day.

    What no run reported is unknown, never zero.

    Example:
      orgos costs --days 30 --role cto
    """
    with call.read() as snap:
        rows = spend.costs(snap, since=snap.midnight(1 - days))
        if role is not None:
            role_id = snap.team.role(role).id if role else ""
            rows = [row for row in rows if row["role"] == role_id]
        for problem in snap.journal.malformed_lines():
            say(str(problem))
    shown = [*rows, _total(rows)] if len(rows) > 1 else rows
    call.show(rows, table(_COST_COLUMNS, map(_cost_cells, shown), "No agent ran in that time."))


def _change_brakes(call: Call, change: Callable[[Transaction], str]) -> None:
    with call.act() as tx:
        message = change(tx)
        brakes = brakes_as_json(tx)
    call.show({"message": message, "brakes": brakes}, message)


def _total(rows: list[CostRow]) -> CostRow:
    tokens = [row["tokens"] for row in rows if row["tokens"] is not None]
    dollars = [row["cost_usd"] for row in rows if row["cost_usd"] is not None]
    return CostRow(
        day="total",
        role="",
        runs=sum(row["runs"] for row in rows),
        minutes=sum(row["minutes"] for row in rows),
        tokens=sum(tokens) if tokens else None,
        cost_usd=sum(dollars) if dollars else None,
        unpriced_runs=sum(row["unpriced_runs"] for row in rows),
    )


def _cost_cells(row: CostRow) -> tuple[object, ...]:
    tokens = "unknown" if row["tokens"] is None else f"{row['tokens']:,}"
    cost = "unknown"
    remark = ""
    if row["cost_usd"] is not None:
        cost = limits.show("usd", row["cost_usd"])
        if row["unpriced_runs"]:
            remark = f"and {text.count(row['unpriced_runs'], 'run')} of unknown cost"
    return row["day"], row["role"], row["runs"], f"{row['minutes']:.1f}", tokens, cost, remark
