"""Chat: it posts what the founder must know to Telegram, Discord, Slack or a webhook, and obeys their replies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.doctor.extension import DoctorFeature
from orgos.files import paths

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from orgos.core.company import Company
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.features.doctor.findings import Finding
    from orgos.files.errors import Problem


class Chat(Feature, DoctorFeature):
    """It applies even without a company.yaml, since a token in the environment is still kept from the agents."""

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.adapters.chat import settings
        from orgos.core.state import keys

        yield keys.FileKeys(keys.COMPANY, settings.Keys)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if _may_have_channels(tx.root):
            from orgos.adapters.chat import channels

            channels.record_new(tx)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if _has_settings(snap.root):
            from orgos.adapters.chat import channels

            yield from channels.problems(snap)

    @override
    def secrets(self, snap: Snapshot) -> Iterable[str]:
        from orgos.adapters.chat import channels

        yield from channels.secret_variables(snap)

    @override
    def before_tick(self, company: Company) -> None:
        if _has_settings(company.root):
            from orgos.adapters.chat import ticks

            ticks.receive_and_send(company)

    @override
    def after_tick(self, company: Company) -> None:
        if _has_settings(company.root):
            from orgos.adapters.chat import ticks

            ticks.finish_sending(company)

    @override
    def doctor_findings(self, company: Company) -> Iterable[Finding]:
        from orgos.adapters.chat import doctor

        return doctor.check_channels(company)


def _has_settings(root: Path) -> bool:
    return paths.holds(root, "company/company.yaml")


def _may_have_channels(root: Path) -> bool:
    """A glance at the file, so that a company with no channel does not import what reads them."""
    try:
        return b"channel" in (root / "company/company.yaml").read_bytes().lower()
    except OSError:
        return False  # `check` names a file that cannot be read
