"""All that the sync feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.doctor.extension import DoctorFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.company import Company
    from orgos.core.reports.page import Section
    from orgos.core.schedule.requests import Request, Veto
    from orgos.core.state.cluster import Cluster
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.features.doctor.findings import Finding
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark


class Sync(Feature, DoctorFeature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys
        from orgos.features.sync import settings

        yield FileKeys(keys.COMPANY, settings.Keys)

    @override
    def before_tick(self, company: Company) -> None:
        from orgos.features.sync import ticks

        ticks.before(company)

    @override
    def after_tick(self, company: Company) -> None:
        from orgos.features.sync import ticks

        ticks.after(company)

    @override
    def veto(self, snap: Snapshot, request: Request) -> Veto | None:
        if (snap.root / "company/journal/.shared").exists():
            from orgos.features.sync import ownership

            return ownership.veto(snap, request)
        return None

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.sync import report

        yield from report.problems(snap)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        from orgos.features.sync import report

        yield from report.brief(snap, since)

    @override
    def status_lines(self, snap: Snapshot) -> Iterable[str]:
        from orgos.features.sync import report

        yield from report.status(snap)

    @override
    def cluster(self, snap: Snapshot) -> Cluster | None:
        from orgos.features.sync.cluster import SyncedClones

        return SyncedClones(snap)

    @override
    def doctor_findings(self, company: Company) -> Iterable[Finding]:
        from orgos.features.sync import doctor

        return doctor.check_git(company)
