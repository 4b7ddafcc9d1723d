"""What `orgos doctor` says of the scheduler."""

from orgos.core.company import Company
from orgos.features.doctor.findings import Finding
from orgos.features.serve import status

_REMEDY = "Start it with `orgos serve`, or for good with `orgos service`."


def check_scheduler(company: Company) -> Finding:
    with company.read() as snap:
        scheduler = status.scheduler_state(snap)
    if scheduler["alive"]:
        last_step = scheduler["last_tick"] or "to come"
        return Finding("scheduler", "ok", f"alive ({scheduler['mode']}); last step {last_step}.")
    if scheduler["last_tick"]:
        return Finding("scheduler", "error", f"has taken no step since {scheduler['last_tick']}. {_REMEDY}")
    return Finding("scheduler", "warning", f"has never run here, so no job starts by itself. {_REMEDY}")
