"""All that the metrics feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.files import paths

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem


class Metrics(Feature):
    """Watches the thresholds under `metrics:` in company.yaml. `orgos metrics` prints the figures."""

    @override
    def applies(self, root: Path) -> bool:
        return paths.holds(root, "company/company.yaml")

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys
        from orgos.features.metrics import thresholds

        yield FileKeys(keys.COMPANY, thresholds.Keys)

    @override
    def after_step(self, tx: Transaction) -> None:
        from orgos.features.metrics import thresholds

        thresholds.watch(tx)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.metrics import thresholds

        return snap.config(thresholds.Keys).problems
