"""Meetings: each turn is a run whose boot has the transcript, and the chair's last one is the conclusion."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.meetings import FOLDER, WHY

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.boot.parts import Tip
    from orgos.core.company import Company
    from orgos.core.reports.page import Section
    from orgos.core.schedule.feature import BuiltInJob
    from orgos.core.schedule.requests import Request, Veto
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem
    from orgos.files.queries import Bookmark


class Meetings(Feature):
    """Everyday commands ask it only once there is a transcript. The scheduler always does, since a meeting
    may have been called on another machine.
    """

    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state.keys import SCHEDULES, FileKeys
        from orgos.features.meetings import scheduled

        yield FileKeys(SCHEDULES, scheduled.Schedules)

    @override
    def housekeep(self, tx: Transaction) -> None:
        if _has_met(tx):
            _keep_house(tx)

    @override
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        return {WHY: _call_meeting}

    @override
    def requests(self, snap: Snapshot) -> Iterable[Request]:
        from orgos.features.meetings import turns

        return turns.requests(snap)

    @override
    def veto(self, snap: Snapshot, request: Request) -> Veto | None:
        if not request.job or request.job not in meeting_jobs(snap):
            return None
        from orgos.features.meetings import scheduled

        return scheduled.veto(snap, request)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        if run.why == WHY:
            from orgos.features.meetings import turns

            turns.record_result(tx, run)
            turns.keep_house(tx)

    @override
    def after_step(self, tx: Transaction) -> None:
        _keep_house(tx)

    @override
    def boot_tips(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Tip]:
        from orgos.core.boot.parts import Tip

        is_in_meeting = run is not None and run.why == WHY
        # Any role may call one, but only those who lead others are taught to: each turn costs a run.
        leads = any(snap.team.boss(other) == role.id for other in snap.team.roles)
        if leads and not is_in_meeting:
            yield Tip("Call a meeting", "meeting start TOPIC", "--with A,B", tool="meeting_start")

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        if meeting_jobs(snap):
            from orgos.features.meetings import scheduled

            yield from scheduled.problems(snap)

    @override
    def brief_sections(self, snap: Snapshot, since: Bookmark) -> Iterable[Section]:
        if _has_met(snap):
            from orgos.features.meetings import showing

            yield showing.brief_section(snap, since)

    @override
    def status_lines(self, snap: Snapshot) -> Iterable[str]:
        from orgos.features.meetings import showing

        return [f"Meeting: {line}" for line in showing.open_lines(snap)]


def meeting_jobs(snap: Snapshot) -> list[str]:
    """The names of the jobs that call a meeting."""
    from orgos.core.schedule import jobs

    return [name for name, job in snap.memo(jobs.usable).items() if job.do == WHY]


def _has_met(snap: Snapshot) -> bool:
    return (snap.root / FOLDER).exists()


def _keep_house(tx: Transaction) -> None:
    from orgos.features.meetings import record

    # Between meetings, a boot is spared the scheduler's and the brakes' imports.
    if record.live_meetings(tx):
        from orgos.features.meetings import turns

        turns.keep_house(tx)


def _call_meeting(company: Company, run: Run) -> str:
    from orgos.features.meetings import scheduled

    with company.write() as tx:
        return f"Called the meeting {scheduled.call(tx, run).id}."
