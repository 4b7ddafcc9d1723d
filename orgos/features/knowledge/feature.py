"""What the company knows: notes, a sealed kernel, search over both, and each role's memory and lessons."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.decisions.extension import DecisionFeature

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.boot.feature import Reads
    from orgos.core.boot.parts import Part, Tip
    from orgos.core.company import Company
    from orgos.core.reports.items import Item
    from orgos.core.reports.page import Section
    from orgos.core.schedule.feature import BuiltInJob
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.features.decisions.record import Decision, Question
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark


class Knowledge(Feature, DecisionFeature):
    """It applies to every company, since every boot is given the role's memory."""

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state.keys import COMPANY, FileKeys
        from orgos.features.knowledge import notes, settings

        yield FileKeys(COMPANY, settings.Settings)
        yield FileKeys(notes.NOTE, notes.Header)

    @override
    def private_folders(self) -> Iterable[str]:
        from orgos.features.knowledge.folders import SEALED

        return (f"{SEALED}/",)

    @override
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        return {"kb-review": _review_notes, "kb-pull": _pull_vaults}

    @override
    def choose_reads(self, snap: Snapshot, patterns: tuple[str, ...], files: Reads) -> Reads:
        from orgos.features.knowledge import reads

        return reads.choose(snap, patterns, files)

    @override
    def boot_tips(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Tip]:
        from orgos.features.knowledge import memory

        return memory.boot_tips()

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        from orgos.features.knowledge import memory

        return memory.boot_parts(snap, role)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.knowledge import check

        return check.problems(snap)

    @override
    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        from orgos.features.knowledge.folders import KERNEL

        if not (snap.root / KERNEL).exists() and not snap.journal.has_any("kernel."):
            return ()
        from orgos.features.knowledge import unsealed

        return unsealed.queue_items(snap)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        if snap.journal.has_any("lesson."):
            from orgos.features.knowledge import lessons

            yield lessons.brief_section(snap, since)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if tx.journal.has_any("lesson."):
            from orgos.features.knowledge import lesson_changes

            lesson_changes.commit_owed(tx)

    @override
    def approval_outcome(self, snap: Snapshot, question: Question) -> str:
        if question.kind != "kernel":
            return ""
        from orgos.features.knowledge import proposals

        return proposals.approval_outcome(snap, question)

    @override
    def apply_verdict(self, tx: Transaction, decision: Decision) -> None:
        if decision.question.kind == "kernel":
            from orgos.features.knowledge import proposals

            proposals.apply_verdict(tx, decision)

    @override
    def start_company(self, tx: Transaction) -> None:
        from orgos.features.knowledge import kernel

        kernel.seal_first(tx)


def _review_notes(company: Company, run: Run) -> str:
    from orgos.features.knowledge import review

    return review.review_and_notify(company)


def _pull_vaults(company: Company, run: Run) -> str:
    from orgos.features.knowledge import vaults

    return vaults.pull_and_index(company)
