"""All that the desk feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.company import Company
    from orgos.core.reports.items import Item
    from orgos.core.schedule.feature import BuiltInJob
    from orgos.core.schedule.runs import Run
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction


class Desk(Feature):
    @override
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        return {"attention": _attention_job}

    @override
    def queue_signal_types(self) -> Iterable[str]:
        return ("attention",)

    @override
    def number_queue(self, snap: Snapshot, items: list[Item]) -> list[Item]:
        from orgos.features.desk import numbers

        return numbers.number(snap, items)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if (tx.root / ".orgos/numbers.json").exists():
            from orgos.features.desk import numbers

            numbers.keep_shown(tx)

    @override
    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        if (snap.root / "company/decisions").exists():
            from orgos.features.desk import rules

            yield from rules.items(snap)
        if (snap.root / "company/briefs").exists():
            from orgos.features.desk import unread

            yield from unread.items(snap)


def _attention_job(company: Company, run: Run) -> str:
    from orgos.features.desk import weekly

    return weekly.job(company, run)
