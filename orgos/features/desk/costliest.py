"""The attention report's line on the role that cost most for least."""

from typing import TypedDict

from orgos.core.state.snapshot import command
from orgos.files.text import count, inline


class CostliestRole(TypedDict):
    role: str
    cost_usd: float | None
    runs: int
    failed: int
    results: int  # signals consumed, deliverables filed and tasks done


def describe(costliest: CostliestRole) -> str:
    role = inline(costliest["role"])
    runs = count(costliest["runs"], "run")
    cost = costliest["cost_usd"]
    spent = f"{runs} of unknown cost" if cost is None else f"${cost:,.2f} in {runs}"
    if costliest["failed"]:
        spent += f" ({costliest['failed']} failed)"
    results = count(costliest["results"], "result")
    see_more = command("role show", role)
    return f"**{role}**: {spent}, for {results} (signals consumed, deliverables and tasks done). `{see_more}`"
