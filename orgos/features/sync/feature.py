"""Sync: one company on several machines, which share its files through git and divide its jobs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.doctor.extension import DoctorFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.company import Company
    from orgos.core.reports.page import Section
    from orgos.core.state.cluster import Cluster
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.features.doctor.findings import Finding
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark


class Sync(Feature, DoctorFeature):
    """It applies to every company, since the first sync of one that is not yet shared may fail too."""

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.features.sync import settings

        yield keys.FileKeys(keys.COMPANY, settings.Keys)

    @override
    def cluster(self, snap: Snapshot) -> Cluster | None:
        from orgos.features.sync.cluster import SyncedClones

        return SyncedClones(snap)

    @override
    def before_tick(self, company: Company) -> None:
        from orgos.features.sync import ticks

        ticks.sync_if_due(company)

    @override
    def after_tick(self, company: Company) -> None:
        from orgos.features.sync import ticks

        ticks.sync_if_changed(company)

    @override
    def failure_signal_types(self, snap: Snapshot) -> Iterable[str]:
        return ("conflict", "machine-silent")

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.sync import report

        yield from report.problems(snap)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        from orgos.features.sync import report

        yield report.brief_section(snap)

    @override
    def status_lines(self, snap: Snapshot) -> Iterable[str]:
        from orgos.features.sync import report

        yield from report.status_lines(snap)

    @override
    def doctor_findings(self, company: Company) -> Iterable[Finding]:
        from orgos.features.sync import doctor

        return doctor.check_git(company)
