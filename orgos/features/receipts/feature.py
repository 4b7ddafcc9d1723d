"""All that the receipts feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.receipts import PENDING_UNDO

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from orgos.core.boot.parts import Part
    from orgos.core.runner.assignment import Launch
    from orgos.core.schedule.runs import Run
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.queries import Bookmark


class Receipts(Feature):
    """Captures the files before and after each run, reports an unusual run, and finishes an undo."""

    @override
    def before_run(self, launch: Launch, workdir: Path) -> None:
        from orgos.features.receipts import captures

        captures.take_before(launch.company, launch.run.id, workdir)

    @override
    def after_run(self, launch: Launch) -> None:
        from orgos.features.receipts import captures

        captures.take_after(launch.company, launch.run.id)
        captures.prune(launch.company)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        if tx.journal_name() is None:
            return  # a rehearsal, whose runs touch no file
        from orgos.features.receipts import captures, unusual

        # A run that died with its scheduler has no second capture yet.
        captures.take_after(tx.clone, run.id, late=True)
        unusual.report(tx, run)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if tx.journal_name() and (tx.clone.own / PENDING_UNDO).exists():
            from orgos.features.receipts import restoring

            restoring.finish(tx)

    @override
    def withdrawn_on_purpose(self, snap: Snapshot, since: Bookmark) -> Iterable[str]:
        from orgos.features.receipts.events import RunUndone

        return [signal for undo in snap.journal.since(since, RunUndone) for signal in undo.withdrawn]

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        if not snap.journal.has_any("run.undone"):  # by name, so that a boot need import no more
            return ()
        from orgos.features.receipts import boot

        return boot.boot_parts(snap, role)
