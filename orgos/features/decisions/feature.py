"""All that the decisions feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.decisions import UNDECIDED
from orgos.features.decisions.extension import DecisionFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.boot.parts import Part, Subject, Tip
    from orgos.core.reports.items import Item
    from orgos.core.reports.page import Section
    from orgos.core.schedule.runs import Run
    from orgos.core.signals.lifecycle import Signal
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.features.decisions.record import Decision, Question
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark


class Decisions(Feature, DecisionFeature):
    """Records a role's reversible choices, and puts the others, and proposed changes to files, to the founder."""

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state.keys import FileKeys
        from orgos.features.decisions import doors

        yield FileKeys(doors.GATES, doors.Topics)

    @override
    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        if snap.journal.has_any("decision."):
            from orgos.features.decisions import showing

            yield from showing.queue_items(snap)

    @override
    def boot_tips(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Tip]:
        from orgos.features.decisions import boot

        return boot.boot_tips()

    @override
    def signal_subject(self, snap: Snapshot, signal: Signal) -> Iterable[Subject]:
        if signal.type == "verdict":
            from orgos.features.decisions import pages

            yield from pages.subjects(snap, signal.cause)

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        from orgos.features.decisions import boot

        yield from boot.boot_parts(snap, role)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if _has_decisions(tx):
            from orgos.features.decisions import housekeeping

            housekeeping.keep_house(tx)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        if _has_decisions(snap):
            from orgos.features.decisions import showing

            yield showing.withdrawn_section(snap, since)

    @override
    def evening_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        if _has_decisions(snap):
            from orgos.features.decisions import showing

            yield showing.two_way_section(snap, since)

    @override
    def failure_signal_types(self, snap: Snapshot) -> Iterable[str]:
        return (UNDECIDED,)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.decisions import doors

        yield from doors.problems(snap)

    @override
    def apply_verdict(self, tx: Transaction, decision: Decision) -> None:
        if decision.question.kind == "proposal":
            from orgos.features.decisions import proposals

            proposals.apply_verdict(tx, decision)

    @override
    def approval_outcome(self, snap: Snapshot, question: Question) -> str:
        if question.kind != "proposal":
            return ""
        from orgos.features.decisions import proposals

        return proposals.approval_outcome(snap, question)


def _has_decisions(snap: Snapshot) -> bool:
    return (snap.root / "company/decisions").exists()
