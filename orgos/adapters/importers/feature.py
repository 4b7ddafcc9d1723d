"""All that the importers feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from orgos.core.boot.parts import Part
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.files.errors import Problem


class Importers(Feature):
    @override
    def applies(self, root: Path) -> bool:
        return (root / "company/imports").exists()

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.adapters.importers import linked, timetable
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys

        yield FileKeys(keys.SCHEDULES, timetable.Schedules)
        yield FileKeys(keys.ROLE, linked.Keys)

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        from orgos.adapters.importers import linked

        yield from linked.for_boot(snap, role, run)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.adapters.importers import linked

        yield from linked.problems(snap)
