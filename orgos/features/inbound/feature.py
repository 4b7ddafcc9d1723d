"""Inbound hooks. Their route is `web/inbound_hooks.py`, and what it does is in `receiving.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.doctor.extension import DoctorFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.company import Company
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.features.doctor.findings import Finding
    from orgos.files.errors import Problem


class Inbound(Feature, DoctorFeature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.features.inbound import settings

        yield keys.FileKeys(keys.COMPANY, settings.Keys)

    @override
    def secrets(self, snap: Snapshot) -> Iterable[str]:
        from orgos.features.inbound import settings

        return settings.secret_variables(snap)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if _mentions_inbound(snap):
            from orgos.features.inbound import settings

            yield from settings.problems(snap)

    @override
    def doctor_findings(self, company: Company) -> Iterable[Finding]:
        from orgos.features.inbound import doctor

        with company.read() as snap:
            return list(doctor.check_hooks(snap))


def _mentions_inbound(snap: Snapshot) -> bool:
    """A look at the text spares the brief of a company with no hook the imports."""
    from orgos.core.state.settings import PATH

    is_readable = snap.configured and (snap.root / PATH).exists()
    return is_readable and "inbo" in snap.docs.text(PATH).casefold()  # the start, so that a slip is named too
