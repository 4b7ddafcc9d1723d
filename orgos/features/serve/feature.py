"""Serve keeps the scheduler running. Most of it is commands: `serve`, `service`, `schedule` and `status`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.doctor.extension import DoctorFeature
from orgos.features.serve import WEBHOOK_SECRET

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.company import Company
    from orgos.core.state.snapshot import Snapshot
    from orgos.features.doctor.findings import Finding


class Serve(Feature, DoctorFeature):
    @override
    def secrets(self, snap: Snapshot) -> Iterable[str]:
        # The dashboard's own token is never in any environment.
        return [WEBHOOK_SECRET]

    @override
    def doctor_findings(self, company: Company) -> Iterable[Finding]:
        from orgos.features.serve import doctor

        return [doctor.check_scheduler(company)]
