"""`Feature`: all that a capability can do to a company. Each of its methods does nothing by default.

A layer of the core may not import the layers above it, so each declares and documents the methods that it calls:

    state/feature.py       file_keys, finished_files, role_retired, start_company, housekeep, stop_clocks,
                           take_back, cluster
    schedule/feature.py    built_in_jobs, job_prompts, paused_jobs, pauses_everything, has_work, requests,
                           request_for_signal, veto, describe_founder, run_blocked, run_data, run_started,
                           spent_so_far, run_ended, after_step
    boot/feature.py        boot_parts, boot_tips, signal_subject, private_folders, choose_reads, update_board
    runner/feature.py      runner_kinds, secrets, time_limit, before_run, after_run, before_tick, slow_work,
                           after_tick
    reports/feature.py     problems, brief_sections, evening_sections, period_sections, shipped, brief_data,
                           failure_signal_types, status_lines, queue_signal_types,
                           queue_items, arrange_queue, number_queue
"""

from typing import TYPE_CHECKING

from orgos.core.boot.feature import BootFeature
from orgos.core.reports.feature import ReportFeature
from orgos.core.runner.feature import RunnerFeature
from orgos.core.schedule.feature import ScheduleFeature
from orgos.core.state.feature import StateFeature

__all__ = ["Feature", "override"]

if TYPE_CHECKING:
    from typing_extensions import override
else:

    def override(method):
        """Only mypy needs it. Python 3.11 lacks it, and its backport is slow to import."""
        return method


class Feature(StateFeature, ScheduleFeature, BootFeature, RunnerFeature, ReportFeature):
    """Subclass it in a folder's `feature.py`, and list an instance in `orgos.app.FEATURES`.

    Every command imports that file, so each method imports its module only when it is called.
    A method that raises is reported in the brief, and the other features go on.
    """
