"""The importers' part in a company, once their command has run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.adapters.importers import IMPORTS_FOLDER
from orgos.core.feature import Feature, override
from orgos.files import paths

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
    """Knows the keys that an import writes, and boots a linked role from its OpenClaw workspace."""

    @override
    def applies(self, root: Path) -> bool:
        return paths.holds(root, IMPORTS_FOLDER)

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.adapters.importers import linked, schedules_file
        from orgos.core.state import keys

        yield keys.FileKeys(keys.SCHEDULES, schedules_file.ScheduleKeys)
        yield keys.FileKeys(keys.ROLE, linked.RoleKeys)

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        from orgos.adapters.importers import linked

        return linked.boot_parts(snap, role)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.adapters.importers import linked

        return linked.problems(snap)
