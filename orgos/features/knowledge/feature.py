"""All that the knowledge feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.decisions.extension import DecisionFeature

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.boot.feature import Reads
    from orgos.core.boot.parts import Part
    from orgos.core.company import Company
    from orgos.core.reports.items import Item
    from orgos.core.reports.page import Section
    from orgos.core.schedule.feature import BuiltInJob
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.features.decisions.record import Decision
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark


class Knowledge(Feature, DecisionFeature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys, FileKind
        from orgos.features.knowledge import notes, settings

        yield FileKeys(keys.COMPANY, settings.Settings)
        yield FileKeys(FileKind("note", "company/{inbox,kernel,library}/**/*.md"), notes.Header)

    @override
    def private_folders(self) -> Iterable[str]:
        return ("company/sealed/",)

    @override
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        return {"kb-review": _kb_review_job, "kb-pull": _kb_pull_job}

    @override
    def choose_reads(self, snap: Snapshot, patterns: tuple[str, ...], files: Reads) -> Reads:
        from orgos.features.knowledge import serving

        return serving.choose(snap, patterns, files)

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        from orgos.features.knowledge import memory

        yield from memory.for_boot(snap, role, run)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.knowledge import serving

        yield from serving.problems(snap)

    @override
    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        from orgos.features.knowledge import unsealed

        yield from unsealed.items(snap)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        from orgos.features.knowledge import lessons

        yield from lessons.for_brief(snap, since)

    @override
    def housekeep(self, tx: Transaction) -> None:
        from orgos.features.knowledge import lessons

        lessons.commit_owed(tx)

    @override
    def apply_verdict(self, tx: Transaction, decision: Decision) -> None:
        if decision.question.kind == "kernel":
            from orgos.features.knowledge import proposals

            proposals.apply(tx, decision)

    @override
    def start_company(self, tx: Transaction) -> None:
        from orgos.features.knowledge import kernel

        kernel.seal_first(tx)


def _kb_review_job(company: Company, run: Run) -> str:
    from orgos.features.knowledge import review

    return review.job(company, run)


def _kb_pull_job(company: Company, run: Run) -> str:
    from orgos.features.knowledge import vaults

    return vaults.job(company, run)
