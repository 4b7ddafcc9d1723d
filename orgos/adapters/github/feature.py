"""All that the github feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.company import Company
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.files.errors import Problem


class GitHub(Feature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.adapters.github import settings
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys

        yield FileKeys(keys.COMPANY, settings.Keys)

    @override
    def before_tick(self, company: Company) -> None:
        if (company.root / "company/tasks").exists():
            from orgos.adapters.github import poll

            poll.when_due(company)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if (snap.root / "company/tasks").exists():
            from orgos.adapters.github import settings

            yield from settings.problems(snap)

    @override
    def secrets(self, snap: Snapshot) -> Iterable[str]:
        from orgos.adapters.github import settings

        yield from settings.secrets(snap)
