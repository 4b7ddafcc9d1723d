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
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state.keys import FileKeys, FileKind
        from orgos.features.gate import settings

        yield FileKeys(FileKind("gates", "protocols/gates.yaml"), settings.Gates)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if (snap.root / "protocols").exists():
            from orgos.features.gate import settings

            yield from settings.problems(snap)

    @override
    def run_started(self, tx: Transaction, run: Run) -> None:
        from orgos.features.gate import watch

        watch.started(tx, run)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.gate import watch

        watch.ended(tx, run)
