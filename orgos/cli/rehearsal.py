"""`orgos rehearse`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from orgos.cli.base import Call, command, table
from orgos.features.brakes import limits
from orgos.files import text

if TYPE_CHECKING:
    from orgos.features.rehearsal.report import Report, RoleRow


@command()
@click.option(
    "--days", default=7, show_default=True, type=click.IntRange(min=1, max=92), help="How far ahead."
)
def rehearse(call: Call, days: int) -> None:
    """Play the days ahead, and find what will go wrong.

    It uses the real scheduler on a clock of its own, calls no model and changes nothing. The worst case
    is that every turn has work and runs to its caps.

    Example:
      orgos rehearse --days 7
    """
    from orgos.features.rehearsal import report

    rehearsed = report.rehearse(call.company, days)
    call.show(rehearsed, _page(rehearsed, days))


def _page(rehearsed: Report, days: int) -> str:
    made = sum(row["runs"] for row in rehearsed["roles"])
    idle = sum(run["outcome"] == "skipped" for run in rehearsed["runs"])
    summary = f"{text.count(made, 'agent run')}, and {idle} skipped for no work"
    roles = table(
        ("role", "runs", "cost", "worst case"), map(_role_cells, rehearsed["roles"]), "There is no role."
    )
    findings = [f"{finding['kind']}: {finding['message']}" for finding in rehearsed["findings"]]
    return "\n\n".join(
        [f"The next {text.count(days, 'day')}: {summary}.", roles, "\n".join(findings) or "No findings."]
    )


def _role_cells(row: RoleRow) -> tuple[object, ...]:
    cost = "unknown" if row["runs"] else "-"
    if row["cost_usd"] is not None:
        cost = limits.show("usd", row["cost_usd"])
    worst_case = [
        f"unlimited {measure}" if amount is None else limits.show(measure, amount)
        for measure, amount in row["worst_case"].items()
    ]
    return row["role"], row["runs"], cost, ", ".join(worst_case)
