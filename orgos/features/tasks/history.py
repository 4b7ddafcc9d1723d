"""What the journal knows of each task: the status that was last routed, and its leases."""

from typing import NamedTuple

from orgos.features.tasks.events import (
    COSTS_AN_ATTEMPT,
    HeaderKeys,
    TaskAdded,
    TaskArrival,
    TaskBid,
    TaskChange,
    TaskClaimed,
    TaskEdited,
    TaskEvent,
    TaskMoved,
    TaskNoticed,
    TaskReleased,
    TaskRemoved,
    TaskRetried,
)
from orgos.files.ledger import Topic

RoutedEvent = TaskChange | TaskRemoved | TaskNoticed
_LeaseEvent = TaskBid | TaskClaimed | TaskReleased | TaskMoved | TaskRetried | TaskRemoved


class Routed(NamedTuple):
    """A task as the router last left it. Where its file differs, a person has changed it since."""

    status: str = ""  # "" until the router has met it
    turn: int = 0  # how often it was moved or handed over, which is the same on every clone
    first_event: int = 0  # that event's number in the journal, by which tasks are ordered by age
    at: float = 0  # the time of its last move
    signal: str = ""  # the id of the signal that told of the last move
    assignee: str = ""  # as of its last move, or of a later handover
    lease: str = ""  # the id of the lease whose claim gave it its status
    gone: bool = False  # its file was deleted
    # The last edit of its file, in case a crash came before it was written: the file's version, and the keys.
    edit: tuple[str, HeaderKeys] | None = None
    # The keys that a second machine set when it gave back a lease that was over.
    stale_keys: HeaderKeys | None = None
    rejection_report: str = ""  # QA's report, from a rejection until a pass
    rejected_build: str = ""  # the build that QA last rejected
    head: str = ""  # the commit that its status speaks of
    build: str = ""  # of that commit, once it has a result
    machine: str = ""  # on which its local branch was last handed in
    notices: tuple[str, ...] = ()  # what was said of its pull request, other than by a move


class Lease(NamedTuple):
    id: str
    task: str
    holder: str
    machine: str
    run: str
    since: float
    until: float  # as journalled; heartbeats are not
    won: bool  # False while it is a bid that the other machines may not have seen
    keys_before: dict[str, str]  # the keys that the claim changed, as they were


class Attempts(NamedTuple):
    """Who holds a task, and the attempts that were lost since it last moved."""

    leases: tuple[Lease, ...] = ()  # several only where machines have bid at once
    failures: int = 0
    not_before: float = 0
    dead: bool = False  # it is a dead letter
    last_reason: str = ""
    last_lost_at: float = 0

    @property
    def lease(self) -> Lease | None:
        """The one that has won, or else the first bid."""
        return min(self.leases, key=lambda lease: not lease.won, default=None)  # False sorts first

    def without(self, lease_id: str | None) -> "Attempts":
        return self._replace(leases=tuple(lease for lease in self.leases if lease.id != lease_id))

    def after_release(self, release: TaskReleased, at: float) -> "Attempts":
        released = self.without(release.lease)
        # Two clones may both report one death, and the second report costs nothing.
        if released.leases == self.leases or release.how not in COSTS_AN_ATTEMPT or release.is_premature(at):
            return released
        return released._replace(
            failures=self.failures + 1,
            not_before=release.not_before or at,
            dead=bool(release.dead_letter),
            last_reason=release.note or "",
            last_lost_at=at,
        )


def _fold_routed(old: Routed | None, event: RoutedEvent, task: str) -> Routed:
    routed = old or Routed(first_event=event.n)
    if isinstance(event, TaskReleased) and event.lease != routed.lease:
        # That lease was over already, so it moves nothing. But a merge may bring its edit into the file.
        return routed._replace(stale_keys=event.edit.keys) if event.edit else routed
    # Any later event shows that a deleted file has come back.
    routed = routed._replace(gone=isinstance(event, TaskRemoved))
    if isinstance(event, TaskChange):
        routed = _after_change(routed, event)
    if isinstance(event, TaskArrival):
        routed = _after_verdict(routed, event)
        routed = routed._replace(machine=event.machine or routed.machine)
    if isinstance(event, TaskArrival | TaskNoticed) and event.head is not None:
        routed = routed._replace(head=event.head, build=event.build or "")
    if isinstance(event, TaskNoticed) and event.notice is not None:
        routed = routed._replace(notices=(*routed.notices, event.notice))
    return routed


def _after_change(routed: Routed, event: TaskChange) -> Routed:
    if isinstance(event, TaskClaimed):
        routed = routed._replace(lease=event.lease)
    elif isinstance(event, TaskReleased | TaskMoved):
        routed = routed._replace(lease="")
    elif isinstance(event, TaskEdited) and event.merged:
        routed = routed._replace(stale_keys=None)

    if event.edit:
        routed = routed._replace(edit=(event.edit.file, event.edit.keys))
    elif event.status is not None:
        routed = routed._replace(edit=None)  # the file had this status already, so no write is owed

    if event.edit and "branch" in event.edit.keys:
        routed = routed._replace(machine="")  # it was that of another branch

    signal = event.told_by or ""
    # Two clones may both route one change by hand, which is still one turn.
    if event.status is not None and event.status != routed.status:
        routed = routed._replace(status=event.status, turn=routed.turn + 1, at=event.at, signal=signal)
    if event.reassigned:
        routed = routed._replace(turn=routed.turn + 1, signal=signal)
    if event.status is not None or event.reassigned:
        routed = routed._replace(assignee=event.assignee or "")
    return routed


def _after_verdict(routed: Routed, event: TaskArrival) -> Routed:
    if event.rejection:
        return routed._replace(rejection_report=event.rejection.report, rejected_build=event.rejection.build)
    if event.verdict == "fail":
        report = event.report or "the task's own file"
        # The build is kept so that the same green build does not send the task back to QA.
        return routed._replace(rejection_report=report, rejected_build=routed.build)
    if event.verdict == "pass":
        return routed._replace(rejection_report="", rejected_build="")
    return routed


def _fold_attempts(old: Attempts | None, event: _LeaseEvent, task: str) -> Attempts:
    attempts = old or Attempts()
    if isinstance(event, TaskBid | TaskClaimed):
        others = attempts.without(event.lease).leases  # a claim takes the place of its own bid
        return attempts._replace(leases=(*others, _new_lease(event)))
    if isinstance(event, TaskReleased):
        return attempts.after_release(event, event.at)
    if isinstance(event, TaskRemoved):
        return attempts.without(event.lease)
    # A move ends every lease, also one that the mover's machine had not heard of.
    leases = () if isinstance(event, TaskMoved) else attempts.leases
    return Attempts(leases=leases) if event.fresh else attempts._replace(leases=leases)


def _new_lease(event: TaskBid | TaskClaimed) -> Lease:
    return Lease(
        id=event.lease,
        task=event.task,
        holder=event.actor,
        machine=event.machine,
        run=event.run or "",
        since=event.at,
        until=event.until,
        won=isinstance(event, TaskClaimed),
        keys_before=dict(event.back) if isinstance(event, TaskClaimed) else {},
    )


def _its_task(event: TaskEvent) -> list[str]:
    return [event.task]


# Two topics, since every task keeps its routing for good, and few have a lease or a lost attempt.
ROUTED: Topic[Routed, RoutedEvent] = Topic(
    name="tasks",
    events=(TaskAdded, TaskMoved, TaskEdited, TaskClaimed, TaskReleased, TaskRemoved, TaskNoticed),
    keys=_its_task,
    fold=_fold_routed,
)
ATTEMPTS: Topic[Attempts, _LeaseEvent] = Topic(
    name="leases",
    events=(TaskBid, TaskClaimed, TaskReleased, TaskMoved, TaskRetried, TaskRemoved),
    keys=_its_task,
    fold=_fold_attempts,
    live=lambda attempts: bool(attempts.leases or attempts.failures),
    usual_life=(TaskClaimed, TaskMoved),
)
