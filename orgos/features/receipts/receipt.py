"""A run's receipt: what the journal knows of it, and what its captures show."""

from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from orgos.core.schedule import dispatch
from orgos.core.schedule.events import RunStarted
from orgos.core.schedule.runs import Run
from orgos.core.signals.events import SignalForwarded, SignalReopened, SignalSnoozed
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import record
from orgos.features.decisions.events import DecisionAsked, DecisionJoined
from orgos.features.decisions.record import Decision
from orgos.features.gate.approvals import QUESTION_KIND
from orgos.features.gate.events import GatePassed
from orgos.features.receipts import captures, changes, folders
from orgos.features.receipts.captures import RunCaptures, Watched
from orgos.features.receipts.changes import Change, Kind
from orgos.features.receipts.events import RunUndone
from orgos.features.receipts.trail import Trail
from orgos.features.tasks.qa import WORKTREES
from orgos.files.queries import Where
from orgos.files.text import MIB

_REASONS: dict[folders.Reason, str] = {
    "ignored": "git ignores it",
    "env": "it may hold secrets",
    "large": f"it is over {folders.FILE_LIMIT // MIB} MiB",
    "repository": "it is a repository of its own",
    "unreadable": "it cannot be read",
}


class Unseen(TypedDict):
    """A file or a folder of which there is no copy."""

    path: str
    why: str
    change: Kind | None  # None where it is unchanged, or is a folder that was there all along


class CommitJson(TypedDict):
    id: str
    subject: str
    repository: str
    files: list[str]


class MoveJson(TypedDict):
    branch: str
    repository: str
    before: str
    after: str | None  # None if the branch was deleted


class Receipt(NamedTuple):
    trail: Trail
    files: list[Change]
    unseen: list[Unseen]
    gaps: list[str]  # sentences that say why files are not listed
    commits: list[CommitJson]
    branches: list[MoveJson]
    decisions: list[Decision]
    held: list[Decision]  # the calls that the gate held
    passed: list[Decision]  # those that it let through on an approval
    undos: list[RunUndone]

    @property
    def run(self) -> Run:
        return self.trail.run


class FileJson(TypedDict):
    path: str
    change: Kind
    doubt: str | None
    possibly: list[str]


class ReceiptJson(TypedDict):
    files: list[FileJson]
    unseen: list[Unseen]
    gaps: list[str]
    commits: list[CommitJson]
    branches: list[MoveJson]
    consumed: list[str]
    sent: list[str]
    forwarded: list[str]
    snoozed: list[str]
    reopened: list[str]
    tasks: list[str]
    decisions: list[str]
    held: list[str]
    passed: list[str]
    delegated: list[str]
    cost_usd: float | None
    undone: str | None


def of_run(snap: Snapshot, run: Run) -> Receipt:
    trail = Trail(snap, run)
    captured = captures.read(snap.clone, run.id)
    watched = captured.folders if captured else ()
    asked = _decisions(snap, [event.decision for event in trail.own(DecisionAsked, DecisionJoined)])
    return Receipt(
        trail=trail,
        files=changes.during(snap, trail, captured) if captured else [],
        unseen=[entry for each in watched for entry in _unseen(snap, each, watched)],
        gaps=list(_gaps(snap, run, captured)),
        commits=_commits(snap, watched),
        branches=_branches(watched),
        decisions=[decision for decision in asked if decision.question.kind != QUESTION_KIND],
        held=[decision for decision in asked if decision.question.kind == QUESTION_KIND],
        passed=_decisions(snap, [event.decision for event in trail.own(GatePassed)]),
        undos=snap.journal.select(RunUndone, Where({RunUndone.run: run.id})),
    )


def as_json(snap: Snapshot, receipt: Receipt) -> ReceiptJson:
    trail = receipt.trail
    return ReceiptJson(
        files=[_file_json(change) for change in receipt.files],
        unseen=receipt.unseen,
        gaps=receipt.gaps,
        commits=receipt.commits,
        branches=receipt.branches,
        consumed=trail.consumed,
        sent=trail.sent,
        forwarded=[event.signal for event in trail.own(SignalForwarded)],
        snoozed=[event.signal for event in trail.own(SignalSnoozed)],
        reopened=[event.signal for event in trail.own(SignalReopened)],
        tasks=trail.tasks,
        decisions=[decision.id for decision in receipt.decisions],
        held=[decision.id for decision in receipt.held],
        passed=[decision.id for decision in receipt.passed],
        delegated=[event.run for event in trail.own(RunStarted)],
        cost_usd=receipt.run.cost_usd,
        undone=snap.iso(receipt.undos[-1].at) if receipt.undos else None,
    )


def _file_json(change: Change) -> FileJson:
    return FileJson(
        path=change.path, change=change.kind, doubt=change.doubt or None, possibly=list(change.possibly)
    )


def _decisions(snap: Snapshot, ids: list[str]) -> list[Decision]:
    return [decision for key in dict.fromkeys(ids) if (decision := record.get(snap, key))]


def _gaps(snap: Snapshot, run: Run, captured: RunCaptures | None) -> Iterator[str]:
    if run.outcome in ("blocked", "skipped"):
        return  # it never started
    if captured is None and not dispatch.is_ours(snap, run.machine):
        yield f"This is only the journal's part: the files are known on {run.machine}, where it ran."
    elif captured is None:
        yield (
            "This is only the journal's part: this clone has no copies for it. "
            "There are none for a built-in job, an old run, or one that could not start."
        )
    elif not captured.ended:
        yield "This is only the journal's part so far: the files are compared once its end is journalled."
    else:
        for watched in captured.folders:
            place = "the company" if watched.folder == "." else watched.folder
            if watched.failure:
                yield f"For {place} this is only the journal's part: {watched.failure.rstrip('.')}."
    if worktree := run.data.get("worktree"):
        yield f"What it left uncommitted in its worktree is not listed: {worktree}"


def _unseen(snap: Snapshot, watched: Watched, all_watched: tuple[Watched, ...]) -> Iterator[Unseen]:
    if not (watched.before and watched.after):
        return
    before = watched.before.uncopied
    after = watched.after.uncopied
    # A workdir that the company's capture passed over has a capture of its own.
    seen_apart = {f"{each.folder}/" for each in all_watched}
    # The differences tell whether a file that only one of them passed over was there for the other.
    copied = {difference.path for difference in watched.differences}
    for path, uncopied in sorted({**before, **after}.items()):
        if path.startswith(f"{WORKTREES}/") and uncopied.why == "ignored":
            continue  # orgos's own, and a worktree that the run left is among the gaps
        change: Kind | None = None
        if path not in before:
            change = "changed" if path in copied else "added"
        elif path not in after:
            change = "changed" if path in copied else "removed"
        elif before[path].stamp != after[path].stamp:
            change = "changed"
        from_root = watched.from_root(snap.root, path)
        if from_root not in seen_apart:
            yield Unseen(path=from_root, why=_REASONS[uncopied.why], change=change)


def _commits(snap: Snapshot, watched: tuple[Watched, ...]) -> list[CommitJson]:
    # By id, since the company and the workdir may lie in one repository.
    by_id = {
        commit.id: CommitJson(
            id=commit.id,
            subject=commit.subject,
            repository=each.top,
            files=[each.from_root(snap.root, path) for path in commit.files],
        )
        for each in watched
        for commit in each.commits
    }
    return list(by_id.values())


def _branches(watched: tuple[Watched, ...]) -> list[MoveJson]:
    by_place = {
        (each.top, move.branch): MoveJson(
            branch=move.branch, repository=each.top, before=move.before, after=move.after or None
        )
        for each in watched
        for move in each.moves
    }
    return list(by_place.values())
