"""All that the founder's absence does to a company. Chat asks `absence.py` whether to hold its pushes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.boot.parts import Part
    from orgos.core.reports.page import Section
    from orgos.core.schedule.runs import Run
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.events import Event
    from orgos.files.queries import Bookmark, Where


class Away(Feature):
    @override
    def housekeep(self, tx: Transaction) -> None:
        if not _has_been_away(tx):
            return
        from orgos.features.away import absence

        if away := absence.unended(tx):
            from orgos.features.away import leaving

            leaving.housekeep(tx, away)

    @override
    def stop_clocks(self, tx: Transaction) -> None:
        from orgos.features.away import absence

        if away := absence.unended(tx):
            from orgos.features.away import waiting

            tx.record_housekeeping(waiting.postponements(tx, away))

    @override
    def take_back(self, tx: Transaction, ahead: Where) -> Iterable[Event]:
        from orgos.features.away.events import AwayEnded

        return tx.journal.select(AwayEnded, ahead)

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        if not _has_been_away(snap):
            return
        from orgos.features.away import absence

        if absence.current(snap):
            from orgos.core.boot.parts import BootStep, Part
            from orgos.features.away import wording

            yield Part(step=BootStep.WORK, text=wording.for_role(snap, role.id), required=True)

    @override
    def describe_founder(self, snap: Snapshot) -> str:
        if not _has_been_away(snap):
            return ""
        from orgos.features.away import absence

        away = absence.current(snap)
        if not away:
            return ""
        from orgos.features.away import wording

        return wording.for_sender(snap, away)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        if not _has_been_away(snap):
            return
        from orgos.features.away import absence

        if absence.latest(snap):
            from orgos.features.away import wording

            yield from wording.brief_sections(snap)

    @override
    def period_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        from orgos.features.away import wording

        yield wording.deputy_section(snap, since)

    @override
    def status_lines(self, snap: Snapshot) -> Iterable[str]:
        from orgos.features.away import wording

        if line := wording.status_line(snap):
            yield line


def _has_been_away(snap: Snapshot) -> bool:
    return snap.journal.has_any("away.")
