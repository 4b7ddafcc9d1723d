"""What some runs cost, in words. What no run reported is unknown, and never zero."""

from collections.abc import Iterable, Sequence

from orgos.core.schedule.runs import Run
from orgos.files.text import count


def is_agent_run(run: Run) -> bool:
    """Whether an agent was started for it."""
    return bool(run.role) and run.outcome not in ("blocked", "skipped", "missed")


def dollars(runs: Iterable[Run]) -> float | None:
    reported = [run.cost_usd for run in runs if run.cost_usd is not None]
    return round(sum(reported), ndigits=6) if reported else None


def describe(runs: Sequence[Run]) -> str:
    """Such as "$4.20 in 12 runs, 2 of them of unknown cost"."""
    cost = dollars(runs)
    if cost is None:
        return f"{count(len(runs), 'run')} of unknown cost"
    words = f"${cost:,.2f} in {count(len(runs), 'run')}"
    if unpriced := sum(run.cost_usd is None for run in runs):
        words += f", {unpriced} of them of unknown cost"
    return words
