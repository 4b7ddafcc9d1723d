"""All that the tasks feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.boot.parts import Part
    from orgos.core.reports.items import Item
    from orgos.core.reports.page import Section
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark


class Tasks(Feature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state.keys import FileKeys, FileKind
        from orgos.features.tasks import task_files, workflow

        yield FileKeys(FileKind("workflow", "protocols/workflow.yaml"), workflow.Written)
        yield FileKeys(FileKind("task", "company/tasks/*.md"), task_files.Header)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if (tx.root / "company/tasks").exists():
            from orgos.features.tasks import router

            router.settle(tx)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        if (tx.root / "company/tasks").exists():
            from orgos.features.tasks import router

            router.run_ended(tx, run)

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        if (snap.root / "company/tasks").exists():
            from orgos.features.tasks import agenda

            yield from agenda.boot(snap, role, run)

    @override
    def has_work(self, snap: Snapshot, role: str) -> bool:
        if (snap.root / "company/tasks").exists():
            from orgos.features.tasks import agenda

            return agenda.has_work(snap, role)
        return False

    @override
    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        if (snap.root / "company/tasks").exists():
            from orgos.features.tasks import notices

            yield from notices.dead_letters(snap)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        if (snap.root / "company/tasks").exists():
            from orgos.features.tasks import notices

            yield from notices.brief(snap, since)

    @override
    def evening_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        if (snap.root / "company/tasks").exists():
            from orgos.features.tasks import notices

            yield from notices.evening(snap, since)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if (snap.root / "company/tasks").exists():
            from orgos.features.tasks import notices

            yield from notices.problems(snap)
        if (snap.root / "protocols").exists():
            from orgos.features.tasks import workflow

            yield from workflow.problems(snap)
