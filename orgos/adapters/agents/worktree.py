"""A git worktree for one run: on its task's branch, or on one of its own. What holds no work is removed."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orgos.adapters.agents.events import WorkLeft
from orgos.core.runner.assignment import Assignment, Launch
from orgos.core.schedule import runs
from orgos.core.state import alerts
from orgos.features.tasks import qa
from orgos.features.tasks.board import usable_board
from orgos.features.tasks.branches import assigning, checkouts, repository
from orgos.features.tasks.branches.assigning import TaskOfRun
from orgos.features.tasks.branches.checkouts import Checkout
from orgos.features.tasks.branches.repository import Repository, try_git
from orgos.features.tasks.builds import short
from orgos.files import lock, text, write
from orgos.files.errors import OrgosError
from orgos.files.git import git

# Not under .orgos/, which a person may delete and an agent may not write to.
FOLDER = qa.WORKTREES
# A file in the run's folder, which names its worktree for as long as that is there.
MARK = "worktree"


class Worktree(NamedTuple):
    path: Path
    workdir: Path  # the role's workdir, as it is in this worktree
    briefing: str  # for the end of the boot
    also_writable: tuple[Path, ...]  # the main checkout, for a run that is to merge


def add(assignment: Assignment, *, isolated: bool) -> Worktree | None:
    """None for a run that works in its role's workdir itself."""
    launch = assignment.launch
    with launch.company.read() as snap:
        assigned = assigning.task_of_run(snap, launch.run, isolated=isolated)
    if not assigned and not isolated:
        return None
    repo_of_workdir = repository.around(assignment.workdir, assigned.search.base if assigned else "")
    repo_of_branch = assigned.find_repository() if assigned else None
    # Work may begin a new branch. One that is to be reviewed or merged is on another machine, or gone.
    if assigned and not repo_of_branch and assigned.purpose != "work":
        assigned = None
    repo = repo_of_branch or repo_of_workdir
    is_needed_for_task = (
        not isolated and assigned and repo and _needs_worktree(assigned, repo, repo_of_workdir)
    )
    if not (isolated or is_needed_for_task):
        return None
    if not repo or not repo.start():
        raise OrgosError(
            f"isolation: worktree needs a git repository with a commit, and {assignment.workdir} is in none. "
            "Commit there, or remove the key."
        )
    checkout = _check_out(launch, repo, assigned)
    path = Path(checkout.path)
    inside = path
    if repo == repo_of_workdir:  # the workdir may be a folder below the top
        inside = path / assignment.workdir.resolve().relative_to(repo.top)
    inside.mkdir(parents=True, exist_ok=True)
    return Worktree(
        path=path,
        workdir=inside,
        briefing=_briefing(launch, repo, checkout, assigned) if assigned else "",
        also_writable=(repo.top,) if assigned and assigned.purpose == "merge" else (),
    )


def release(launch: Launch, tree: Worktree) -> WorkLeft:
    """Remove what holds no work: the worktree unless it has changes, and each new branch unless it has commits."""
    own = launch.company.own
    checkout = checkouts.load(own, launch.run.id)
    if checkout is None:
        return WorkLeft(worktree=str(tree.path))
    top = Path(checkout.repository)
    branch = repository.current_branch(tree.path)
    if branch and checkout.task and not checkout.is_review:  # the agent may have gone on to one of its own
        branches = {**checkout.branches, checkout.task: branch}
        checkouts.save(own, launch.run.id, checkout.replace(branches=branches))
    if checkout.is_review:
        _drop_saved_reports(launch, tree.path)
    with lock.hold(tree.path.parent / ".lock"):
        # Unforced, git refuses while there are changes. It would not miss commits that are on no branch.
        is_on_a_branch = try_git(tree.path, "for-each-ref", "--count=1", "--contains=HEAD", "refs/heads")
        if not is_on_a_branch or try_git(top, "worktree", "remove", str(tree.path)) is None:
            return WorkLeft(worktree=str(tree.path), branch=branch or None)
        for made, start in checkout.made.items():
            try_git(top, "update-ref", "-d", f"refs/heads/{made}", start)  # only if it still points there
    (launch.folder / MARK).unlink(missing_ok=True)
    return WorkLeft(branch=branch) if Repository(top=top).head(branch) else WorkLeft()


def git_folders(workdir: Path) -> list[Path]:
    """Where a commit made in `workdir` is written. A linked worktree has a second folder, for its index."""
    listed = try_git(workdir, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir") or ""
    return [Path(line) for line in dict.fromkeys(listed.splitlines())]


def _drop_saved_reports(launch: Launch, path: Path) -> None:
    """QA writes its report where it stands. Once the company has a copy, that is no work to keep the worktree for."""
    untracked = try_git(path, "ls-files", "-z", "--others", "--exclude-standard", "*.md") or ""
    with launch.company.read() as snap:
        board = usable_board(snap)
        reports = [task.header.report for task in board.open_tasks() if task.header.report] if board else []
        for name in filter(None, untracked.split("\0")):
            with suppress(OrgosError):
                content = text.read(path, name)
                if any(qa.is_saved(snap, content, report) for report in reports):
                    (path / name).unlink()


def _needs_worktree(assigned: TaskOfRun, repo: Repository, repo_of_workdir: Repository | None) -> bool:
    """Whether a role without `isolation` needs a worktree to be on its task's branch."""
    is_there = repo == repo_of_workdir and repository.current_branch(repo.top) == assigned.task.local_branch
    return bool(repo.start()) and (assigned.purpose == "review" or not is_there)


def _check_out(launch: Launch, repo: Repository, assigned: TaskOfRun | None) -> Checkout:
    path = repo.top / FOLDER / launch.run.id
    checkout = Checkout(repository=str(repo.top), path=str(path), task=assigned.task.id if assigned else "")
    write.create(path.parent / ".gitignore", "*\n")
    with lock.hold(path.parent / ".lock"):  # git trips over another worktree that is half made
        if assigned and assigned.purpose == "review":
            commit = checkouts.commit_to_review(repo, assigned.task)
            git(repo.top, "worktree", "add", "--quiet", "--detach", str(path), commit)
            checkout = checkout.replace(is_review=True)
        else:
            branch = repository.work_branch(assigned.task) if assigned else f"orgos/{launch.run.id}"
            checkout = _check_out_branch(launch, repo, checkout, branch)
    # While the mark is there the worktree is too, so one that a killed scheduler leaves is reported.
    write.replace(launch.folder / MARK, str(path))
    checkouts.save(launch.company.own, launch.run.id, checkout)
    return checkout


def _check_out_branch(launch: Launch, repo: Repository, checkout: Checkout, branch: str) -> Checkout:
    head = repo.head(branch)
    holder = repo.checkout_of(branch)
    if holder and not holder.exists():  # its folder was deleted, and git still counts it
        try_git(repo.top, "worktree", "remove", str(holder))
        holder = repo.checkout_of(branch)
    made = {}  # each new branch, with the commit at which it began
    if head and not holder:
        git(repo.top, "worktree", "add", "--quiet", checkout.path, branch)
    elif not (holder and _take_over(launch, repo, holder, checkout.path)):
        # Git has a branch in one folder only. Where a person or a live run has it, this run branches off.
        branch = f"orgos/{launch.run.id}" if holder else branch
        made[branch] = head or repo.start()
        git(repo.top, "worktree", "add", "--quiet", "-b", branch, checkout.path, made[branch])
    return checkout.replace(made=made, branches={checkout.task: branch} if checkout.task else {})


def _take_over(launch: Launch, repo: Repository, left: Path, path: str) -> bool:
    """Go on in the worktree that an earlier run left, with its uncommitted work. False if `left` is not one."""
    earlier_run = left.name
    mark = runs.folder(launch.company.own, earlier_run) / MARK
    with suppress(OrgosError):
        is_over = not lock.is_held(runs.lock_file(launch.company.own, earlier_run))
        if is_over and text.read(mark.parent, MARK) == str(left):
            git(repo.top, "worktree", "move", str(left), path)
            mark.unlink()
            with launch.company.write() as tx:
                alerts.clear(tx, f"worktree-{earlier_run}")
            return True
    return False


def _briefing(launch: Launch, repo: Repository, checkout: Checkout, assigned: TaskOfRun) -> str:
    task = assigned.task
    base = repo.base()
    if assigned.purpose == "review":
        commit = short(repository.current_commit(Path(checkout.path)))
        place = f"the commit {commit} of the branch {task.local_branch}, which you are to judge"
        advice = f"`git diff {base}...HEAD` shows the change. Commit nothing here."
    else:
        place = f"the branch {checkout.branches[task.id]}"
        advice = (
            "Commit code here, and `task move` hands it in without --pr. It may have an earlier run's work."
        )
    if task.local_branch in checkout.made:
        advice = (
            "This repository had no such branch, so it starts anew. Any earlier commits on it are on another "
            "machine: fetch those before you go on. `task move` hands it in without --pr."
        )
    if assigned.purpose == "merge":
        advice = f"Commit nothing more. Merge it into {base} in the main checkout, which is {repo.top}."
    return (
        f"\n\n## Your worktree\n\nFor the task {task.id}, your folder is a git worktree on {place}. {advice} "
        "To work on another task, claim that, which puts the worktree on its branch. "
        f"The company's own files are in {launch.company.root}.\n"
    )
