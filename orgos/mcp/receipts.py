"""The tool that shows what a run did. Undoing one is for the founder, and so is no tool."""

from typing import Annotated

from pydantic import Field

from orgos.core.runner import tick
from orgos.core.schedule import runs
from orgos.features.receipts import receipt, showing
from orgos.mcp.toolset import Toolset, read_only

_DIFF_LIMIT = 40_000  # characters


class ReceiptTools(Toolset):
    @read_only
    def runs_show(
        self,
        *,
        id: Annotated[str, Field(description="A run's id, or how it starts.")],
        diff: Annotated[bool, Field(description="Add the changes to its files, line by line.")] = False,
    ) -> object:
        """How a run ended, and its receipt: the files, commits, signals, tasks and decisions that it changed."""
        with self.company.read() as snap:
            run = tick.for_display(snap, runs.find(snap, id))
            made = receipt.of_run(snap, run)
            shown = {**runs.as_json(snap, run), "output": run.output, "receipt": receipt.as_json(snap, made)}
            if not diff:
                return shown
            lines = showing.diff(snap, made)
        if len(lines) > _DIFF_LIMIT:
            lines = f"{lines[:_DIFF_LIMIT]}\n(Cut here. The whole: orgos runs show {run.id} --diff)"
        return {**shown, "diff": lines}
