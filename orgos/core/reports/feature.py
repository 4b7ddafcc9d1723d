"""What a feature can add to what the founder reads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.reports.items import Item
    from orgos.core.reports.page import Section
    from orgos.core.state.snapshot import Snapshot
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark
    from orgos.files.stored import JsonObject


class ReportFeature(BaseFeature):
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        """What is wrong in its files, for `orgos check` and the brief."""
        return ()

    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        """Its part of the morning brief. `since` is the last brief."""
        return ()

    def evening_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        """Its part of the evening report. `since` is midnight."""
        return ()

    def period_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        """Its part of the account of a period, as in `brief --since`. By default, its part of the brief."""
        return self.brief_sections(snap, since)

    def shipped(self, snap: Snapshot, since: Bookmark) -> Iterable[str]:
        """A line for each piece of its work that was completed in the period, the newest first."""
        return ()

    def brief_data(self, snap: Snapshot) -> JsonObject:
        """Its keys of `brief --json`."""
        return {}

    def failure_signal_types(self, snap: Snapshot) -> Iterable[str]:
        """Types of signal that tell of a failure. Consuming one finishes no work."""
        return ()

    def withdrawn_on_purpose(self, snap: Snapshot, since: Bookmark) -> Iterable[str]:
        """Ids of the signals whose files it removed at the founder's word, which the brief need not report."""
        return ()

    def status_lines(self, snap: Snapshot) -> Iterable[str]:
        """Its part of `orgos status`."""
        return ()

    def queue_signal_types(self) -> Iterable[str]:
        """Types of signal that the queue shows as a kind of their own, and not as `signal`."""
        return ()

    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        """What waits on the founder."""
        return ()

    def arrange_queue(self, snap: Snapshot, items: list[Item]) -> list[Item]:
        """The whole queue, with items changed or dropped."""
        return items

    def number_queue(self, snap: Snapshot, items: list[Item]) -> list[Item]:
        """The queue once every feature has arranged it, with numbers given and snoozes marked."""
        return items
