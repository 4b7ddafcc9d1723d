"""All that the serve feature does to a company, besides its commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.serve import WEBHOOK_SECRET

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.state.snapshot import Snapshot


class Serve(Feature):
    @override
    def secrets(self, snap: Snapshot) -> Iterable[str]:
        # The dashboard's own token is never in any environment.
        return [WEBHOOK_SECRET]
