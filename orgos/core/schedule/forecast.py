"""When a signal's recipients will see it."""

from collections.abc import Iterator

from orgos.core.schedule import due, jobs
from orgos.core.schedule.requests import Request
from orgos.core.signals import inbox
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.priorities import RANK
from orgos.core.state.roles import FOUNDER, Role
from orgos.core.state.snapshot import Snapshot, command


def wakes(snap: Snapshot, signal: Signal, role: Role) -> bool:
    """Whether this signal starts the role ahead of its schedule. A role's own never does."""
    level = role.header.wake
    urgent = level != "never" and (signal.wake or RANK[signal.priority] <= RANK[level])
    return urgent and snap.team.find(signal.sender) != role.id


def of(snap: Snapshot, signal: Signal) -> Iterator[str]:
    """A line for each of the first recipients."""
    for name in inbox.waiting_on(snap, signal)[:8]:
        members = [snap.team.roles[member] for member in snap.team.members(name) if member != FOUNDER]
        upcoming = [found for role in members if (found := jobs.next_run(snap, role.id, signal.start - 1))]
        vetoes = [due.veto_of_features(snap, Request(role.id, "wake")) for role in members]
        if not members:
            yield "The founder sees it in the next brief."
        elif (veto := vetoes[0]) and all(vetoes):
            yield f"It waits, since {name} cannot run now: {veto.reason.rstrip('.')}."
        elif (
            snap.settings.runners
            and signal.start <= snap.now
            and any(wakes(snap, signal, role) for role in members)
        ):
            yield f"{name} is woken for it at the next tick."
        elif upcoming:
            at, job = min(upcoming)
            late = ", after this is due" if at > signal.due else ""
            unable = "" if snap.settings.runners else " That needs a runner, and company.yaml has none."
            yield f"{name} next runs {snap.when(at)} ({job}){late}.{unable}"
        else:
            remedy = f"Add one to {jobs.PATH}, or: {command('run', members[0].id)}"
            yield f"{name} will never run by itself: no job runs it. {remedy}"
