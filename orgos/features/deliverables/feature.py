"""All that the deliverables feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.decisions.extension import DecisionFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.boot.parts import Part
    from orgos.core.reports.items import Item
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem


class Deliverables(Feature, DecisionFeature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys, FileKind
        from orgos.features.deliverables import checklist, document, requirements

        yield FileKeys(keys.SCHEDULES, requirements.Schedules)
        yield FileKeys(FileKind("checklist", "protocols/checklists/*.yaml"), checklist.Checklist)
        yield FileKeys(keys.ROLE, requirements.RoleKeys)
        yield FileKeys(FileKind("deliverable", "company/deliverables/*.md"), document.Header)

    @override
    def queue_signal_types(self) -> Iterable[str]:
        return ("deliverable", "checklist")

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        from orgos.features.deliverables import requirements

        yield from requirements.boot(snap, role, run)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.deliverables import requirements

        requirements.ended(tx, run)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.deliverables import requirements

        yield from requirements.problems(snap)
        if (snap.root / "protocols/checklists").exists():
            from orgos.features.deliverables import checklist

            yield from checklist.problems(snap)

    @override
    def check_proposal(self, path: str, content: str) -> Iterable[Problem]:
        from orgos.features.deliverables import checklist

        yield from checklist.proposed(path, content)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if (tx.root / "company/deliverables/.staged").exists():
            from orgos.features.deliverables import filing

            filing.finish(tx)

    @override
    def arrange_queue(self, snap: Snapshot, items: list[Item]) -> list[Item]:
        if (snap.root / "protocols/checklists").exists():
            from orgos.features.deliverables import results

            return results.arrange(snap, items)
        return items
