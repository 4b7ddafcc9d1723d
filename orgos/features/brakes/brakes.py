"""Brakes and pauses: which are on, how the founder is told, and how they wait in the queue."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from orgos.core.reports.items import Answer, Item
from orgos.core.schedule import jobs
from orgos.core.signals import inbox
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot, command
from orgos.core.state.transaction import Transaction
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

ALL = "all"
MENDED_IN_FILES = ("budget", "file")  # the kinds that `resume` cannot lift


class Brake(NamedTuple):
    kind: str  # pause, budget, wake, loop, storm, failing, quota or file
    targets: tuple[str, ...]  # each `all`, or `job:`, `role:`, `runner:` or `file:` and a name
    text: str = ""
    remedy: str = ""
    until: float | None = None
    since: float = 0
    signal: str = ""  # the one that told the founder
    episode: int = 0  # how often it has come on
    lifted: bool = False

    @property
    def id(self) -> str:
        return f"{self.kind}:{'+'.join(self.targets)}"

    @property
    def command(self) -> str:
        if self.kind in MENDED_IN_FILES:
            return "orgos costs" if self.kind == "budget" else "orgos check"
        return command("resume", self.id)


def _fold(old: Brake | None, event: Line, key: str) -> Brake | None:
    data = event.data
    if event.name == "brake.lifted":
        return old and old._replace(lifted=True)
    until = times.from_iso(data["until"]) if "until" in data else None
    words = str(data["text"]), str(data.get("remedy", ""))
    if old and not old.lifted:
        return old._replace(text=words[0], until=until)
    signal = str(data["sends"][0]["id"]) if "sends" in data else ""
    targets, episode = tuple(map(str, data["targets"])), old.episode + 1 if old else 1
    return Brake(str(data["kind"]), targets, *words, until, event.at, signal, episode)


BRAKES = UntypedTopic(
    "brakes",
    ("brake.applied", "brake.lifted"),
    lambda event: [event.data["brake"]],
    _fold,
    lambda brake: not brake.lifted,
)


def on(snap: Snapshot) -> dict[str, Brake]:
    """The brakes that hold now, by id. Get it with `snap.memo(on)`."""
    return {key: b for key, b in snap.ledger.live(BRAKES).items() if b.until is None or b.until > snap.now}


def holding(snap: Snapshot, kind: str, *targets: str) -> Brake | None:
    found = (b for b in snap.memo(on).values() if b.kind == kind and not set(targets).isdisjoint(b.targets))
    return next(found, None)


def apply(tx: Transaction, brake: Brake) -> None:
    """Put it on, and tell the founder. One that was never lifted only takes the new end."""
    old = tx.ledger.get(BRAKES, brake.id) or brake._replace(lifted=True)
    if not old.lifted and old.until == brake.until:
        return
    body = f"{brake.text}\n\n{brake.remedy}\n\n    {brake.command}"
    notice = Draft("brake", (FOUNDER,), brake.text, body, "high", "orgos", cause=brake.id)
    tx.untyped_record(
        "brake.applied",
        [notice._replace(rule=str(old.episode))] if old.lifted and brake.kind != "pause" else [],
        brake=brake.id,
        kind=brake.kind,
        targets=brake.targets,
        text=brake.text,
        remedy=brake.remedy or None,
        until=brake.until and times.iso(brake.until),
    )


def lift(tx: Transaction, brake: Brake, *, resumed: bool = False) -> None:
    """Take it off, and its notice out of the founder's inbox. `resumed` also starts its count afresh."""
    notice = inbox.get(tx, brake.signal) if brake.signal else None
    unread: dict[str, Any] = {}
    if notice and not notice.end:
        unread = {"signal": notice.id, "shares": notice.waiting}
    tx.untyped_record(
        "brake.lifted",
        brake=brake.id,
        kind=brake.kind,
        targets=brake.targets,
        resumed=resumed or None,
        **unread,
    )


def match(tx: Transaction, kind: str, wanted: Iterable[Brake]) -> None:
    """Make the brakes of one kind be those that are wanted."""
    missing = {brake.id: brake for brake in wanted}
    for key, brake in list(tx.ledger.live(BRAKES).items()):
        if brake.kind == kind and not missing.pop(key, None):
            lift(tx, brake)
    for brake in missing.values():
        apply(tx, brake)


def is_paused(snap: Snapshot, name: str) -> bool:
    job = (jobs.written(snap) or {}).get(name)
    if job is None:
        return False
    """A pause of everything spares the built-in jobs, so that the brief goes on saying so."""
    held = snap.memo(on)
    return f"pause:job:{name}" in held or (f"pause:{ALL}" in held and not job.built_in)


def as_json(snap: Snapshot, brake: Brake) -> dict[str, Any]:
    span = {"since": snap.iso(brake.since), "until": snap.iso(brake.until)}
    return {"id": brake.id, "kind": brake.kind, "targets": brake.targets, "message": brake.text, **span}


def items(snap: Snapshot) -> Iterator[Item]:
    for brake in snap.memo(on).values():
        until = f", until {snap.when(brake.until)}" if brake.until else ""
        whole = brake.text if len(brake.text) > 100 else ""
        yield Item(
            "brake",
            brake.id,
            text.one_line(brake.text, 200),
            brake.since,
            brake.command,
            partial(_settle, brake),
            facts=f"since {snap.when(brake.since)}{until}",
            detail=tuple(filter(None, [whole, brake.remedy])),
            blocks=1,
            verbs=() if brake.kind in MENDED_IN_FILES else ("yes",),
            priority="normal" if brake.kind == "pause" else "high",
        )


def arrange(snap: Snapshot, found: list[Item]) -> list[Item]:
    """A brake stands for the signal that told of it."""
    notices = {brake.signal for brake in snap.ledger.live(BRAKES).values()}
    return [item for item in found if item.kind != "signal" or item.id not in notices] if notices else found


def _settle(brake: Brake, tx: Transaction, answer: Answer) -> str:
    from orgos.features.brakes import pauses

    if answer.verb not in ("yes", "done") and answer.text.strip().casefold() != "resume":
        raise OrgosError("a brake stays in the queue while it is on. Answer 'yes' to lift it.")
    return pauses.resume(tx, brake.id)
