"""The founder's own brake: `pause` and `resume`."""

from orgos.core.schedule import due, jobs
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.brakes.state import (
    ALL,
    PAUSE_OF_ALL,
    Brake,
    active_brakes,
    apply_brake,
    find_brake,
    lift_brake,
    target_name,
)
from orgos.files import text
from orgos.files.errors import OrgosError, unknown

REASON_LENGTH = 200


def pause(tx: Transaction, name: str = "", reason: str = "") -> str:
    """Pause a job, a role or, with no name, everything. Runs that have started go on to their end."""
    tx.require_founder("pause work")
    target = _find_target(tx, name)
    subject = "Everything" if target == ALL else f"The {target.replace(':', ' ', 1)}"
    if find_brake(tx, "pause", target):
        return f"{subject} is paused already."
    ending = f": {text.one_line(reason, REASON_LENGTH)}" if reason.strip() else "."
    apply_brake(tx, Brake(kind="pause", targets=(target,), text=f"{subject} is paused{ending}"))
    _record_changed_jobs(tx)
    # A long reason is cut and not refused, since a pause may be urgent.
    if text.is_cut(reason, REASON_LENGTH):
        return f"{subject} is paused. Its reason was cut to {REASON_LENGTH} characters."
    return f"{subject} is paused."


def resume(tx: Transaction, name: str = "") -> str:
    """Lift the brakes on a job, role or runner, or one by its id.

    With no name, lift the pause of everything. Where that is not on, lift every brake that can be resumed.
    """
    tx.require_founder("resume work")
    named = _named_brakes(tx, name)
    resumable = [brake for brake in named if brake.resumable]
    if named and not resumable:
        raise OrgosError(f"{named[0].text} {named[0].remedy}")
    for brake in resumable:
        lift_brake(tx, brake, resumed=True)
    _record_changed_jobs(tx)
    lines = [f"Lifted: {brake.text}" for brake in resumable]
    if not lines:
        subject = name or "anything"
        lines.append(f"No brake is on {subject}.")
    lines += [f"Still on: {brake.text}" for brake in active_brakes(tx).values()]
    return "\n".join(lines)


def _record_changed_jobs(tx: Transaction) -> None:
    """A job stops or starts owing slots now, and not only at the next tick."""
    tx.record_housekeeping(due.job_changes(tx))


def _named_brakes(snap: Snapshot, name: str) -> list[Brake]:
    active = active_brakes(snap)
    if name in active:
        return [active[name]]
    target = _find_target(snap, name, runners=True)
    if target == ALL:
        return [active[PAUSE_OF_ALL]] if PAUSE_OF_ALL in active else list(active.values())
    _refuse_if_paused_in_file(snap, target)
    return [brake for brake in active.values() if target in brake.targets]


def _find_target(snap: Snapshot, name: str, *, runners: bool = False) -> str:
    """The target that the founder means, such as `role:cto` for `CTO`."""
    if name.strip().casefold() in ("", ALL, "everything"):
        return ALL
    known = [f"job:{job}" for job in jobs.written(snap) or ()]
    known += [f"role:{role}" for role in snap.team.roles]
    if runners:
        known += [f"runner:{runner}" for runner in snap.settings.runners]
    spellings = [name, f"job:{name}", f"runner:{name}"]
    if role := snap.team.find(name):
        spellings.append(f"role:{role}")
    wanted = {spelling.casefold() for spelling in spellings}
    matches = [target for target in known if target.casefold() in wanted]
    if len(matches) > 1:
        raise OrgosError(f"'{name}' could be {' or '.join(matches)}. Write one of those.")
    if not matches:
        snap.memo(jobs.read_file).need()  # it may be a job in a file that cannot be read: say that instead
        raise OrgosError(unknown("job or role", name, map(target_name, known)))
    return matches[0]


def _refuse_if_paused_in_file(snap: Snapshot, target: str) -> None:
    kind, _, name = target.partition(":")
    if kind != "job":
        return
    job = (jobs.written(snap) or {}).get(name)
    if job and job.paused:
        message = f"{name} is paused in its file, which orgos does not rewrite. Delete its 'paused' key."
        raise OrgosError(message, jobs.PATH, job.lines.get("paused"))
