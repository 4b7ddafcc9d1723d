"""What `orgos doctor` says of the scheduler."""

from orgos.core.company import Company
from orgos.features.doctor.findings import Finding
from orgos.features.serve import status
from orgos.files import times

_REMEDY = "Start it with `orgos serve`, or for good with `orgos service`."


def check_scheduler(company: Company) -> Finding:
    with company.read() as snap:
        scheduler = status.scheduler_state(snap)
        last_tick = scheduler["last_tick"]
        last_step = snap.when(times.from_iso(last_tick)) if last_tick else "to come"
    if scheduler["alive"]:
        return Finding("scheduler", "ok", f"alive ({scheduler['mode']}); last step {last_step}.")
    if last_tick:
        return Finding("scheduler", "error", f"has taken no step since {last_step}. {_REMEDY}")
    return Finding("scheduler", "warning", f"has never run here, so no job starts by itself. {_REMEDY}")
