"""The founder's own brake: `pause` and `resume`."""

from orgos.core.schedule import due, jobs
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes import brakes
from orgos.features.brakes.brakes import ALL, Brake
from orgos.files import text
from orgos.files.errors import OrgosError, unknown


def pause(tx: Transaction, name: str = "", reason: str = "") -> str:
    """Pause a job, a role or, with no name, everything. Runs that have started go on to their end."""
    tx.require_founder("pause work")
    target = _target(tx, name)
    what = "Everything" if target == ALL else f"The {target.replace(':', ' ', 1)}"
    if brakes.holding(tx, "pause", target):
        return f"{what} is paused already."
    why = f": {text.one_line(reason, 200)}" if reason.strip() else "."
    brakes.apply(tx, Brake("pause", (target,), f"{what} is paused{why}"))
    tx.record_housekeeping(due.job_changes(tx))
    return f"{what} is paused."


def resume(tx: Transaction, name: str = "") -> str:
    """Lift the brakes on a job, role or runner, or one by its id.

    With no name, lift the pause of everything; where that is not on, lift all that can be.
    """
    tx.require_founder("resume work")
    on = tx.memo(brakes.on)
    if name in on:
        chosen = [on[name]]
    elif (target := _target(tx, name, runners=True)) == ALL:
        chosen = [on["pause:all"]] if "pause:all" in on else list(on.values())
    else:
        chosen = [brake for brake in on.values() if target in brake.targets]
        _refuse_paused_in_file(tx, target)
    liftable = [brake for brake in chosen if brake.kind not in brakes.MENDED_IN_FILES]
    if chosen and not liftable:
        raise OrgosError(f"{chosen[0].text} {chosen[0].remedy}")
    for brake in liftable:
        brakes.lift(tx, brake, resumed=True)
    tx.record_housekeeping(due.job_changes(tx))
    lifted = [f"Lifted: {brake.text}" for brake in liftable] or [f"No brake is on {name or 'anything'}."]
    return "\n".join([*lifted, *(f"Still on: {brake.text}" for brake in tx.memo(brakes.on).values())])


def _target(snap: Snapshot, name: str, *, runners: bool = False) -> str:
    if name.strip().casefold() in ("", ALL, "everything"):
        return ALL
    known = [f"job:{job}" for job in jobs.written(snap) or ()] + [f"role:{role}" for role in snap.team.roles]
    known += [f"runner:{runner}" for runner in snap.settings.runners if runners]
    wanted = {f"{kind}{name}".casefold() for kind in ("", "job:", "runner:")}
    wanted.add(f"role:{snap.team.find(name)}".casefold())
    found = [target for target in known if target.casefold() in wanted]
    if len(found) > 1:
        raise OrgosError(f"'{name}' could be {' or '.join(found)}. Write one of those.")
    if not found:
        snap.memo(jobs.read_file).need()
        raise OrgosError(unknown("job or role", name, (target.partition(":")[2] for target in known)))
    return found[0]


def _refuse_paused_in_file(snap: Snapshot, target: str) -> None:
    kind, _, name = target.partition(":")
    job = (jobs.written(snap) or {}).get(name) if kind == "job" else None
    if job and job.paused:
        message = f"{name} is paused in its file, which orgos does not rewrite. Delete its 'paused' key."
        raise OrgosError(message, jobs.PATH, job.lines.get("paused"))
