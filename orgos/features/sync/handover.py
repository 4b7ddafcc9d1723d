"""Moving duties between machines: as the files ask, by the holder's release, or by force."""

from collections.abc import Sequence
from typing import NamedTuple

from orgos.core.schedule import dispatch
from orgos.core.schedule.events import SlotEnded
from orgos.core.schedule.runs import RUNS, SLOTS, Slot
from orgos.core.state import alerts, clone
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.sync import heartbeats, machines, ownership, settings
from orgos.features.sync.events import DutyMoved, MachineJoined, MachineLeft
from orgos.features.sync.ownership import JOB, PRIMARY, ROLE, same_machine
from orgos.files.errors import OrgosError, unknown


class Takeover(NamedTuple):
    moved: list[str]
    warning: str = ""  # where any duty was taken from another machine


def follow_files(tx: Transaction) -> None:
    """Take the free duties that belong here, and release those that belong elsewhere once they are idle."""
    here = tx.clone.machine
    busy = _busy_duties(tx)
    for duty in ownership.all_duties(tx):
        holder = ownership.holder(tx, duty)
        intended = ownership.intended_machine(tx, duty)
        target = machines.find(tx, intended)
        # Only its holder hands a duty on. A free one is taken by the machine where it belongs.
        is_ours_to_move = same_machine(holder or intended, here) and duty not in busy
        if target and is_ours_to_move and not same_machine(holder, intended):
            tx.record(_move(tx, duty, to=target))
        elif same_machine(holder, here) and _files_have_caught_up(tx, duty):
            # This clears `despite`, so that naming the old machine again would move the duty back.
            tx.record(_move(tx, duty, to=here))


def release(tx: Transaction, names: Sequence[str], to: str) -> list[str]:
    """Hand this machine's duties to another: those named, or all of them."""
    tx.require_founder("move work between machines")
    here = tx.clone.machine
    target = machines.require(tx, to)
    busy = _busy_duties(tx)
    chosen = _choose_duties(tx, names or [here])
    if same_machine(target, here):
        raise OrgosError(f"this is {target}. Name another machine.")
    for duty in chosen:
        holder = ownership.holder(tx, duty) or "no machine"
        if not same_machine(holder, here):
            raise OrgosError(f"{describe(duty)} is held by {holder}, and this is {here}.")
        if duty in busy:
            raise OrgosError(f"{describe(duty)} is running. Try again when it has ended.")
    return _move_with_followers(tx, chosen, target, forced=False)


def take_over(tx: Transaction, names: Sequence[str], *, force: bool) -> Takeover:
    """Bring duties to this machine. Those that another holds come only by force."""
    tx.require_founder("move work between machines")
    here = tx.clone.machine
    named = _choose_duties(tx, names)
    chosen = [duty for duty in named if not same_machine(ownership.acting_machine(tx, duty), here)]
    holders = {ownership.holder(tx, duty) for duty in chosen}
    losers = sorted(holder for holder in holders if holder and not same_machine(holder, here))
    if not losers:
        return Takeover(moved=_move_with_followers(tx, chosen, here, forced=True))

    others = " and ".join(losers)
    warning = f"If {others} is still working, a job may run twice: it stops only when it next syncs."
    if not force:
        duties = ", ".join(map(describe, chosen))
        raise OrgosError(
            f"{others} has not released {duties}. {warning} Run this there: "
            f"{command('machine release --to', here)}. If it is gone, add --force."
        )
    moved = _move_with_followers(tx, chosen, here, forced=True)
    for loser in losers:
        _end_abandoned_slots(tx, loser, moved)
        # Only a takeover that names the machine itself ends its other runs too.
        if any(same_machine(loser, name) for name in names):
            heartbeats.interrupt_runs(tx, loser, reason="its machine was taken over")
    alerts.raise_alert(
        tx, "takeover", f"{here} took over from {others} by force, {tx.when(tx.now)}. {warning}"
    )
    return Takeover(moved=moved, warning=warning)


def rename_machine(tx: Transaction, name: str, *, force: bool) -> None:
    """Give this clone a name, and with it all that it holds."""
    clone.check_name(name)
    old_name = tx.clone.machine
    if same_machine(name, settings.TEMPORAL) or same_machine(name, PRIMARY):
        raise OrgosError(f"'{name}' means something else to orgos. Choose another name.")
    if name != old_name and not force and machines.find(tx, name):
        raise OrgosError(
            f"a machine called {name} has synced already, and two would run its jobs twice. "
            "If this clone replaces it, add --force."
        )
    if _busy_duties(tx):
        raise OrgosError("a run is going on here. Try again when it has ended.")
    clone.set_name(tx.root, name)
    if name != old_name and old_name in machines.known(tx):
        duties = ownership.all_duties(tx)
        held = [duty for duty in duties if same_machine(ownership.holder(tx, duty), old_name)]
        tx.record_housekeeping([MachineJoined(machine=name), MachineLeft(machine=old_name)])
        _move_with_followers(tx, held, name, forced=False)


def forget_machine(tx: Transaction, name: str) -> str:
    """Stop expecting heartbeats from a machine that holds nothing. Returns its name as the journal has it."""
    tx.require_founder("forget a machine")
    name = machines.require(tx, name)
    if name == tx.clone.machine:
        raise OrgosError(f"this is {name}. Run it on a machine that stays.")
    if machines.held_duties(tx, name):
        raise OrgosError(f"{name} still has work. Move it first: {command('machine takeover', name)}")
    silence = machines.known(tx)[name].silence
    if silence is not None:
        heartbeats.withdraw_alarm(tx, name, silence, note=f"{name} was forgotten.")
    tx.record(MachineLeft(machine=name))
    heartbeats.interrupt_runs(tx, name, reason="its machine was forgotten")
    return name


def interrupt_slot(tx: Transaction, slot: Slot, reason: str) -> None:
    for run in slot.runs:
        if not run.outcome:
            dispatch.finish(tx, run, dispatch.Result(outcome="interrupted", reason=reason))
    tx.record(SlotEnded(job=slot.job, slot=slot.at, outcome="interrupted", reason=reason))


def describe(duty: str) -> str:
    if duty == PRIMARY:
        return "the primary's work"
    kind, _, name = duty.partition(":")
    return f"the {kind} {name}"


def _choose_duties(snap: Snapshot, names: Sequence[str]) -> list[str]:
    chosen = {duty for name in names for duty in _duties_called(snap, name)}
    return [duty for duty in ownership.all_duties(snap) if duty in chosen]


def _duties_called(snap: Snapshot, name: str) -> list[str]:
    """A name is `primary`, a job, a role, or a machine for all that is or should be its own."""
    duties = ownership.all_duties(snap)
    if by_name := [duty for duty in duties if name in (duty, duty.partition(":")[2])]:
        return by_name
    by_machine = [
        duty
        for duty in duties
        if same_machine(name, ownership.holder(snap, duty) or ownership.intended_machine(snap, duty))
    ]
    if not by_machine and not machines.find(snap, name):
        choices = [*(duty.rpartition(":")[2] for duty in duties), *machines.known(snap)]
        raise OrgosError(unknown("job, role or machine", name, choices))
    return by_machine


def _move_with_followers(tx: Transaction, chosen: list[str], to: str, *, forced: bool) -> list[str]:
    """Move these, and the jobs that follow them from the same machines. Returns all that moved."""
    intended_before = {duty: ownership.intended_machine(tx, duty) for duty in ownership.all_duties(tx)}
    busy = _busy_duties(tx)
    moved = []
    for duty, before in intended_before.items():
        # Each move is journalled at once, so that a later duty which follows it now belongs elsewhere.
        follows = ownership.intended_machine(tx, duty) != before
        may_move = duty not in busy and (forced or ownership.holder(tx, duty) == tx.clone.machine)
        if duty in chosen or (follows and may_move):
            tx.record(_move(tx, duty, to=to, actor=tx.actor or HOUSEKEEPER, forced=forced))
            moved.append(duty)
    return moved


def _move(snap: Snapshot, duty: str, *, to: str, actor: str = HOUSEKEEPER, forced: bool = False) -> DutyMoved:
    named = ownership.machine_in_files(snap, duty)
    against_files = named and not same_machine(named, to)
    return DutyMoved(
        actor=actor,
        duty=duty,
        previous=ownership.holder(snap, duty) or None,
        to=to,
        despite=named if against_files else None,
        forced=forced or None,
    )


def _files_have_caught_up(snap: Snapshot, duty: str) -> bool:
    """Whether the files now name the machine to which a command moved this duty."""
    holding = snap.ledger.live(ownership.HOLDINGS)[duty]
    if holding.despite is None:
        return False
    return same_machine(ownership.machine_in_files(snap, duty), holding.machine)


def _busy_duties(snap: Snapshot) -> set[str]:
    here = snap.clone.machine
    busy_jobs = {JOB + slot.job for slot in snap.ledger.live(SLOTS).values() if slot.machine == here}
    busy_roles = {ROLE + run.role for run in snap.ledger.live(RUNS).values() if run.machine == here}
    return busy_jobs | busy_roles


def _end_abandoned_slots(tx: Transaction, old_holder: str, moved: list[str]) -> None:
    """A slot that was left to the old holder would keep its job from ever running again."""
    for slot in list(tx.ledger.live(SLOTS).values()):
        in_own_queue = slot.machine == settings.TEMPORAL and ownership.queue_machine(tx, slot.job)
        if (same_machine(slot.machine, old_holder) or in_own_queue) and JOB + slot.job in moved:
            interrupt_slot(tx, slot, reason=f"{tx.clone.machine} took the job over from {old_holder}")
