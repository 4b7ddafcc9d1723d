"""What `status`, the brief, `check` and `orgos machine` say about the machines."""

from collections.abc import Iterator
from typing import TypedDict

from orgos.core.reports.page import Rank, Section
from orgos.core.schedule import jobs
from orgos.core.state import settings as company_settings
from orgos.core.state.machines import primary
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.sync import is_shared, last_sync, machines, ownership, settings
from orgos.features.sync.extension import MachineFeature
from orgos.features.sync.last_sync import LastSync
from orgos.features.sync.ownership import JOB, PRIMARY, ROLE, same_machine
from orgos.files import text, times
from orgos.files.errors import Problem

_HELD_FILES_SHOWN = 5


class MachineJson(TypedDict):
    name: str
    here: bool
    primary: bool
    silent: bool
    heard: str | None
    jobs: list[str]
    roles: list[str]


def list_machines(snap: Snapshot) -> Iterator[MachineJson]:
    """This machine comes first, even if it has never synced."""
    here = snap.clone.machine
    last = last_sync.load(snap.clone.own)
    heard_at: dict[str, float | None] = {name: heard.at for name, heard in last.heard.items()}
    heard_at[here] = last.looked or None
    for name, machine in ({here: machines.Machine()} | machines.known(snap)).items():
        duties = machines.held_duties(snap, name)
        yield MachineJson(
            name=name,
            here=name == here,
            primary=same_machine(primary(snap) or here, name),
            silent=machine.silence is not None and name != here,
            heard=snap.iso(heard_at.get(name)),
            jobs=[duty.removeprefix(JOB) for duty in duties if duty.startswith(JOB)],
            roles=[duty.removeprefix(ROLE) for duty in duties if duty.startswith(ROLE)],
        )


def describe_state(machine: MachineJson) -> str:
    marks = {"here": machine["here"], "primary": machine["primary"], "silent": machine["silent"]}
    return ", ".join(mark for mark, applies in marks.items() if applies)


def status_lines(snap: Snapshot) -> Iterator[str]:
    if is_shared(snap.root):
        yield "Machines: " + ", ".join(map(_name_with_state, list_machines(snap)))
    yield from warnings(snap)


def brief_section(snap: Snapshot) -> Section:
    entries = [text.inline(warning, limit=500) for warning in warnings(snap)]
    return Section(title="Machines", entries=entries, see_more="orgos machine", rank=Rank.OUTAGES)


def warnings(snap: Snapshot) -> Iterator[str]:
    here = snap.clone.machine
    last = last_sync.load(snap.clone.own)
    keys = settings.read_keys(snap)
    if last.error:
        yield f"{here} has not been able to sync since {snap.when(last.failing_since)}: {last.error}"
    yield from snap.features.gather(MachineFeature, lambda feature: feature.machine_warnings(snap))
    if not keys or not is_shared(snap.root):
        return
    age = snap.now - last.looked
    if not last.error and last.looked and age > keys.silent_after:
        yield f"{here} last synced {times.span(age)} ago, and knows nothing newer. `orgos sync`"
    yield from _silent_machines(snap, last)
    yield from _stranded_duties(snap)
    yield from _held_files(last)


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.config(settings.Keys).problems
    if is_shared(snap.root):
        yield from _conflict_copies(snap)
        yield from _unknown_machines(snap)


def _name_with_state(machine: MachineJson) -> str:
    state = describe_state(machine)
    return f"{machine['name']} ({state})" if state else machine["name"]


def _silent_machines(snap: Snapshot, last: LastSync) -> Iterator[str]:
    for name, machine in machines.known(snap).items():
        if machine.silence is not None and name != snap.clone.machine:
            heard = f", last heard {snap.when(last.heard[name].at)}" if name in last.heard else ""
            yield f"{name} is silent{heard}. If it is gone: `{machines.remedy_if_gone(snap, name)}`"


def _stranded_duties(snap: Snapshot) -> Iterator[str]:
    """The work that no machine may do for now."""
    if snap.configured and not ownership.intended_machine(snap, PRIMARY):
        yield (
            "No machine is the primary, so the brief, the archive and most jobs wait. Sync the original clone, "
            "or run on the one that you choose: `orgos machine takeover primary`"
        )
    moving: dict[tuple[str, str], list[str]] = {}
    for duty in ownership.all_duties(snap):
        holder = ownership.holder(snap, duty)
        intended = ownership.intended_machine(snap, duty)
        if holder and not same_machine(holder, intended):
            moving.setdefault((holder, intended), []).append(duty.rpartition(":")[2])
    for (holder, intended), names in moving.items():
        yield f"Waiting to move from {holder} to {intended}, once both have synced: {', '.join(names)}."


def _held_files(last: LastSync) -> Iterator[str]:
    for path, reason in list(last.held.items())[:_HELD_FILES_SHOWN]:
        yield f"{path} is not synced: it {reason}."
    if len(last.held) > _HELD_FILES_SHOWN:
        yield f"Nor are {len(last.held) - _HELD_FILES_SHOWN} more. See: `orgos sync --json`"


def _conflict_copies(snap: Snapshot) -> Iterator[Problem]:
    from orgos.features.sync import conflicts

    for copy in conflicts.list_copies(snap):
        original = conflicts.original_path(copy)
        message = f"is another version of {original}. Carry over what you want, and delete it."
        yield Problem(path=copy, line=None, severity="warning", message=message)


def _unknown_machines(snap: Snapshot) -> Iterator[Problem]:
    for duty in ownership.all_duties(snap):
        path, line = _where_machine_is_named(snap, duty)
        if not line:
            continue  # it only follows another duty, which has the warning
        name = ownership.intended_machine(snap, duty)
        if name and not same_machine(name, snap.clone.machine) and not machines.find(snap, name):
            remedy = f"Run this there: {command('machine name', name)} && orgos sync"
            message = f"no machine called {name} has synced, so this waits. {remedy}"
            yield Problem(path=path, line=line, severity="warning", message=message)


def _where_machine_is_named(snap: Snapshot, duty: str) -> tuple[str, int | None]:
    if duty == PRIMARY:
        return company_settings.PATH, snap.settings.lines.get("primary")
    if duty.startswith(ROLE):
        role = snap.team.roles[duty.removeprefix(ROLE)]
        return role.path, role.header.lines.get("machine")
    job = snap.memo(jobs.usable)[duty.removeprefix(JOB)]
    return jobs.PATH, job.lines.get("machine")
