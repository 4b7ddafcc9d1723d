"""Moving duties between machines: as the files ask, by the holder's release, or by force."""

from collections.abc import Iterator, Sequence
from typing import Any

from orgos.core.schedule import dispatch
from orgos.core.schedule.runs import RUNS, SLOTS, Slot
from orgos.core.state import alerts, clone
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.sync import machines, ownership, settings
from orgos.features.sync.ownership import PRIMARY, same
from orgos.files import times
from orgos.files.errors import OrgosError, unknown


def follow_files(tx: Transaction) -> None:
    """Take the free duties that belong here, and release those that belong elsewhere once they are idle."""
    here, busy = tx.clone.machine, set(_busy(tx))
    for duty in ownership.everything(tx):
        holds, belongs = ownership.holder(tx, duty), ownership.wanted(tx, duty)
        joined = machines.get(tx, belongs)
        if joined and not same(holds, belongs) and same(holds or belongs, here) and duty not in busy:
            tx.untyped_append([_move(tx, duty, joined)])
        elif same(holds, here) and _outdated(tx, duty):
            tx.untyped_append([_move(tx, duty, here)])


def release(tx: Transaction, names: Sequence[str], to: str) -> list[str]:
    """Hand this machine's duties to another: those named, or all of them."""
    tx.require_founder("move work between machines")
    here, to, busy = tx.clone.machine, machines.find(tx, to), set(_busy(tx))
    chosen = _chosen(tx, names or [here])
    if same(to, here):
        raise OrgosError(f"this is {to}. Name another machine.")
    for duty in chosen:
        if not same(holds := ownership.holder(tx, duty), here):
            raise OrgosError(f"{describe(duty)} is held by {holds or 'no machine'}, and this is {here}.")
        if duty in busy:
            raise OrgosError(f"{describe(duty)} is running. Try again when it has ended.")
    return _hand(tx, chosen, to, forced=False)


def take(tx: Transaction, names: Sequence[str], *, force: bool) -> tuple[list[str], str]:
    """The duties that came here, and the warning if any was taken from another machine."""
    tx.require_founder("move work between machines")
    here = tx.clone.machine
    chosen = [duty for duty in _chosen(tx, names) if not same(ownership.acting(tx, duty), here)]
    holders = sorted(
        {name for duty in chosen if (name := ownership.holder(tx, duty)) and not same(name, here)}
    )
    others = " and ".join(holders)
    warning = (
        others and f"If {others} is still working, a job may run twice: it stops only when it next syncs."
    )
    if warning and not force:
        raise OrgosError(
            f"{others} has not released {', '.join(map(describe, chosen))}. {warning} Run this there: "
            f"{command('machine release --to', here)}. If it is gone, add --force."
        )
    moved = _hand(tx, chosen, here, forced=True)
    for name in holders:
        _end_slots(tx, name, moved)
        if any(same(name, given) for given in names):
            machines.give_up(tx, name, "its machine was taken over")
    if warning:
        alerts.raise_alert(
            tx, "takeover", f"{here} took over from {others} by force, {tx.when(tx.now)}. {warning}"
        )
    return moved, warning


def rename(tx: Transaction, name: str, *, force: bool) -> None:
    """Give this clone a name, and with it all that it holds."""
    clone.check_name(name)
    old, known = tx.clone.machine, machines.known(tx)
    if same(name, settings.TEMPORAL) or same(name, PRIMARY):
        raise OrgosError(f"'{name}' means something else to orgos. Choose another name.")
    if name != old and not force and machines.get(tx, name):
        raise OrgosError(
            f"a machine called {name} has synced already, and two would run its jobs twice. "
            "If this clone replaces it, add --force."
        )
    if any(_busy(tx)):
        raise OrgosError("a run is going on here. Try again when it has ended.")
    clone.set_name(tx.root, name)
    if old in known and name != old:
        held = [duty for duty in ownership.everything(tx) if same(ownership.holder(tx, duty), old)]
        tx.untyped_append(
            [{"event": "machine.joined", "machine": name}, {"event": "machine.left", "machine": old}]
        )
        _hand(tx, held, name, forced=False)


def end_slot(tx: Transaction, slot: Slot, reason: str) -> None:
    for run in (run for run in slot.runs if not run.outcome):
        dispatch.finish(tx, run, dispatch.Result("interrupted", reason))
    tx.untyped_record(
        "slot.ended", job=slot.job, slot=times.iso(slot.at), outcome="interrupted", reason=reason
    )


def describe(duty: str) -> str:
    return "the primary's work" if duty == PRIMARY else f"the {duty.replace(':', ' ', 1)}"


def _chosen(snap: Snapshot, names: Sequence[str]) -> list[str]:
    """Each name is `primary`, a job, a role, or a machine for all that is or should be its own."""
    everything, chosen = ownership.everything(snap), set()
    for name in names:
        found = [duty for duty in everything if name in (duty, duty.partition(":")[2])]
        found = found or [
            d for d in everything if same(name, ownership.holder(snap, d) or ownership.wanted(snap, d))
        ]
        if not found and not machines.get(snap, name):
            choices = [*(duty.rpartition(":")[2] for duty in everything), *machines.known(snap)]
            raise OrgosError(unknown("job, role or machine", name, choices))
        chosen.update(found)
    return [duty for duty in everything if duty in chosen]


def _hand(tx: Transaction, chosen: list[str], to: str, *, forced: bool) -> list[str]:
    """Move these, and the jobs that follow them from the same machines. Returns all that moved."""
    before = {duty: ownership.wanted(tx, duty) for duty in ownership.everything(tx)}
    moved, busy = [], set(_busy(tx))
    for duty, belonged in before.items():
        follows = ownership.wanted(tx, duty) != belonged and (
            forced or ownership.holder(tx, duty) == tx.clone.machine
        )
        if duty in chosen or (follows and duty not in busy):
            tx.untyped_append(
                [_move(tx, duty, to) | {"actor": tx.actor or HOUSEKEEPER, "forced": forced or None}]
            )
            moved.append(duty)
    return moved


def _move(snap: Snapshot, duty: str, to: str) -> dict[str, Any]:
    named, holds = ownership.written(snap, duty), ownership.holder(snap, duty)
    despite = None if same(named, to) or not named else named
    return {"event": "duty.moved", "duty": duty, "from": holds or None, "to": to, "despite": despite}


def _outdated(snap: Snapshot, duty: str) -> bool:
    """The files have caught up with a move by command, so naming the old machine again would mean it."""
    held = snap.ledger.live(ownership.HOLDINGS)[duty]
    return held.despite is not None and same(ownership.written(snap, duty), held.machine)


def _busy(snap: Snapshot) -> Iterator[str]:
    here = snap.clone.machine
    yield from (f"job:{slot.job}" for slot in snap.ledger.live(SLOTS).values() if slot.machine == here)
    yield from (f"role:{run.role}" for run in snap.ledger.live(RUNS).values() if run.machine == here)


def _end_slots(tx: Transaction, machine: str, moved: list[str]) -> None:
    """A slot that was left to the old holder would keep its job from ever running again."""
    for slot in list(tx.ledger.live(SLOTS).values()):
        queued = slot.machine == settings.TEMPORAL and ownership.queue(tx, slot.job)
        if (same(slot.machine, machine) or queued) and f"job:{slot.job}" in moved:
            end_slot(tx, slot, f"{tx.clone.machine} took the job over from {machine}")
