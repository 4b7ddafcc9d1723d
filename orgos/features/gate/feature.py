"""All that the gate feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem


class Gate(Feature):
    """Holds an agent's tool call that cannot be undone, and reports protected files that change during a run.

    The calls come through `orgos gate hook`, which goes straight to judge.py and loads no feature.
    """

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state.keys import FileKeys
        from orgos.features.decisions.doors import GATES
        from orgos.features.gate import settings

        yield FileKeys(GATES, settings.Gates)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if (snap.root / "protocols").exists():
            from orgos.features.gate import settings

            yield from settings.problems(snap)

    @override
    def run_started(self, tx: Transaction, run: Run) -> None:
        from orgos.features.gate import watch

        watch.take_baseline(tx, run)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.gate import watch

        watch.report_changes(tx, run)
