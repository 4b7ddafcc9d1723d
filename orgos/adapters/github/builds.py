"""What GitHub's word on a pull request means for its task."""

from typing import NamedTuple

from orgos.adapters.github.client import Pull, WorkflowRun
from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.tasks import changes
from orgos.features.tasks.board import Board, Task, load_board
from orgos.features.tasks.events import TaskMoved, TaskNoticed
from orgos.features.tasks.workflow import ASSIGNEE, ActsAs
from orgos.files import text

_ACTOR = "github"
_BEFORE_QA = ("pr_submitted", "ci_passed", "ci_failed")
_AFTER_QA = ("qa_pass", "qa_fail")

# Conclusions of a workflow's run. One that has not completed has none.
_RUNNING = ""
_AWAITS_APPROVAL = "action_required"
# Any other conclusion is a failure, also one that GitHub invents later.
_NOT_FAILED = ("success", "neutral", "skipped", _AWAITS_APPROVAL, _RUNNING)
_FAILURES_LISTED = 20
_COMMIT_IN_ID = 12  # characters. Builds' ids are journalled and compared, so their form must not change.
_COMMIT_SHOWN = 7


class Build(NamedTuple):
    """All the runs of one commit, taken together."""

    outcome: ActsAs  # where it puts a task
    id: str  # a red build keeps its id when a second workflow fails, and gets a new one with a new attempt
    note: str | None = None
    awaits_approval: bool = False


class Notice(NamedTuple):
    """Something to say of a pull request, once, that is no move."""

    key: str
    to: str  # as in a state's `tell`
    title: str
    advice: str


def needs_runs(board: Board, task: Task, pull: Pull) -> bool:
    """Whether the runs of its commit can still matter to the task."""
    if pull.closed_at and not pull.merged:
        return False
    part = board.workflow.acts_as(task.status)
    return part in _BEFORE_QA or (part in _AFTER_QA and _has_new_commit(task, pull.head))


def apply(tx: Transaction, asked: Task, pull: Pull, runs: list[WorkflowRun] | None) -> None:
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
        _tell_once(tx, task, notice)
        return
    if board.workflow.acts_as(task.status) in (*_BEFORE_QA, *_AFTER_QA):
        build = None if runs is None else _judge(pull.head, runs)
        task = _follow_commit(tx, task, pull.head, build)
    if pull.merged:  # after the commit is followed, so that a push since QA's pass keeps the task open
        _close_merged(tx, task)


def _judge(head: str, runs: list[WorkflowRun]) -> Build:
    """By each workflow's newest run. It is green only if all have completed, none badly, and one has succeeded."""
    oldest_first = sorted(runs, key=lambda run: (run.id, run.attempt))
    newest = list({run.workflow: run for run in oldest_first}.values())  # a later run overwrites
    commit = head[:_COMMIT_IN_ID]
    if failed := [run for run in newest if run.conclusion not in _NOT_FAILED]:
        lines = (f"{run.name}: {run.conclusion} {run.url}" for run in failed[:_FAILURES_LISTED])
        note = "\n".join(text.one_line(line, limit=300) for line in lines)
        attempt = max(run.attempt for run in failed)
        return Build(outcome="ci_failed", id=f"{commit} attempt {attempt}", note=note)
    conclusions = {run.conclusion for run in newest}
    if "success" in conclusions and conclusions.isdisjoint({_RUNNING, _AWAITS_APPROVAL}):
        runs_digest = text.digest(" ".join(f"{run.id}.{run.attempt}" for run in newest))
        return Build(outcome="ci_passed", id=f"{commit} {runs_digest}")
    return Build(outcome="pr_submitted", id=f"{commit} ", awaits_approval=_AWAITS_APPROVAL in conclusions)


def _has_new_commit(task: Task, head: str) -> bool:
    return task.routed.head not in ("", head)


def _follow_commit(tx: Transaction, task: Task, head: str, build: Build | None) -> Task:
    """A push voids what was said of the commit before it, QA's pass included."""
    if _has_new_commit(task, head):
        commit = head[:_COMMIT_SHOWN]
        task = _move(tx, task, "pr_submitted", note=f"A new commit, {commit}.", head=head)
    elif build and _has_failed_again(tx, task, build):
        # There and back, so that the assignee hears of the second failure too.
        task = _move(tx, task, "pr_submitted", note="Its build was run again.")
    if build:
        task = _follow_build(tx, task, head, build)
    # Where no move has recorded this commit, record it now, or the next push would not be seen as new.
    if task.routed.head != head:
        tx.record(TaskNoticed(actor=_ACTOR, task=task.id, head=head, build=build.id if build else None))
    return load_board(tx).tasks[task.id]


def _has_failed_again(tx: Transaction, task: Task, build: Build) -> bool:
    had_failed = load_board(tx).workflow.acts_as(task.status) == "ci_failed"
    return had_failed and build.outcome == "ci_failed" and task.routed.build not in ("", build.id)


def _follow_build(tx: Transaction, task: Task, head: str, build: Build) -> Task:
    part = load_board(tx).workflow.acts_as(task.status)
    if part == "pr_submitted" and build.id == task.routed.rejected_build:
        advice = "QA rejected this very build. Push a fix, or run the build again."
        title = "No new build since the rejection"
        _tell_once(tx, task, Notice(key=f"spent {build.id}", to=ASSIGNEE, title=title, advice=advice))
    elif part in _BEFORE_QA:
        task = _move(tx, task, build.outcome, note=build.note, head=head, build=build.id)
        if build.awaits_approval:
            advice = "Approve its run on GitHub."
            notice = Notice(key=f"held {head}", to=FOUNDER, title="A build waits for approval", advice=advice)
            _tell_once(tx, task, notice)
    return task


def _close_merged(tx: Transaction, task: Task) -> None:
    workflow = load_board(tx).workflow
    # A workflow without QA asks only for a green build, and one without CI for nothing.
    last_check = workflow.state_for("qa_pass") or workflow.state_for("ci_passed")
    if not last_check or task.status == last_check:
        _move(tx, task, "done", note=f"Its pull request {task.header.pr} was merged.")
    else:
        advice = f"The task is {task.status}, and stays open. It closes if it comes to {last_check}."
        _tell_once(
            tx, task, Notice(key="merged", to=FOUNDER, title="Merged without QA's pass", advice=advice)
        )


def _move(
    tx: Transaction,
    task: Task,
    part: ActsAs,
    *,
    note: str | None,
    head: str | None = None,
    build: str | None = None,
) -> Task:
    """The task after that move. It stays put where it is there already, or the workflow has no such state."""
    status = load_board(tx).workflow.state_for(part)
    if status not in ("", task.status):
        event = TaskMoved(
            task=task.id,
            note=note,
            head=head,
            build=build,
            lease=task.lease.id if task.lease else None,
            fresh=bool(task.attempts.failures) or None,
        )
        changes.apply(tx, task, event, {"status": status}, actor=_ACTOR)
    return load_board(tx).tasks[task.id]


def _tell_once(tx: Transaction, task: Task, notice: Notice) -> None:
    key = f"{task.header.pr} {notice.key}"  # so that another pull request is told of afresh
    if key in task.routed.notices:
        return
    board = load_board(tx)
    draft = Draft(
        type="task-pr",
        to=board.workflow.recipients(notice.to, board.assignee(task)),
        title=f"{notice.title}: {task.title}",
        body=f"Pull request {task.header.pr} of the task `{task.id}`. {notice.advice}",
        priority=task.header.priority,
        sender=HOUSEKEEPER,
        wake=True,
        cause=task.id,
        rule=key,
    )
    tx.record(TaskNoticed(actor=_ACTOR, task=task.id, notice=key, note=notice.title, sends=(draft,)))
