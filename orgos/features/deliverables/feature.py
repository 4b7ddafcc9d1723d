"""All that the deliverables feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.decisions.extension import DecisionFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.boot.parts import Subject, Tip
    from orgos.core.reports.items import Item
    from orgos.core.schedule.runs import Run
    from orgos.core.signals.lifecycle import Signal
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark


class Deliverables(Feature, DecisionFeature):
    """Asks roles to end with a deliverable, reports those that do not, and lets the founder waive a checklist."""

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys
        from orgos.features.deliverables import checklist, document, requirements

        yield FileKeys(keys.SCHEDULES, requirements.Schedules)
        yield FileKeys(checklist.FILE_KIND, checklist.Checklist)
        yield FileKeys(keys.ROLE, requirements.RoleKeys)
        yield FileKeys(document.FILE_KIND, document.Header)

    @override
    def queue_signal_types(self) -> Iterable[str]:
        return ("deliverable", "checklist")

    @override
    def signal_subject(self, snap: Snapshot, signal: Signal) -> Iterable[Subject]:
        if signal.type == "checklist":
            from orgos.features.deliverables import results

            yield from results.subjects(snap, signal)

    @override
    def boot_tips(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Tip]:
        from orgos.features.deliverables import requirements

        return requirements.boot_tips(snap, role.id, run)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.deliverables import requirements

        requirements.alert_if_dropped(tx, run)

    @override
    def failure_signal_types(self, snap: Snapshot) -> Iterable[str]:
        return ("checklist",)

    @override
    def shipped(self, snap: Snapshot, since: Bookmark) -> Iterable[str]:
        from orgos.features.deliverables.events import DeliverableFiled
        from orgos.files.text import inline

        for filed in reversed(snap.journal.since(since, DeliverableFiled)):
            yield f"**{inline(filed.title)}** ({inline(filed.actor)}): {inline(filed.path)}"

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.deliverables import requirements

        yield from requirements.problems(snap)
        if _has_checklists(snap):
            from orgos.features.deliverables import checklist

            yield from checklist.problems(snap)

    @override
    def check_proposal(self, path: str, content: str) -> Iterable[Problem]:
        from orgos.features.deliverables import checklist

        yield from checklist.proposal_problems(path, content)

    @override
    def housekeep(self, tx: Transaction) -> None:
        # The path is spelled out, so that a command with nothing staged need not import `filing`.
        if (tx.root / "company/deliverables/.staged").exists():
            from orgos.features.deliverables import filing

            filing.place_staged(tx)

    @override
    def arrange_queue(self, snap: Snapshot, items: list[Item]) -> list[Item]:
        if _has_checklists(snap):
            from orgos.features.deliverables import results

            return results.offer_waivers(snap, items)
        return items


def _has_checklists(snap: Snapshot) -> bool:
    return (snap.root / "protocols/checklists").exists()
