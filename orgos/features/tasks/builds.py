"""What a commit, its build and its merge mean for a task, whether GitHub or a local branch tells of them."""

from typing import NamedTuple

from orgos.core.signals.drafts import Draft
from orgos.core.state.roles import FOUNDER
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.tasks import changes
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.events import TaskMoved, TaskNoticed
from orgos.features.tasks.workflow import ASSIGNEE, BEFORE_QA, ActsAs

COMMIT_IN_ID = 12  # characters. Builds' ids are journalled and compared, so their form must not change.
_COMMIT_SHOWN = 7


class Notice(NamedTuple):
    """Something to say of a pull request or a branch, once, that is no move."""

    key: str
    to: str  # as in a state's `tell`
    title: str
    advice: str


class Build(NamedTuple):
    """All the checks of one commit, taken together."""

    outcome: ActsAs  # where it puts a task
    id: str  # a red build keeps its id when a second workflow fails, and gets a new one with a new attempt
    note: str | None = None
    obstacle: Notice | None = None  # why it has no result, where waiting will not bring one


def short(commit: str) -> str:
    return commit[:_COMMIT_SHOWN]


def has_new_commit(task: Task, head: str) -> bool:
    return task.routed.head not in ("", head)


def follow_commit(tx: Transaction, task: Task, head: str, build: Build | None) -> Task:
    """A new commit voids what was said of the commit before it, QA's pass included."""
    if has_new_commit(task, head):
        task = _move(tx, task, "pr_submitted", note=f"A new commit, {short(head)}.", head=head)
    elif build and _has_failed_again(tx, task, build):
        # There and back, so that the assignee hears of the second failure too.
        task = _move(tx, task, "pr_submitted", note="Its build was run again.")
    if build:
        task = _follow_build(tx, task, head, build)
    # Where no move has recorded this commit, record it now, or the next push would not be seen as new.
    if task.routed.head != head:
        tx.record(TaskNoticed(actor=_actor(task), task=task.id, head=head, build=build.id if build else None))
    return load_board(tx).tasks[task.id]


def _has_failed_again(tx: Transaction, task: Task, build: Build) -> bool:
    had_failed = load_board(tx).workflow.acts_as(task.status) == "ci_failed"
    return had_failed and build.outcome == "ci_failed" and task.routed.build not in ("", build.id)


def _follow_build(tx: Transaction, task: Task, head: str, build: Build) -> Task:
    part = load_board(tx).workflow.acts_as(task.status)
    if part == "pr_submitted" and build.id == task.routed.rejected_build:
        remedy = "Push a fix, or run the build again." if task.header.pr else "Commit a fix."
        advice = f"QA rejected this very build. {remedy}"
        title = "No new build since the rejection"
        tell_once(tx, task, Notice(key=f"spent {build.id}", to=ASSIGNEE, title=title, advice=advice))
    elif part in BEFORE_QA:
        task = _move(tx, task, build.outcome, note=build.note, head=head, build=build.id)
        if build.obstacle:
            tell_once(tx, task, build.obstacle)
    return task


def close_merged(tx: Transaction, task: Task) -> None:
    last_check = load_board(tx).workflow.last_check
    if not last_check or task.status == last_check:
        _move(tx, task, "done", note=f"Its {task.code} was merged.")
    else:
        advice = f"The task is {task.status}, and stays open. It closes if it comes to {last_check}."
        tell_once(tx, task, Notice(key="merged", to=FOUNDER, title="Merged without QA's pass", advice=advice))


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
        changes.apply(tx, task, event, {"status": status}, actor=_actor(task))
    return load_board(tx).tasks[task.id]


def is_told(task: Task, notice: Notice) -> bool:
    return _full_key(task, notice) in task.routed.notices


def _full_key(task: Task, notice: Notice) -> str:
    """With the pull request or the branch, so that another is told of afresh."""
    return f"{task.header.pr or task.header.branch} {notice.key}"


def tell_once(tx: Transaction, task: Task, notice: Notice) -> None:
    if is_told(task, notice):
        return
    key = _full_key(task, notice)
    board = load_board(tx)
    draft = Draft(
        type="task-pr",
        to=board.workflow.recipients(notice.to, board.assignee(task)),
        title=f"{notice.title}: {task.title}",
        body=f"The {task.code} of the task `{task.id}`. {notice.advice}",
        priority=task.header.priority,
        sender=HOUSEKEEPER,
        wake=True,
        cause=task.id,
        rule=key,
    )
    tx.record(TaskNoticed(actor=_actor(task), task=task.id, notice=key, note=notice.title, sends=(draft,)))


def _actor(task: Task) -> str:
    return "github" if task.header.pr else HOUSEKEEPER
