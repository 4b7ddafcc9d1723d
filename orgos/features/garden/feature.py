"""The Memory Garden: reviewers hold the founder's week against the founder's written values.

A job with `do: garden` gives each of its roles the week. Their challenges reach the founder as one document.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.schedule.feature import JobPrompt
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem


class Garden(Feature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state.keys import SCHEDULES, FileKeys
        from orgos.features.garden import settings

        yield FileKeys(SCHEDULES, settings.Schedules)

    @override
    def queue_signal_types(self) -> Iterable[str]:
        return ("garden",)

    @override
    def job_prompts(self) -> Mapping[str, JobPrompt]:
        return {"garden": _start_review}

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.garden import document

        document.close_finished_gardens(tx)

    @override
    def after_step(self, tx: Transaction) -> None:
        from orgos.features.garden import document

        # A slot can also end with no run ending, as when its last reviewer is refused.
        document.close_finished_gardens(tx)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if (snap.root / "protocols/schedules.yaml").exists():
            from orgos.features.garden import settings

            yield from settings.problems(snap)


def _start_review(tx: Transaction, run: Run) -> str:
    from orgos.features.garden import document, week

    document.open_garden(tx, run)
    return week.prompt(tx, run)
