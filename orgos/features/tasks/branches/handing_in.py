"""What a move needs to know of a task's branch: which it is, and that the move speaks of the right commit."""

from pathlib import Path

from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import command
from orgos.core.state.transaction import Transaction
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.branches import checkouts, repository, whereabouts
from orgos.features.tasks.branches.repository import Repository
from orgos.features.tasks.builds import short
from orgos.files.errors import OrgosError


def implied_branch(tx: Transaction, task: Task) -> str:
    """The branch on which this run has made commits for the task, or ""."""
    checkout = checkouts.of_this_run(tx.clone.own)
    if checkout is None or checkout.is_review or checkout.task not in ("", task.id):
        return ""
    if task.header.branch and not checkout.task:
        return ""  # the run never went onto the task's own
    found = Repository(top=Path(checkout.repository), configured_base=load_board(tx).workflow.rules.base)
    branch = repository.current_branch(Path(checkout.path))
    head = found.head(branch)
    return branch if head and head != found.start() and not found.is_merged(head) else ""


def checked_head(tx: Transaction, task: Task, status: str) -> str | None:
    """Refuse a move that the branch does not bear out. Gives the commit that the new status speaks of, if it is new."""
    workflow = load_board(tx).workflow
    part = workflow.acts_as(status)
    if part == "ci_passed" and workflow.rules.ci and tx.actor != FOUNDER:
        raise OrgosError(
            f"orgos runs the check of {task.id} itself, and moves it to {status} if that passes."
        )
    found = repository.search_for(tx, task).find(task.local_branch, task.routed.head)
    head = found.head(task.local_branch) if found else ""
    if part == "pr_submitted":
        _require_commits(task, found, head)
        _require_all_committed(tx, task)
        return head
    if workflow.verdict_of(status):
        _require_on_this_machine(tx, task)
        if found:
            _require_seen(tx, task, found)
    if not head or not whereabouts.is_here(tx, task):
        return None  # a branch of that name on another machine is only a copy, and may be an old one
    if part == "done" and workflow.rules.ci and task.routed.head not in ("", head):
        raise OrgosError(
            f"{task.local_branch} has a new commit, {short(head)}, so it goes round again first."
        )
    return head if part == "ci_passed" else None


def _require_on_this_machine(tx: Transaction, task: Task) -> None:
    """A role cannot have tested a commit that is not here. The founder may have, on the other machine."""
    if tx.actor != FOUNDER and not whereabouts.is_here(tx, task) and whereabouts.lacks_commit(tx, task):
        raise OrgosError(
            f"{task.id} is at the commit {short(task.routed.head)}, which this machine does not have. "
            f"{whereabouts.where_it_is(task)} Fetch it into the assignee's workdir, and test that."
        )


def _require_commits(task: Task, found: Repository | None, head: str) -> None:
    if not found or not head:
        raise OrgosError(
            f"there is no branch '{task.local_branch}' in the repository of the assignee's workdir. "
            "Commit the work, and name its branch with --branch NAME."
        )
    if found.is_merged(head) and not task.routed.head:
        raise OrgosError(
            f"{task.local_branch} has no commit that {found.base()} lacks. Commit the work on a branch of its own."
        )


def _require_all_committed(tx: Transaction, task: Task) -> None:
    checkout = checkouts.of_this_run(tx.clone.own)
    if checkout is None or checkout.task != task.id or checkout.is_review:
        return
    if repository.try_git(Path(checkout.path), "status", "--porcelain"):
        raise OrgosError(
            "your worktree has changes that the check would not see. Commit or remove them first."
        )


def _require_seen(tx: Transaction, task: Task, found: Repository) -> None:
    """A run that was given a worktree judges only the commit that it has there."""
    checkout = checkouts.of_this_run(tx.clone.own)
    if checkout is None or not task.routed.head:
        return
    if not found.contains(repository.current_commit(Path(checkout.path)), task.routed.head):
        raise OrgosError(
            f"{task.id} is at the commit {short(task.routed.head)}, which your worktree does not have. "
            f"Get it, and test that: {command('task claim', task.id)}"
        )
