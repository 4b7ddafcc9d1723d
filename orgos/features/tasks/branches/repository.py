"""Finding the repository that has a task's branch, and asking git about it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.features.tasks.board import Task, load_board
from orgos.features.tasks.task_files import is_branch_name
from orgos.files import paths, text
from orgos.files.errors import OrgosError
from orgos.files.git import git

_USUAL_BASES = ("main", "master")


class Repository(NamedTuple):
    top: Path
    configured_base: str = ""  # `base` in workflow.yaml

    def head(self, branch: str) -> str:
        """The branch's newest commit, or "" where there is no such branch."""
        return self._commit(f"refs/heads/{branch}") if is_branch_name(branch) else ""

    def has_commit(self, commit: str) -> bool:
        return commit.isalnum() and bool(self._commit(commit))

    def start(self) -> str:
        """The commit from which a new branch is made, or "" where the repository has none."""
        return self.head(self.configured_base) or self._commit("HEAD")

    def base(self) -> str:
        """The branch into which finished work is merged."""
        for name in (self.configured_base, *_USUAL_BASES):
            if self.head(name):
                return name
        return current_branch(self.top)

    def contains(self, later: str, earlier: str) -> bool:
        return (
            try_git(self.top, "merge-base", "--is-ancestor", "--end-of-options", earlier, later) is not None
        )

    def is_merged(self, commit: str) -> bool:
        return self.contains(f"refs/heads/{self.base()}", commit)

    def is_squashed(self, commit: str) -> bool:
        """Whether a merge would change nothing, as after a squash. A git before 2.38 cannot tell, and says no."""
        base = f"refs/heads/{self.base()}"
        merged_tree = try_git(self.top, "merge-tree", "--write-tree", base, commit)
        return merged_tree is not None and merged_tree == try_git(self.top, "rev-parse", f"{base}^{{tree}}")

    def checkout_of(self, branch: str) -> Path | None:
        """The one folder in which git lets this branch be checked out, if it is."""
        for entry in (try_git(self.top, "worktree", "list", "--porcelain") or "").split("\n\n"):
            lines = entry.splitlines()
            if f"branch refs/heads/{branch}" in lines:
                return Path(lines[0].removeprefix("worktree "))
        return None

    def _commit(self, name: str) -> str:
        return try_git(self.top, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}") or ""


class Search(NamedTuple):
    """Where a task's repository may be. It is read under the company's lock, and git is asked without it."""

    folders: tuple[Path, ...]
    base: str

    def find(self, branch: str = "", commit: str = "") -> Repository | None:
        """The first that has the branch or, since a merged branch may be deleted, the commit."""
        for folder in self.folders:
            repository = around(folder, self.base)
            if repository and (repository.head(branch) or repository.has_commit(commit)):
                return repository
        return None


def search_for(snap: Snapshot, task: Task) -> Search:
    """Its assignee's workdir. Where that names none, the company's folder and then every role's workdir."""
    board = load_board(snap)
    roles = snap.team.roles
    members = [roles[name] for name in snap.team.members(board.assignee(task)) if name in roles]
    written = [role.header.workdir for role in members if role.header.workdir not in ("", ".")]
    if not written:
        written = ["", *(role.header.workdir for role in roles.values())]
    folders = (snap.root / os.path.expanduser(folder) for folder in written)  # noqa: PTH111 - Path raises
    return Search(folders=tuple(dict.fromkeys(folders)), base=board.workflow.rules.base)


def around(folder: Path, base: str) -> Repository | None:
    """The repository that the folder is in."""
    top = try_git(folder, "rev-parse", "--show-toplevel") if paths.is_folder(folder) else None
    return Repository(top=Path(top), configured_base=base) if top else None


def work_branch(task: Task) -> str:
    """Its `branch`, or else one named after it, which every run finds again even if none got to set the key."""
    if is_branch_name(task.header.branch):
        return task.header.branch
    if re.fullmatch(r"[\w-]+", task.id):
        return f"orgos/{task.id}"
    slug = text.slug(task.id) or "task"
    return f"orgos/{slug}-{text.digest(task.id)}"


def current_branch(folder: Path) -> str:
    """Empty where HEAD is on no branch."""
    return (try_git(folder, "symbolic-ref", "--quiet", "HEAD") or "").removeprefix("refs/heads/")


def current_commit(folder: Path) -> str:
    return try_git(folder, "rev-parse", "--verify", "HEAD") or ""


def try_git(folder: Path, *arguments: str) -> str | None:
    """None where git refuses."""
    try:
        return git(folder, *arguments).strip()
    except OrgosError:
        return None
