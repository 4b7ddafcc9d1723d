"""What another feature can add to the attention report."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from orgos.core.state.snapshot import Snapshot
    from orgos.features.desk.costliest import CostliestRole


class AttentionFeature(BaseFeature):
    """A feature inherits this beside `Feature`."""

    def costliest_role(self, snap: Snapshot, since: float) -> CostliestRole | None:
        """The role that cost most for least from that time until now, if any role ran."""
        return None
