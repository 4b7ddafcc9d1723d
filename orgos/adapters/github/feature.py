"""All that the github feature does to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.files import paths

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from orgos.core.company import Company
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.files.errors import Problem


class GitHub(Feature):
    """Polls the pull requests of open tasks, and moves each task as its builds end and as it is merged.

    It has no `applies`, since its token is kept from agents even in a company that has no task yet.
    """

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.adapters.github import settings
        from orgos.core.state import keys

        yield keys.FileKeys(keys.COMPANY, settings.Keys)

    @override
    def before_tick(self, company: Company) -> None:
        if _has_tasks(company.root):
            from orgos.adapters.github import poll

            poll.when_due(company)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if _has_tasks(snap.root):
            from orgos.adapters.github import settings

            yield from settings.problems(snap)

    @override
    def secrets(self, snap: Snapshot) -> Iterable[str]:
        from orgos.adapters.github import settings

        return settings.secrets(snap)


def _has_tasks(root: Path) -> bool:
    return paths.holds(root, "company/tasks")
