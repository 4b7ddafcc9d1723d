"""Temporal: with `engine: temporal`, ticks run no job themselves, and hand each slot to a worker."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.sync.extension import MachineFeature
from orgos.files import paths

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from orgos.core.company import Company
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.files.errors import Problem


class Temporal(Feature, MachineFeature):
    @override
    def applies(self, root: Path) -> bool:
        return paths.holds(root, "company/company.yaml")

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.adapters.temporal import options
        from orgos.core.state import keys

        yield keys.FileKeys(keys.COMPANY, options.Keys)
        yield keys.FileKeys(keys.SCHEDULES, options.Schedules)

    @override
    def after_tick(self, company: Company) -> None:
        from orgos.adapters.temporal import scheduler

        scheduler.hand_over_slots(company)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.adapters.temporal import options

        yield from options.problems(snap)

    @override
    def secrets(self, snap: Snapshot) -> Iterable[str]:
        from orgos.adapters.temporal import options

        yield options.API_KEY

    @override
    def machine_warnings(self, snap: Snapshot) -> Iterable[str]:
        from orgos.adapters.temporal import options

        yield from options.warnings(snap)
