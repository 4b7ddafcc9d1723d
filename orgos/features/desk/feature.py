"""The desk: it numbers the founder's queue, proposes rules that would shorten it, and reports what it cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.desk import ATTENTION, SHOWN_NUMBERS

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.company import Company
    from orgos.core.reports.items import Item
    from orgos.core.schedule.feature import BuiltInJob
    from orgos.core.schedule.runs import Run
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.events import Event
    from orgos.files.queries import Where


class Desk(Feature):
    @override
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        return {ATTENTION: _attention_job}

    @override
    def take_back(self, tx: Transaction, ahead: Where) -> Iterable[Event]:
        from orgos.core.state import clock
        from orgos.features.desk.events import AttentionReported

        for report in tx.journal.select(AttentionReported, ahead):  # of a week that never was
            clock.set_aside(tx, report.path)
            yield report

    @override
    def queue_signal_types(self) -> Iterable[str]:
        return (ATTENTION,)

    @override
    def number_queue(self, snap: Snapshot, items: list[Item]) -> list[Item]:
        from orgos.features.desk import numbers

        return numbers.assign_numbers(snap, items)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if (tx.clone.own / SHOWN_NUMBERS).exists():
            from orgos.features.desk import numbers

            numbers.record_shown(tx)

    @override
    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        if (snap.root / "company/decisions").exists():
            from orgos.features.desk import rules

            yield from rules.propose_standing_rules(snap)
        if (snap.root / "company/briefs").exists():
            from orgos.features.desk import unread

            yield from unread.propose_pauses(snap)


def _attention_job(company: Company, run: Run) -> str:
    from orgos.features.desk import weekly

    return weekly.send_report(company, run)
