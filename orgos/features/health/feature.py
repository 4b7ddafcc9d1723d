"""Jobs that watch over a company and stay quiet while all is well: the machine's health, and a role's heartbeat."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.feature import Feature, override

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from orgos.core.company import Company
    from orgos.core.schedule.feature import BuiltInJob, JobPrompt
    from orgos.core.schedule.runs import Run
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.errors import Problem


class Health(Feature):
    @override
    def file_keys(self) -> Iterable[FileKeys]:
        from orgos.core.state import keys
        from orgos.core.state.keys import FileKeys
        from orgos.features.health import thresholds

        yield FileKeys(keys.COMPANY, thresholds.CompanyKeys)

    @override
    def built_in_jobs(self) -> Mapping[str, BuiltInJob]:
        return {"health": _health_job, "health-digest": _health_digest_job}

    @override
    def job_prompts(self) -> Mapping[str, JobPrompt]:
        return {"heartbeat": _heartbeat_prompt}

    @override
    def run_ended(self, tx: Transaction, run: Run) -> None:
        from orgos.features.health import heartbeat

        heartbeat.report_if_amiss(tx, run)

    @override
    def failure_signal_types(self, snap: Snapshot) -> Iterable[str]:
        return ("heartbeat", "metric-anomaly")

    @override
    def problems(self, snap: Snapshot) -> Iterable[Problem]:
        from orgos.features.health import heartbeat, thresholds

        yield from thresholds.problems(snap)
        yield from heartbeat.problems(snap)


def _health_job(company: Company, run: Run) -> str:
    from orgos.features.health import thresholds

    return thresholds.check_machine(company, run)


def _health_digest_job(company: Company, run: Run) -> str:
    from orgos.features.health import digest

    return digest.save_digest(company)


def _heartbeat_prompt(tx: Transaction, run: Run) -> str:
    from orgos.features.health import heartbeat

    return heartbeat.prompt(tx, run)
