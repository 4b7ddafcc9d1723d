"""All that the chat feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.doctor.extension import DoctorFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.company import Company
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.features.doctor.findings import Finding
    from orgos.files.errors import Problem


class Chat(Feature, DoctorFeature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.adapters.chat import channels
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys

        yield FileKeys(keys.COMPANY, channels.Keys)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if (tx.root / "company/company.yaml").exists():
            from orgos.adapters.chat import channels

            channels.meet(tx)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if (snap.root / "company/company.yaml").exists():
            from orgos.adapters.chat import channels

            yield from channels.problems(snap)

    @override
    def secrets(self, snap: Snapshot) -> Iterable[str]:
        from orgos.adapters.chat import channels

        yield from channels.secrets(snap)

    @override
    def before_tick(self, company: Company) -> None:
        if (company.root / "company/company.yaml").exists():
            from orgos.adapters.chat import ticks

            ticks.before(company)

    @override
    def after_tick(self, company: Company) -> None:
        if (company.root / "company/company.yaml").exists():
            from orgos.adapters.chat import ticks

            ticks.after(company)

    @override
    def doctor_findings(self, company: Company) -> Iterable[Finding]:
        from orgos.adapters.chat import doctor

        return doctor.check_channels(company)
