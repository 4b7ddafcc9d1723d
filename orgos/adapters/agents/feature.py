"""Agents runs a role in an agent's CLI or any command, with its tools, skills and conversation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override
from orgos.features.doctor.extension import DoctorFeature

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.boot.parts import Tip
    from orgos.core.company import Company
    from orgos.core.runner.assignment import Assignment
    from orgos.core.runner.feature import RunnerKind
    from orgos.core.schedule.dispatch import Result
    from orgos.core.schedule.feature import BuiltInJob
    from orgos.core.schedule.requests import Spent
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.features.doctor.findings import Finding
    from orgos.files.errors import Problem


class Agents(Feature, DoctorFeature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.adapters.agents import options
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys

        yield FileKeys(keys.COMPANY, options.CompanyKeys)
        yield FileKeys(keys.ROLE, options.RoleKeys)

    @override
    def choose_tips(self, snap: Snapshot, role: Role, tips: list[Tip]) -> list[Tip]:
        from orgos.adapters.agents import boot

        return boot.choose_tips(snap, role, tips)

    @override
    def has_worktree(self, snap: Snapshot, role: Role) -> bool:
        from orgos.adapters.agents import boot

        return boot.has_worktree(snap, role)

    @override
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        return {"openclaw-context": _openclaw_context_job}

    @override
    def runner_kinds(self) -> Mapping[str, RunnerKind]:
        # `command` stands in for the core's own, to give it prices, caps and conversations too.
        return dict.fromkeys(("claude", "codex", "openclaw", "acp", "command"), _run_agent)

    @override
    def spent_so_far(self, snap: Snapshot, run: Run) -> Spent | None:
        from orgos.adapters.agents import turns

        return turns.spent_so_far(snap, run)

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.adapters.agents import run_alerts

        run_alerts.raise_alerts(tx, run)

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.adapters.agents import checks

        return checks.problems(snap)

    @override
    def status_lines(self, snap: Snapshot) -> Iterable[str]:
        from orgos.adapters.agents import context

        return context.status_lines(snap)

    @override
    def doctor_findings(self, company: Company) -> Iterable[Finding]:
        from orgos.adapters.agents import doctor, logins

        return [*logins.check_logins(company), *doctor.check_gate(company)]


def _openclaw_context_job(company: Company, run: Run) -> str:
    from orgos.adapters.agents import resets

    return resets.reset_red_conversations(company)


def _run_agent(assignment: Assignment) -> Result:
    from orgos.adapters.agents import runner

    return runner.run(assignment)
