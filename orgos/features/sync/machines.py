"""The machines that have synced, and which of them have gone silent."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from orgos.core.schedule import dispatch
from orgos.core.schedule.runs import RUNS
from orgos.core.signals import inbox
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.features.sync import ownership, settings
from orgos.features.sync.settings import Heard, Last
from orgos.files import times
from orgos.files.errors import OrgosError, unknown
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

if TYPE_CHECKING:
    from orgos.core.state.transaction import Transaction


class Machine(NamedTuple):
    """A silence goes by the last heartbeat before it, so that all who notice it speak of the same one."""

    silent: int | None = None
    ended: tuple[int, ...] = ()  # the latest silences that are over
    left: bool = False


def _fold(old: Machine | None, event: Line, key: str) -> Machine:
    machine = old or Machine()
    if event.name in ("machine.joined", "machine.left"):
        return machine._replace(left=event.name == "machine.left")
    beat = int(event.data["beat"])
    if event.name == "machine.back":
        silent = None if machine.silent == beat else machine.silent
        return machine._replace(silent=silent, ended=(*machine.ended[-9:], beat))
    return machine._replace(silent=beat) if machine.silent is None and beat not in machine.ended else machine


_EVENTS = tuple(f"machine.{name}" for name in ("joined", "left", "silent", "back"))
MACHINES = UntypedTopic(
    "machines", _EVENTS, lambda event: [event.data["machine"]], _fold, lambda state: not state.left
)


def known(snap: Snapshot) -> dict[str, Machine]:
    return dict(sorted(snap.ledger.live(MACHINES).items()))


def get(snap: Snapshot, name: str) -> str | None:
    """The known machine of that name, in any case."""
    return next((machine for machine in known(snap) if ownership.same(machine, name)), None)


def find(snap: Snapshot, name: str) -> str:
    if found := get(snap, name):
        return found
    raise OrgosError(
        f"{unknown('machine', name, known(snap))} A machine is known once it has run: orgos sync"
    )


def alive(snap: Snapshot, machine: str) -> bool:
    """Whether another machine is still there, for all that this one can tell."""
    state = snap.ledger.live(MACHINES).get(machine)
    return machine != snap.clone.machine and state is not None and state.silent is None


def hear(snap: Snapshot, last: Last, beats: Mapping[str, list[int]]) -> dict[str, Heard]:
    """When each machine was last heard, by this clock: a new heartbeat was made between the last look and now."""
    heard = {}
    for name in known(snap):
        beat, old = beats.get(name, [0])[-1], last.heard.get(name)
        if old and old.beat == beat:
            heard[name] = old._replace(at=min(old.at, snap.now))
        else:
            since, lag = min(last.looked or snap.now, snap.now), old.lag if old else 0
            lag = max(lag, since - beat) if beat and last.looked else lag
            heard[name] = Heard(beat, min(max(beat + lag, since), snap.now), lag)
    return heard


def watch(tx: "Transaction", heard: Mapping[str, Heard], limit: float) -> None:
    """Journal the silences that have begun or ended. Call it only when the remote has just answered."""
    for name, state in known(tx).items():
        here, beat = name == tx.clone.machine, heard[name].beat
        if state.silent is not None and (here or beat > state.silent):
            tx.untyped_record("machine.back", machine=name, beat=state.silent)
            _withdraw_alarm(tx, name, state.silent, f"{name} is back.")
        elif (
            not here and state.silent is None and beat not in state.ended and tx.now - heard[name].at > limit
        ):
            tx.untyped_record(
                "machine.silent", [_alarm(tx, name, beat, heard[name].at)], machine=name, beat=beat
            )
            give_up(tx, name, "its machine went silent")


def give_up(tx: "Transaction", name: str, reason: str) -> None:
    """End a machine's runs, which would hold their roles for ever. One that lives still reports its outcome."""
    for run in [run for run in tx.ledger.live(RUNS).values() if run.machine == name]:
        dispatch.finish(tx, run, dispatch.Result("interrupted", reason))


def forget(tx: "Transaction", name: str) -> str:
    tx.require_founder("forget a machine")
    name = find(tx, name)
    if name == tx.clone.machine:
        raise OrgosError(f"this is {name}. Run it on a machine that stays.")
    if held(tx, name):
        raise OrgosError(f"{name} still has work. Move it first: {command('machine takeover', name)}")
    if (beat := known(tx)[name].silent) is not None:
        _withdraw_alarm(tx, name, beat, f"{name} was forgotten.")
    tx.untyped_record("machine.left", machine=name)
    give_up(tx, name, "its machine was forgotten")
    return name


def held(snap: Snapshot, name: str) -> list[str]:
    everything = ownership.everything(snap)
    if (keys := snap.memo(settings.of)) and keys.engine == settings.TEMPORAL:
        everything = [
            duty for duty in everything if not duty.startswith("job:") or ownership.queue(snap, duty[4:])
        ]
    return [duty for duty in everything if ownership.same(ownership.holder(snap, duty), name)]


def remedy(snap: Snapshot, name: str) -> str:
    """The command to run if a silent machine is gone."""
    if held(snap, name):
        return command("machine takeover", name, "--force")
    return command("machine forget", name)


def _alarm(snap: Snapshot, name: str, beat: int, at: float) -> Draft:
    work = ", ".join(held(snap, name))
    advice = (
        f"It holds {work}. To move that, run on another machine: " if work else "If it is gone for good: "
    )
    body = (
        f"Nothing has been heard from {name} for {times.span(snap.now - at)}. {advice}`{remedy(snap, name)}`"
    )
    title, priority = f"The machine {name} is silent", "critical" if work else "normal"
    return Draft(
        "machine-silent", (FOUNDER,), title, body, priority, "orgos", cause=f"{name}@{beat}", rule="silent"
    )


def _withdraw_alarm(tx: "Transaction", name: str, beat: int, note: str) -> None:
    signal = inbox.get(tx, _alarm(tx, name, beat, tx.now).id)
    if signal and signal.waiting and not signal.end:
        tx.untyped_append(
            [{"event": "signal.consumed", "signal": signal.id, "shares": signal.waiting, "note": note}]
        )
