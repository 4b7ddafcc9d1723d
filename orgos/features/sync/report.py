"""What `status`, the brief, `check` and `orgos machine` say about the machines."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from orgos.core.reports.page import Rank, Section
from orgos.core.schedule import jobs
from orgos.core.state import settings as company_settings
from orgos.core.state.machines import primary
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.sync import SHARED, machines, ownership, settings
from orgos.features.sync.extension import MachineFeature
from orgos.files import text, times
from orgos.files.errors import Problem

if TYPE_CHECKING:
    from orgos.files.queries import Bookmark


def list_machines(snap: Snapshot) -> Iterator[dict[str, Any]]:
    last, here = settings.last(snap.clone.own), snap.clone.machine
    for name, state in ({here: machines.Machine()} | machines.known(snap)).items():
        held, heard = machines.held(snap, name), last.heard.get(name)
        yield {
            "name": name,
            "here": name == here,
            "primary": ownership.same(primary(snap) or here, name),
            "silent": state.silent is not None and name != here,
            "heard": snap.iso((last.looked or None) if name == here else heard.at if heard else None),
            "jobs": [duty[4:] for duty in held if duty.startswith("job:")],
            "roles": [duty[5:] for duty in held if duty.startswith("role:")],
        }


def status(snap: Snapshot) -> Iterator[str]:
    if (snap.root / SHARED).exists():
        marks = ("here", "primary", "silent")
        names = ((row["name"], ", ".join(mark for mark in marks if row[mark])) for row in list_machines(snap))
        yield "Machines: " + ", ".join(f"{name} ({notes})" if notes else name for name, notes in names)
    yield from warnings(snap)


def brief(snap: Snapshot, since: "Bookmark") -> Iterator[Section]:
    yield Section(
        "Machines", [text.inline(line, 500) for line in warnings(snap)], "orgos machine", Rank.OUTAGES
    )


def warnings(snap: Snapshot) -> Iterator[str]:
    last, keys, here = settings.last(snap.clone.own), snap.memo(settings.of), snap.clone.machine
    if last.error:
        yield f"{here} has not been able to sync since {snap.when(last.failing_since)}: {last.error}"
    yield from snap.features.gather(MachineFeature, lambda feature: feature.machine_warnings(snap))
    if not keys or not (snap.root / SHARED).exists():
        return
    if not last.error and last.looked and snap.now - last.looked > keys.silent_after:
        yield f"{here} last synced {times.span(snap.now - last.looked)} ago, and knows nothing newer. `orgos sync`"
    for name, state in machines.known(snap).items():
        if state.silent is not None and name != here:
            heard = f", last heard {snap.when(last.heard[name].at)}" if name in last.heard else ""
            yield f"{name} is silent{heard}. If it is gone: `{machines.remedy(snap, name)}`"
    yield from _stranded(snap)
    yield from (f"{path} is not synced: it {why}." for path, why in list(last.held.items())[:5])
    if len(last.held) > 5:
        yield f"Nor are {len(last.held) - 5} more. See: `orgos sync --json`"


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.config(settings.Keys).problems
    if not (snap.root / SHARED).exists():
        return
    from orgos.features.sync import conflicts, merge

    for copy in conflicts.copies(snap):
        remedy = "Carry over what you want, and delete it."
        yield Problem(copy, None, "warning", f"is another version of {merge.original(copy)}. {remedy}")
    for path, line, name in _named(snap):
        if name and not (ownership.same(name, snap.clone.machine) or machines.get(snap, name)):
            remedy = f"Run this there: {command('machine name', name)} && orgos sync"
            yield Problem(
                path, line, "warning", f"no machine called {name} has synced, so this waits. {remedy}"
            )


def _named(snap: Snapshot) -> Iterator[tuple[str, int | None, str]]:
    places = {ownership.PRIMARY: (company_settings.PATH, snap.settings.lines.get("primary"))}
    places |= {f"role:{r.id}": (r.path, r.header.lines.get("machine")) for r in snap.team.roles.values()}
    places |= {f"job:{n}": (jobs.PATH, j.lines.get("machine")) for n, j in snap.memo(jobs.usable).items()}
    return ((*places[d], ownership.wanted(snap, d)) for d in ownership.everything(snap) if places[d][1])


def _stranded(snap: Snapshot) -> Iterator[str]:
    if snap.configured and not ownership.wanted(snap, ownership.PRIMARY):
        yield (
            "No machine is the primary, so the brief, the archive and most jobs wait. Sync the original clone, "
            "or run on the one that you choose: `orgos machine takeover primary`"
        )
    waiting: dict[tuple[str, str], list[str]] = {}
    for duty in ownership.everything(snap):
        holds, belongs = ownership.holder(snap, duty), ownership.wanted(snap, duty)
        if holds and not ownership.same(holds, belongs):
            waiting.setdefault((holds, belongs), []).append(duty.rpartition(":")[2])
    for (holds, belongs), names in waiting.items():
        yield f"Waiting to move from {holds} to {belongs}, once both have synced: {', '.join(names)}."
