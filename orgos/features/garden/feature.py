"""All that the garden feature does to a company."""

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
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys
        from orgos.features.garden import week

        yield FileKeys(keys.SCHEDULES, week.Schedules)

    @override
    def queue_signal_types(self) -> Iterable[str]:
        return ("garden",)

    @override
    def job_prompts(self) -> Mapping[str, JobPrompt]:
        return {"garden": _garden_prompt}

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.garden import session

        session.gather(tx, run)

    @override
    def after_step(self, tx: Transaction) -> None:
        from orgos.features.garden import session

        session.gather(tx)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if (snap.root / "protocols/schedules.yaml").exists():
            from orgos.features.garden import week

            yield from week.problems(snap)


def _garden_prompt(tx: Transaction, run: Run) -> str:
    from orgos.features.garden import week

    return week.prompt(tx, run)
