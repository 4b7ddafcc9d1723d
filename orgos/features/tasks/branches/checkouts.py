"""What a run's worktree is on. The record lies in the run's folder, where the run's own commands find it."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from orgos.core.company import Company
from orgos.core.schedule import runs
from orgos.core.state.transaction import HOUSEKEEPER, Transaction
from orgos.features.tasks import changes
from orgos.features.tasks.board import Task, load_board, usable_board
from orgos.features.tasks.branches import repository
from orgos.features.tasks.branches.repository import Repository
from orgos.features.tasks.events import TaskEdited
from orgos.files import text, write
from orgos.files.errors import OrgosError
from orgos.files.git import git
from orgos.files.stored import Stored

_FILE = "checkout.json"


class Checkout(Stored):
    repository: str
    path: str  # of the worktree
    task: str = ""  # that it is on now
    is_review: bool = False  # it is on the commit that QA is to judge, and on no branch
    branches: Mapping[str, str] = {}  # that of each task which the run has worked on
    made: Mapping[str, str] = {}  # the branches made for the run, with the commits that they began at


def load(own: Path, run: str) -> Checkout | None:
    """None for a run that has no worktree."""
    try:
        return Checkout.load(dict(json.loads(text.read(runs.folder(own, run), _FILE))))
    except (OrgosError, ValueError, TypeError):
        return None


def of_this_run(own: Path) -> Checkout | None:
    run = os.environ.get("ORGOS_RUN")
    return load(own, run) if run else None


def save(own: Path, run: str, checkout: Checkout) -> None:
    write.replace(runs.folder(own, run) / _FILE, json.dumps(checkout.dump()))


def enter(company: Company, task: Task) -> str:
    """Put the run's worktree on a task that it has claimed. Returns what to tell it of that, if anything."""
    checkout = of_this_run(company.own)
    branch = repository.work_branch(task)
    if checkout is None:
        return f"Its work is on the branch {branch}." if task.header.branch else ""
    with company.read() as snap:
        workflow = load_board(snap).workflow
    found = Repository(top=Path(checkout.repository), configured_base=workflow.rules.base)
    is_review = workflow.acts_as(task.status) == "ci_passed"
    switch = _enter_review if is_review else _enter_work
    try:
        entered = switch(found, checkout, task)
    except OrgosError as error:
        return f"Its work is on the branch {branch}, but your worktree could not be put on that: {error}"
    if entered is None:
        return ""
    save(company.own, os.environ["ORGOS_RUN"], entered)
    place = "the commit to judge, of its branch" if is_review else "its branch"
    return f"Your worktree is now on {place} {branch}."


def _enter_review(found: Repository, checkout: Checkout, task: Task) -> Checkout | None:
    if not task.local_branch:
        return None
    commit = commit_to_review(found, task)
    if not commit:
        raise OrgosError("it is not in this repository.")
    if commit != repository.current_commit(Path(checkout.path)):
        _require_clean(checkout)
    git(Path(checkout.path), "switch", "--quiet", "--detach", commit)
    return checkout.replace(task=task.id, is_review=True)


def _enter_work(found: Repository, checkout: Checkout, task: Task) -> Checkout | None:
    if checkout.task == task.id and not checkout.is_review:
        return None
    path = Path(checkout.path)
    branch = repository.work_branch(task)
    if checkout.task:
        _require_clean(checkout)
    made = dict(checkout.made)
    if found.head(branch):
        git(path, "switch", "--quiet", branch)
    else:
        made[branch] = found.start()
        # A run that had no task yet takes along what it has done so far.
        git(path, "switch", "--quiet", "--create", branch, made[branch] if checkout.task else "HEAD")
    branches = {**checkout.branches, task.id: branch}
    return checkout.replace(task=task.id, is_review=False, branches=branches, made=made)


def _require_clean(checkout: Checkout) -> None:
    """Git would carry one task's changes over to the next."""
    if git(Path(checkout.path), "status", "--porcelain"):
        raise OrgosError("it has uncommitted changes. Commit them, release the task, and claim it again.")


def commit_to_review(found: Repository, task: Task) -> str:
    """The one that was checked. Where the status was typed by hand, none was, and it is the branch's newest."""
    return task.routed.head if found.has_commit(task.routed.head) else found.head(task.local_branch)


def record_branches(tx: Transaction, run: str) -> None:
    """Write into each task the branch on which this run has left commits for it."""
    checkout = load(tx.clone.own, run)
    if checkout is None:
        return
    for task_id, branch in checkout.branches.items():
        board = usable_board(tx)
        task = board.tasks.get(task_id) if board else None
        if not board or not task or task.status in board.workflow.closed or task.header.branch == branch:
            continue
        found = Repository(top=Path(checkout.repository), configured_base=board.workflow.rules.base)
        head = found.head(branch)
        earlier = found.head(task.header.branch)
        # A branch that the task has is given up only for one with all of its commits, and more.
        goes_further = not earlier or (head != earlier and found.contains(head, earlier))
        if head and goes_further and not found.is_merged(head):
            with suppress(OrgosError):  # its header cannot be edited, and the run's data names the branch
                event = TaskEdited(task=task_id, note=f"The run {run} left commits on {branch}.")
                changes.apply(tx, task, event, {"branch": branch}, actor=HOUSEKEEPER)
