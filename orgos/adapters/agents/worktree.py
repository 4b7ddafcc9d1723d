"""`isolation: worktree`: a git worktree and a branch for one run, kept only if they hold work."""

from pathlib import Path
from typing import NamedTuple

from orgos.files import lock, write
from orgos.files.errors import OrgosError
from orgos.files.git import git

# Not under .orgos/, which a person may delete and an agent may not write to.
FOLDER = ".worktrees"


class Worktree(NamedTuple):
    repository: Path
    path: Path
    workdir: Path  # the role's workdir, as it is in this worktree
    branch: str
    base: str


def add(workdir: Path, name: str) -> Worktree:
    top, base = _git(workdir, "rev-parse", "--show-toplevel"), _git(workdir, "rev-parse", "--verify", "HEAD")
    if top is None or base is None:
        raise OrgosError(
            f"isolation: worktree needs a git repository with a commit, and {workdir} is in none. "
            "Commit there, or remove the key."
        )
    repository = Path(top)
    path, branch = repository / FOLDER / name, f"orgos/{name}"
    write.create(path.parent / ".gitignore", "*\n")
    with lock.hold(path.parent / ".lock"):  # git trips over another worktree that is half made
        git(repository, "worktree", "add", "--quiet", "-b", branch, str(path), base)
    inside = path / workdir.resolve().relative_to(repository)
    inside.mkdir(parents=True, exist_ok=True)
    return Worktree(repository, path, inside, branch, base)


def release(tree: Worktree) -> dict[str, str]:
    """Remove what holds no work. Gives what is left: the `branch`, and the `worktree` if it has more."""
    branch = _git(tree.path, "symbolic-ref", "--quiet", "--short", "HEAD")
    with lock.hold(tree.path.parent / ".lock"):
        # Unforced, git refuses while there are changes. It would not miss commits that are on no branch.
        if branch is None or _git(tree.repository, "worktree", "remove", str(tree.path)) is None:
            return {"worktree": str(tree.path), "branch": branch or tree.branch}
        unused = _git(tree.repository, "update-ref", "-d", f"refs/heads/{tree.branch}", tree.base) is not None
    return {} if unused and branch == tree.branch else {"branch": branch}


def git_folders(workdir: Path) -> list[Path]:
    """Where a commit made in `workdir` is written. A linked worktree has a second folder, for its index."""
    found = _git(workdir, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir") or ""
    return [Path(line) for line in dict.fromkeys(found.splitlines())]


def _git(folder: Path, *arguments: str) -> str | None:
    """None where git refuses."""
    try:
        return git(folder, *arguments).strip()
    except OrgosError:
        return None
