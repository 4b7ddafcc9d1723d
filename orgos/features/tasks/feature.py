"""All that the tasks feature does to a company."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.files import paths

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from orgos.core.boot.parts import Part, Subject, Tip
    from orgos.core.company import Company
    from orgos.core.reports.items import Item
    from orgos.core.reports.page import Section
    from orgos.core.runner.feature import SlowWork
    from orgos.core.schedule.runs import Run
    from orgos.core.signals.lifecycle import Signal
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark


class Tasks(Feature):
    """Keeps the board: routes each change of a task, takes back dead leases, follows and checks local branches,
    and shows each role its work.
    """

    @override
    def applies(self, root: Path) -> bool:
        return paths.holds(root, "company/tasks")

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state.keys import FileKeys
        from orgos.features.tasks import task_files, workflow

        yield FileKeys(workflow.FILE_KIND, workflow.WorkflowFile)
        yield FileKeys(task_files.FILE_KIND, task_files.Header)

    @override
    def finished_files(self, snap: Snapshot) -> Iterable[str]:
        from orgos.features.tasks.board import load_board

        board = load_board(snap)
        return [task.path for task in board.tasks.values() if task.status in board.workflow.closed]

    @override
    def role_retired(self, tx: Transaction, role: str) -> None:
        from orgos.features.tasks import router

        router.take_back_from_role(tx, role)

    @override
    def housekeep(self, tx: Transaction) -> None:
        from orgos.features.tasks import router

        router.route(tx)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.tasks import router

        router.take_back_from_run(tx, run)
        if run.role and tx.journal_name():  # a rehearsal's runs have no worktrees
            from orgos.features.tasks.branches import checkouts

            checkouts.record_branches(tx, run.id)

    @override
    def before_tick(self, company: Company) -> None:
        from orgos.features.tasks import branch_watch

        if branch_watch.is_on(company.own):
            from orgos.features.tasks.branches import following

            following.follow(company)

    @override
    def slow_work(self, company: Company) -> Iterable[SlowWork]:
        from orgos.features.tasks import branch_watch

        if branch_watch.is_on(company.own):
            from orgos.features.tasks.branches import following

            yield partial(following.run_checks, company)

    @override
    def signal_subject(self, snap: Snapshot, signal: Signal) -> Iterable[Subject]:
        from orgos.features.tasks import agenda

        return agenda.subjects(snap, signal.cause)

    @override
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        from orgos.features.tasks import agenda

        return agenda.boot_parts(snap, role.id)

    @override
    def has_work(self, snap: Snapshot, role: str) -> bool:
        from orgos.features.tasks import agenda

        return agenda.has_work(snap, role)

    @override
    def queue_items(self, snap: Snapshot) -> Iterable[Item]:
        from orgos.features.tasks import dead_letters

        return dead_letters.queue_items(snap)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        from orgos.features.tasks import sections

        return sections.for_brief(snap, since)

    @override
    def evening_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        from orgos.features.tasks import sections

        return sections.for_evening(snap, since)

    @override
    def shipped(self, snap: Snapshot, since: Bookmark) -> Iterable[str]:
        from orgos.features.tasks import sections

        return sections.done_entries(snap, since)

    @override
    def failure_signal_types(self, snap: Snapshot) -> Iterable[str]:
        from orgos.features.tasks import sections

        return sections.failure_signal_types(snap)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.tasks import checks

        return checks.problems(snap)


class WorkflowCheck(Feature):
    """What must be said even before the first task: mistakes in workflow.yaml, and how to add one."""

    @override
    def applies(self, root: Path) -> bool:
        return paths.holds(root, "protocols")

    @override
    def boot_tips(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Tip]:
        from orgos.core.boot.parts import Tip

        yield Tip("Assign work", "task add TITLE", "--to ROLE", tool="task_add")

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.tasks import workflow

        return workflow.problems(snap)
