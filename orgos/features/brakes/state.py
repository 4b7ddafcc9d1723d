"""Which brakes are on, and how one is applied and lifted."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypedDict

from orgos.core.schedule import jobs
from orgos.core.signals import inbox
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER, HOUSEKEEPER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.features.brakes.events import BrakeApplied, BrakeKind, BrakeLifted
from orgos.files.ledger import Topic

ALL = "all"  # the target that stands for the whole company
PAUSE_OF_ALL = f"pause:{ALL}"  # a brake's id


class Brake(NamedTuple):
    """It is *active* until it is lifted or `until` comes. Past `until` it vetoes nothing, but is still *unlifted*."""

    kind: BrakeKind
    targets: tuple[str, ...]  # each `all`, or `job:`, `role:`, `runner:`, `machine:` or `file:` and a name
    text: str = ""
    remedy: str = ""
    until: float | None = None
    since: float = 0
    signal: str = ""  # the id of its notice: the signal that told the founder
    episode: int = 0  # how often it has come on
    lifted: bool = False

    @property
    def id(self) -> str:
        return f"{self.kind}:{'+'.join(self.targets)}"

    @property
    def resumable(self) -> bool:
        """Whether `orgos resume` can lift it. The others are mended in a file."""
        return self.kind not in ("budget", "file")

    @property
    def command(self) -> str:
        """What the founder should run about it."""
        if self.resumable:
            return command("resume", self.id)
        return "orgos costs" if self.kind == "budget" else "orgos check"


class BrakeJson(TypedDict):
    id: str
    kind: BrakeKind
    targets: tuple[str, ...]
    message: str
    since: str | None
    until: str | None


def _fold(old: Brake | None, event: BrakeApplied | BrakeLifted, key: str) -> Brake | None:
    if isinstance(event, BrakeLifted):
        return old._replace(lifted=True) if old else None
    if old and not old.lifted:
        return old._replace(text=event.text, remedy=event.remedy or "", until=event.until)
    return Brake(
        kind=event.kind,
        targets=event.targets,
        text=event.text,
        remedy=event.remedy or "",
        until=event.until,
        since=event.at,
        signal=event.sends[0].id if event.sends else "",
        episode=old.episode + 1 if old else 1,
    )


BRAKES: Topic[Brake, BrakeApplied | BrakeLifted] = Topic(
    name="brakes",
    events=(BrakeApplied, BrakeLifted),
    keys=lambda event: [event.brake],
    fold=_fold,
    live=lambda brake: not brake.lifted,
)


def active_brakes(snap: Snapshot) -> dict[str, Brake]:
    """The brakes that hold now, by id."""
    return snap.memo(_active_brakes)


def _active_brakes(snap: Snapshot) -> dict[str, Brake]:
    unlifted = snap.ledger.live(BRAKES)
    return {key: brake for key, brake in unlifted.items() if brake.until is None or brake.until > snap.now}


def unlifted_brakes(snap: Snapshot, kind: BrakeKind) -> list[Brake]:
    """The brakes of one kind that have not been lifted, including those whose time is over."""
    return [brake for brake in snap.ledger.live(BRAKES).values() if brake.kind == kind]


def find_brake(snap: Snapshot, kind: BrakeKind, *targets: str) -> Brake | None:
    """An active brake of this kind on any of these targets."""
    for brake in active_brakes(snap).values():
        if brake.kind == kind and not set(targets).isdisjoint(brake.targets):
            return brake
    return None


def paused_jobs(snap: Snapshot) -> Iterator[str]:
    """A pause of everything spares the built-in jobs, so that the brief still comes."""
    active = active_brakes(snap)
    if not active:
        return
    for name, job in (jobs.written(snap) or {}).items():
        is_built_in = job and job.built_in
        if f"pause:job:{name}" in active or (PAUSE_OF_ALL in active and not is_built_in):
            yield name


def apply_brake(tx: Transaction, brake: Brake) -> None:
    """Put it on, and tell the founder. One that is still unlifted changes only if its end does, with no notice."""
    old = tx.ledger.get(BRAKES, brake.id)
    is_new = old is None or old.lifted
    if old and not is_new and old.until == brake.until:
        return
    needs_notice = is_new and brake.kind != "pause"  # a pause is the founder's own doing
    earlier_episodes = old.episode if old else 0
    tx.record(
        BrakeApplied(
            brake=brake.id,
            kind=brake.kind,
            targets=brake.targets,
            text=brake.text,
            remedy=brake.remedy or None,
            until=brake.until,
            sends=(_notice(brake, earlier_episodes),) if needs_notice else (),
        )
    )


def _notice(brake: Brake, earlier_episodes: int) -> Draft:
    return Draft(
        type="brake",
        to=(FOUNDER,),
        title=brake.text,
        body=f"{brake.text}\n\n{brake.remedy}\n\n    {brake.command}",
        priority="high",
        sender=HOUSEKEEPER,
        cause=brake.id,
        rule=str(earlier_episodes),  # so that each episode's notice has an id of its own
    )


def lift_brake(tx: Transaction, brake: Brake, *, resumed: bool = False) -> None:
    """Take it off, and its notice out of the founder's inbox. `resumed` is for the founder's `orgos resume`."""
    notice = inbox.get(tx, brake.signal) if brake.signal else None
    if notice and notice.end:
        notice = None
    tx.record(
        BrakeLifted(
            brake=brake.id,
            kind=brake.kind,
            targets=brake.targets,
            resumed=resumed or None,
            signal=notice.id if notice else None,
            shares=notice.waiting if notice else None,
        )
    )


def set_brakes(tx: Transaction, kind: BrakeKind, wanted: Iterable[Brake]) -> None:
    """Lift and apply brakes of one kind, until they are those that are wanted."""
    missing = {brake.id: brake for brake in wanted}
    for brake in unlifted_brakes(tx, kind):
        if brake.id in missing:
            del missing[brake.id]
        else:
            lift_brake(tx, brake)
    for brake in missing.values():
        apply_brake(tx, brake)


def target_name(target: str) -> str:
    """`cto`, of `role:cto`."""
    return target.partition(":")[2]


def brakes_as_json(snap: Snapshot) -> list[BrakeJson]:
    return [
        BrakeJson(
            id=brake.id,
            kind=brake.kind,
            targets=brake.targets,
            message=brake.text,
            since=snap.iso(brake.since),
            until=snap.iso(brake.until),
        )
        for brake in active_brakes(snap).values()
    ]
