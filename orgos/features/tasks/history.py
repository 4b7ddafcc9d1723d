"""What the journal knows of each task: the status that was last routed, and its leases."""

from typing import Any, NamedTuple

from orgos.files import times
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

ATTEMPT_LOST = ("failed", "dead")


class Routed(NamedTuple):
    status: str = ""
    turn: int = 0  # how often it was moved or handed over, which is the same on every clone
    n: int = 0  # of its first event
    at: float = 0  # of its last move
    signal: str = ""  # that told of the last move
    edit: dict[str, Any] | None = None  # the last change to its file, in case a crash came before it
    rejected: str = ""  # QA's report, from a rejection until a pass
    head: str = ""  # the commit that its status speaks of
    build: str = ""  # of that commit, once it has a result
    spent: str = ""  # the build that QA last rejected
    noticed: tuple[str, ...] = ()  # what was said of its pull request, other than by a move
    gone: bool = False  # its file was deleted
    lease: str = ""  # whose claim gave it its status
    assignee: str = ""  # as of its last move, or of a later handover
    # The keys that a second machine set when it gave back a lease that was over.
    stale: dict[str, Any] | None = None


class Lease(NamedTuple):
    id: str
    holder: str
    machine: str
    run: str
    since: float
    until: float  # as journalled; heartbeats are not
    won: bool  # False while it is a bid that the other machines may not have seen
    back: dict[str, str]  # the keys that the claim changed, as they were


class Attempts(NamedTuple):
    leases: tuple[Lease, ...] = ()  # several only where machines have bid at once
    failures: int = 0
    not_before: float = 0
    dead: bool = False
    reason: str = ""
    at: float = 0

    @property
    def lease(self) -> Lease | None:
        return min(self.leases, key=lambda lease: not lease.won, default=None)


def _fold_routed(old: Routed | None, event: Line, key: str) -> Routed:
    data, routed = event.data, old or Routed(n=event.n)
    if event.name == "task.released" and data["lease"] != routed.lease:
        return routed._replace(stale=dict(data["edit"]["keys"])) if "edit" in data else routed
    if event.name in ("task.claimed", "task.released", "task.moved"):
        routed = routed._replace(lease=str(data["lease"]) if event.name == "task.claimed" else "")
    routed = routed._replace(
        gone=event.name == "task.removed", stale=None if "merged" in data else routed.stale
    )
    if "edit" in data or "status" in data:
        edit = data.get("edit")
        routed = routed._replace(edit=edit and {"file": str(edit["file"]), "keys": dict(edit["keys"])})
    if data.get("status", routed.status) != routed.status:
        signal = str(data.get("told_by", ""))
        routed = routed._replace(status=str(data["status"]), turn=routed.turn + 1, at=event.at, signal=signal)
    if "reassigned" in data:
        routed = routed._replace(turn=routed.turn + 1, signal=str(data.get("told_by", "")))
    if "status" in data or "reassigned" in data:
        routed = routed._replace(assignee=str(data.get("assignee", "")))
    if "verdict" in data:
        report = str(data.get("report", "the task's own file"))
        rejected, spent = (report, routed.build) if data["verdict"] == "fail" else ("", "")
        routed = routed._replace(rejected=rejected, spent=spent)
    if "head" in data:
        routed = routed._replace(head=str(data["head"]), build=str(data.get("build", "")))
    return routed._replace(noticed=(*routed.noticed, str(data["notice"]))) if "notice" in data else routed


def fold_attempts(old: Attempts | None, event: Line, key: str) -> Attempts:
    data, attempts = event.data, old or Attempts()
    others = tuple(lease for lease in attempts.leases if lease.id != data.get("lease"))
    if event.name in ("task.bid", "task.claimed"):
        who = event.actor, str(data["machine"]), str(data.get("run", ""))
        span, won = (event.at, times.from_iso(data["until"])), event.name == "task.claimed"
        lease = Lease(str(data["lease"]), *who, *span, won, dict(data.get("back", {})))
        return attempts._replace(leases=(*others, lease))
    if event.name == "task.moved":
        others = ()  # also a lease that the mover's machine had not heard of
    if event.name != "task.released":
        return Attempts(others) if data.get("fresh") else attempts._replace(leases=others)
    if others == attempts.leases or data["how"] not in ATTEMPT_LOST:
        return attempts._replace(leases=others)  # two clones may both report one death
    back, reason = times.from_iso(data["not_before"]), str(data.get("note", ""))
    return Attempts(others, attempts.failures + 1, back, bool(data.get("dead_letter")), reason, event.at)


def _keys(event: Line) -> list[str]:
    return [event.data["task"]]


_BOTH = ("task.moved", "task.claimed", "task.released", "task.removed")
ROUTED = UntypedTopic("tasks", (*_BOTH, "task.added", "task.edited", "task.noticed"), _keys, _fold_routed)
ATTEMPTS = UntypedTopic(
    "leases",
    (*_BOTH, "task.bid", "task.retried"),
    _keys,
    fold_attempts,
    lambda a: bool(a.leases or a.failures),
)
