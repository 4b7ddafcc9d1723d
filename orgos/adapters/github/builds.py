"""What GitHub's word on a pull request means for its task."""

from collections.abc import Sequence

from orgos.adapters.github.client import AWAITS_APPROVAL, RUNNING, Pull, WorkflowRun
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import Transaction
from orgos.features.tasks import builds
from orgos.features.tasks.board import Board, Task, load_board
from orgos.features.tasks.builds import COMMIT_IN_ID, Build, Notice
from orgos.features.tasks.workflow import AFTER_QA, ASSIGNEE, BEFORE_QA, IN_REVIEW
from orgos.files import text

# Any other conclusion is a failure, also one that GitHub invents later.
_NOT_FAILED = ("success", "neutral", "skipped", AWAITS_APPROVAL, RUNNING)
_FAILURES_LISTED = 20
# The events whose runs check out the commit. Others run the base's code, as a labeller's `pull_request_target` does.
_BUILDING_EVENTS = ("pull_request", "push", "workflow_dispatch", "merge_group")


def needs_runs(board: Board, task: Task, pull: Pull) -> bool:
    """Whether the runs of its commit can still matter to the task."""
    if pull.closed_at and not pull.merged:
        return False
    part = board.workflow.acts_as(task.status)
    return part in BEFORE_QA or (part in AFTER_QA and builds.has_new_commit(task, pull.head))


def apply(tx: Transaction, asked: Task, pull: Pull, build: Build | None) -> None:
    """Move the task that GitHub was `asked` about, unless it has changed meanwhile. Doing so twice changes nothing."""
    board = load_board(tx)
    task = board.tasks.get(asked.id)
    # No lock was held while GitHub answered, so the answer may be about a state that is past.
    if not task or task.routed.turn != asked.routed.turn or task.header.pr != asked.header.pr:
        return
    if pull.closed_at and not pull.merged:
        advice = "The task stays open. Give it another pull request, or cancel it."
        notice = Notice(
            key=f"closed {pull.closed_at}", to=ASSIGNEE, title="Closed without a merge", advice=advice
        )
        builds.tell_once(tx, task, notice)
        return
    if board.workflow.acts_as(task.status) in IN_REVIEW:
        task = builds.follow_commit(tx, task, pull.head, build)
    if pull.merged:  # after the commit is followed, so that a push since QA's pass keeps the task open
        builds.close_merged(tx, task)


def judge(pull: Pull, runs: list[WorkflowRun], required: Sequence[str]) -> Build | None:
    """Green only if all runs have completed, none badly, and the commit was built. None if GitHub cannot say yet."""
    newest = _newest_runs(runs)
    commit = pull.head[:COMMIT_IN_ID]
    if failed := [run for run in newest if run.conclusion not in _NOT_FAILED]:
        lines = (f"{run.name}: {run.conclusion} {run.url}" for run in failed[:_FAILURES_LISTED])
        note = "\n".join(text.one_line(line, limit=300) for line in lines)
        attempt = max(run.attempt for run in failed)
        return Build(outcome="ci_failed", id=f"{commit} attempt {attempt}", note=note)
    waiting = Build(outcome="pr_submitted", id=f"{commit} ")
    if held := [run for run in newest if run.conclusion == AWAITS_APPROVAL]:
        return waiting._replace(obstacle=_approval_notice(pull, held[0]))
    # GitHub starts no `pull_request` workflow while there are conflicts, so what did run is only a part.
    if pull.conflicts != "no" and not any(run.event == "pull_request" for run in newest):
        return waiting._replace(obstacle=_conflict_notice(pull)) if pull.conflicts == "yes" else None
    if any(run.conclusion == RUNNING for run in newest) or not _was_built(newest, required):
        return waiting
    runs_digest = text.digest(" ".join(f"{run.id}.{run.attempt}" for run in newest))
    return Build(outcome="ci_passed", id=f"{commit} {runs_digest}")


def _newest_runs(runs: list[WorkflowRun]) -> list[WorkflowRun]:
    """Each workflow's newest for each event, leaving out one that was cancelled while a twin did the work."""
    with_a_twin = {run.workflow for run in runs if run.conclusion not in ("cancelled", "skipped")}
    counted = [run for run in runs if run.conclusion != "cancelled" or run.workflow not in with_a_twin]
    oldest_first = sorted(counted, key=lambda run: (run.id, run.attempt))
    return list({(run.workflow, run.event): run for run in oldest_first}.values())  # a later run overwrites


def _was_built(runs: list[WorkflowRun], required: Sequence[str]) -> bool:
    green = [run for run in runs if run.conclusion == "success"]
    if required:
        names = {name.casefold() for run in green for name in (run.name, run.file)}
        return all(name.casefold() in names for name in required)
    return any(run.event in _BUILDING_EVENTS for run in green)


def _approval_notice(pull: Pull, run: WorkflowRun) -> Notice:
    where = text.one_line(f"{run.name} {run.url}", limit=300)
    advice = f"Approve its run on GitHub, unless it only waits for an environment's timer: {where}"
    return Notice(key=f"held {pull.head}", to=FOUNDER, title="A build waits for approval", advice=advice)


def _conflict_notice(pull: Pull) -> Notice:
    advice = "GitHub does not build it while it has conflicts. Merge its base into it, and push."
    return Notice(key=f"conflicts {pull.head}", to=ASSIGNEE, title="It has conflicts", advice=advice)
