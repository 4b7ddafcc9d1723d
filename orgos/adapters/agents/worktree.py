"""`isolation: worktree`: a git worktree and a branch for one run, kept only if they hold work."""

from pathlib import Path
from typing import NamedTuple

from orgos.adapters.agents.events import WorkLeft
from orgos.files import lock, write
from orgos.files.errors import OrgosError
from orgos.files.git import git

# Not under .orgos/, which a person may delete and an agent may not write to.
FOLDER = ".worktrees"
# A file in the run's folder, which names its worktree for as long as that is there.
MARK = "worktree"


class Worktree(NamedTuple):
    repository: Path
    path: Path
    workdir: Path  # the role's workdir, as it is in this worktree
    branch: str
    base: str  # the commit that the branch starts from


def add(workdir: Path, name: str) -> Worktree:
    top = _try_git(workdir, "rev-parse", "--show-toplevel")
    base = _try_git(workdir, "rev-parse", "--verify", "HEAD")
    if top is None or base is None:
        raise OrgosError(
            f"isolation: worktree needs a git repository with a commit, and {workdir} is in none. "
            "Commit there, or remove the key."
        )
    repository = Path(top)
    path = repository / FOLDER / name
    branch = f"orgos/{name}"
    write.create(path.parent / ".gitignore", "*\n")
    with lock.hold(path.parent / ".lock"):  # git trips over another worktree that is half made
        git(repository, "worktree", "add", "--quiet", "-b", branch, str(path), base)
    inside = path / workdir.resolve().relative_to(repository)
    inside.mkdir(parents=True, exist_ok=True)
    return Worktree(repository=repository, path=path, workdir=inside, branch=branch, base=base)


def release(tree: Worktree) -> WorkLeft:
    """Remove what holds no work: the worktree unless it has changes, and the branch unless it has commits."""
    branch = _try_git(tree.path, "symbolic-ref", "--quiet", "--short", "HEAD")
    with lock.hold(tree.path.parent / ".lock"):
        # Unforced, git refuses while there are changes. It would not miss commits that are on no branch.
        if branch is None or _try_git(tree.repository, "worktree", "remove", str(tree.path)) is None:
            return WorkLeft(worktree=str(tree.path), branch=branch or tree.branch)
        # Git deletes it only if it still points at its base.
        deleted = (
            _try_git(tree.repository, "update-ref", "-d", f"refs/heads/{tree.branch}", tree.base) is not None
        )
    return WorkLeft() if deleted and branch == tree.branch else WorkLeft(branch=branch)


def git_folders(workdir: Path) -> list[Path]:
    """Where a commit made in `workdir` is written. A linked worktree has a second folder, for its index."""
    listed = _try_git(workdir, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir") or ""
    return [Path(line) for line in dict.fromkeys(listed.splitlines())]


def _try_git(folder: Path, *arguments: str) -> str | None:
    """None where git refuses."""
    try:
        return git(folder, *arguments).strip()
    except OrgosError:
        return None
