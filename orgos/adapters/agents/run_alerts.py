"""Telling the founder what was amiss in a run, although the run itself may have gone well."""

from orgos.adapters.agents import worktree
from orgos.adapters.agents.events import RunnerReport
from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run, read_data
from orgos.core.state import alerts
from orgos.core.state.transaction import Transaction
from orgos.files import text

GATE_REMEDY = "Check the CLI's version, 'args' and hook settings."
UNASKED_REMEDY = "Set its agent to ask before every tool call."
_WARNINGS_LENGTH = 400


def raise_alerts(tx: Transaction, run: Run) -> None:
    report = read_data(tx, run, RunnerReport)
    if report.gate == "missing":
        message = f"The gate did not load in run {run.id}, so nothing that {run.role} did was checked."
        alerts.raise_alert(tx, f"ungated-{run.role}", f"{message} {GATE_REMEDY}")
    if report.ungated:
        tools = text.one_line(", ".join(report.ungated), _WARNINGS_LENGTH)
        message = f"In run {run.id}, {run.role} used tools that the gate never saw: {tools}."
        alerts.raise_alert(tx, f"unasked-{run.role}", f"{message} {UNASKED_REMEDY}")
    if report.warnings:
        warnings = text.one_line("; ".join(report.warnings), _WARNINGS_LENGTH)
        alerts.raise_alert(tx, f"runner-{run.role}", f"In run {run.id}, {warnings}")
    elif run.role and run.outcome == "ok":
        alerts.clear(tx, f"runner-{run.role}")
    # By its mark and not by the run's data, which a run that died with its scheduler does not have.
    folder = runs.folder(tx.clone.own, run.id)
    if (folder / worktree.MARK).is_file():
        path = text.read(folder, worktree.MARK)
        alerts.raise_alert(
            tx, f"worktree-{run.id}", f"Run {run.id} left its worktree, with any unsaved work: {path}"
        )
