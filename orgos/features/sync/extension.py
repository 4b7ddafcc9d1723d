"""What another feature can add to the report on a company's machines."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.state.snapshot import Snapshot


class MachineFeature(BaseFeature):
    def machine_warnings(self, snap: Snapshot) -> Iterable[str]:
        """Warnings for `orgos machine`."""
        return ()
