"""All that the team feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.core.state.snapshot import Succession
from orgos.features.desk.extension import AttentionFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.features.desk.costliest import CostliestRole


class TeamChanges(Feature, Succession, AttentionFeature):
    """Finishes a rename or a retirement, remembers who took over, and weighs each role's cost."""

    @override
    def housekeep(self, tx: Transaction) -> None:
        if tx.journal.has_any("team."):
            from orgos.features.team import record

            if owed := record.unfinished(tx):
                from orgos.features.team import finishing

                finishing.finish_or_alert(tx, owed)

    @override
    def heir_of(self, snap: Snapshot, name: str) -> str | None:
        if not snap.journal.has_any("team.retired"):
            return None
        from orgos.features.team import record

        return record.heir_of(snap, name)

    @override
    def secrets(self, snap: Snapshot) -> Iterable[str]:
        if not snap.journal.has_any("team.retired"):
            return ()
        from orgos.features.team import record

        return record.orphaned_secrets(snap)

    @override
    def costliest_role(self, snap: Snapshot, since: float) -> CostliestRole | None:
        from orgos.features.team import scorecard

        return scorecard.costliest(snap, since)
