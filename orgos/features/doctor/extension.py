"""What another feature can add to `orgos doctor`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.company import Company
    from orgos.features.doctor.findings import Finding


class DoctorFeature(BaseFeature):
    def doctor_findings(self, company: Company) -> Iterable[Finding]:
        """How its surroundings stand. It must change nothing, and use no network.

        It is asked even where the feature does not apply, since what is not set up is a finding too.
        """
        return ()
