"""What the core itself declares, in the way that a feature does: its jobs, its runner and its keys."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.company import Company
    from orgos.core.runner.assignment import Assignment
    from orgos.core.runner.feature import RunnerKind
    from orgos.core.schedule.dispatch import Result
    from orgos.core.schedule.feature import BuiltInJob
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem
    from orgos.files.events import Event
    from orgos.files.queries import Where


class BuiltIn(Feature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.runner import evidence
        from orgos.core.schedule import jobs
        from orgos.core.signals import signal_files
        from orgos.core.state import keys, roles, settings
        from orgos.core.state.keys import FileKeys

        yield FileKeys(keys.COMPANY, settings.Settings)
        yield FileKeys(keys.SCHEDULES, jobs.Schedules)
        yield FileKeys(keys.SCHEDULES, evidence.ScheduleKeys)
        yield FileKeys(keys.SIGNAL_TYPES, signal_files.Types)
        yield FileKeys(keys.ROLE, roles.Header)
        yield FileKeys(keys.SIGNAL, signal_files.Header)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if any(role.header.secrets for role in tx.team.roles.values()) or tx.journal.has_any("secrets."):
            from orgos.core.runner import named_secrets

            tx.record_housekeeping(list(named_secrets.changes(tx)))

    @override
    def take_back(self, tx: Transaction, ahead: Where) -> Iterable[Event]:
        from orgos.core.reports.events import BriefSaved
        from orgos.core.schedule.events import JobMet
        from orgos.core.state import clock

        yield from tx.journal.select(JobMet, ahead)  # each job is met again, and owes slots from now
        for saved in tx.journal.select(BriefSaved, ahead):
            clock.set_aside(tx, saved.path)
            yield saved

    @override
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        return {"brief": _brief_job, "evening-report": _evening_report_job, "state": _state_job}

    @override
    def runner_kinds(self) -> Mapping[str, RunnerKind]:
        return {"command": _run_command}

    @override
    def update_board(self, snap: Snapshot, board: str) -> str:
        from orgos.core.reports.board import for_boot

        return for_boot(snap, board)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.core.runner import evidence, secrets

        return [*evidence.problems(snap), *secrets.problems(snap)]


def _run_command(assignment: Assignment) -> Result:
    from orgos.core.runner import command

    return command.run(assignment)


def _brief_job(company: Company, run: Run) -> str:
    from orgos.core.reports import brief

    with company.write() as tx:
        return brief.save(tx, "morning", brief.compose(tx))


def _evening_report_job(company: Company, run: Run) -> str:
    from orgos.core.reports import brief, evening

    with company.write() as tx:
        return brief.save(tx, "evening", evening.compose(tx))


def _state_job(company: Company, run: Run) -> str:
    from orgos.core.reports import board

    with company.write() as tx:
        return "The board was refreshed." if board.refresh(tx) else "The board was current."
