"""All that goals and commitments do to a company."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.goals import FOLDER, SIGNAL_TYPE
from orgos.files import paths

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from orgos.core.boot.parts import Part, Tip
    from orgos.core.company import Company
    from orgos.core.reports.page import Section
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem
    from orgos.files.events import Event
    from orgos.files.queries import Bookmark, Where
    from orgos.files.stored import JsonObject


class Goals(Feature):
    """Measures each goal, wakes its owner once at a setback, and shows the founder those that are off track."""

    @override
    def applies(self, root: Path) -> bool:
        return paths.holds(root, FOLDER)

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.features.goals import goal_files

        yield keys.FileKeys(goal_files.FILE_KIND, goal_files.Header)
        yield keys.FileKeys(keys.SCHEDULES, goal_files.ScheduleKeys)
        yield keys.FileKeys(keys.SIGNAL, goal_files.SignalKeys)

    @override
    def housekeep(self, tx: Transaction) -> None:
        from orgos.features.goals import tracking

        tracking.record_changes(tx)

    @override
    def take_back(self, tx: Transaction, ahead: Where) -> Iterable[Event]:
        from orgos.features.goals.events import GoalChanged, GoalChecked, GoalFilesSeen, GoalMet

        # Its state is worked out again, and its evidence looked at again, by the right time.
        return tx.journal.select((GoalChanged, GoalChecked, GoalFilesSeen, GoalMet), ahead)

    @override
    def before_tick(self, company: Company) -> None:
        from orgos.features.goals import measuring

        measuring.run_due_commands(company)

    @override
    def after_step(self, tx: Transaction) -> None:
        from orgos.features.goals import tracking

        tracking.record_early_files(tx)

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        from orgos.features.goals import views

        return views.boot_parts(snap, role.id)

    @override
    def boot_tips(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Tip]:
        from orgos.features.goals import views

        return views.boot_tips(snap, role.id)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        from orgos.features.goals import sections

        return sections.for_brief(snap, since)

    @override
    def period_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        from orgos.features.goals import sections

        return sections.for_period(snap, since)

    @override
    def failure_signal_types(self, snap: Snapshot) -> Iterable[str]:
        return (SIGNAL_TYPE,)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.goals import checks

        return checks.problems(snap)


class GoalsKey(Feature):
    """Gives the brief's JSON its `goals`. It stands apart from `Goals`, so that the key is there without any."""

    @override
    def brief_data(self, snap: Snapshot) -> JsonObject:
        if not (snap.root / FOLDER).exists():
            return {"goals": []}
        from orgos.features.goals import sections

        return {"goals": sections.off_track(snap)}
