"""Telling from heartbeats which machines have gone silent, although their clocks may differ from this one."""

from collections.abc import Mapping

from orgos.core.schedule import dispatch
from orgos.core.schedule.runs import RUNS
from orgos.core.signals import inbox
from orgos.core.signals.drafts import Draft
from orgos.core.signals.events import SignalConsumed
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.sync import machines
from orgos.features.sync.events import MachineBack, MachineSilent
from orgos.features.sync.last_sync import Heard, LastSync
from orgos.features.sync.remote import RemoteState
from orgos.files import times


def when_heard(snap: Snapshot, last: LastSync, remote: RemoteState) -> dict[str, Heard]:
    """When each machine was last heard, by this machine's clock."""
    return {
        name: _date_beat(remote.newest_beat(name), last.heard.get(name), last.looked, snap.now)
        for name in machines.known(snap)
    }


def record_silences(tx: Transaction, heard: Mapping[str, Heard], silent_after: float) -> None:
    """Journal the silences that have begun or ended. Call it only when the remote has just answered."""
    for name, machine in machines.known(tx).items():
        is_here = name == tx.clone.machine
        beat = heard[name].beat
        is_overdue = tx.now - heard[name].at > silent_after
        if machine.silence is not None:
            if is_here or beat > machine.silence:
                tx.record(MachineBack(machine=name, beat=machine.silence))
                withdraw_alarm(tx, name, machine.silence, note=f"{name} is back.")
        elif is_overdue and not is_here and beat not in machine.ended_silences:
            alarm = _alarm(tx, name, beat, heard_at=heard[name].at)
            tx.record(MachineSilent(machine=name, beat=beat, sends=(alarm,)))
            interrupt_runs(tx, name, reason="its machine went silent")


def interrupt_runs(tx: Transaction, machine: str, reason: str) -> None:
    """End a machine's runs, which would hold their roles for ever.

    A run that was alive after all still reports its true outcome.
    """
    for run in list(tx.ledger.live(RUNS).values()):
        if run.machine == machine:
            dispatch.finish(tx, run, dispatch.Result(outcome="interrupted", reason=reason))


def withdraw_alarm(tx: Transaction, machine: str, beat: int, note: str) -> None:
    # A draft's id comes from its cause, so drafting the alarm again finds the one that was sent.
    signal = inbox.get(tx, _alarm(tx, machine, beat, heard_at=tx.now).id)
    if signal and signal.waiting and not signal.end:
        tx.record_housekeeping([SignalConsumed(signal=signal.id, shares=signal.waiting, note=note)])


def _date_beat(beat: int, before: Heard | None, last_look: float, now: float) -> Heard:
    """A heartbeat that is new was made between the last look and now, whatever time it bears."""
    if before and before.beat == beat:
        return before._replace(at=min(before.at, now))  # this clock may have been set back
    earliest = min(last_look or now, now)
    lag = before.lag if before else 0
    if beat and last_look:
        # A beat that is dated before the last look, and was not there then, shows how slow its clock is.
        lag = max(lag, earliest - beat)
    made_at = max(beat + lag, earliest)
    return Heard(beat=beat, at=min(made_at, now), lag=lag)  # a fast clock dates it in the future


def _alarm(snap: Snapshot, machine: str, beat: int, heard_at: float) -> Draft:
    duties = ", ".join(machines.held_duties(snap, machine))
    advice = "If it is gone for good:"
    if duties:
        advice = f"It holds {duties}. To move that, run on another machine:"
    silence = times.span(snap.now - heard_at)
    remedy = machines.remedy_if_gone(snap, machine)
    return Draft(
        type="machine-silent",
        to=(FOUNDER,),
        title=f"The machine {machine} is silent",
        body=f"Nothing has been heard from {machine} for {silence}. {advice} `{remedy}`",
        priority="critical" if duties else "normal",
        sender=HOUSEKEEPER,
        cause=f"{machine}@{beat}",
        rule="silent",
    )
