"""The commits that appeared in a user's repository during a run, and its branches that moved. It is only ever read."""

from collections.abc import Mapping
from pathlib import Path

from orgos.files import git
from orgos.files.stored import Stored

MAX_LISTED = 50
_BRANCHES = "refs/heads/"


class Commit(Stored):
    id: str
    subject: str
    files: tuple[str, ...] = ()  # from the top of its repository


class Move(Stored):
    branch: str
    before: str
    after: str = ""  # empty if the branch was deleted


def tips(repository: Path) -> dict[str, str]:
    """The commit that HEAD and each branch is at, by the full name of its ref."""
    try:
        lines = git.git(repository, "show-ref", "--head", "--heads").strip().split("\n")
    except git.GitError:
        return {}  # it has no commit yet, or the run has removed it
    return {ref: commit for commit, _, ref in (line.partition(" ") for line in lines)}


def since(repository: Path, before: Mapping[str, str], after: Mapping[str, str]) -> tuple[Commit, ...]:
    """Newest first, on any branch."""
    old_tips = set(before.values())
    new_tips = set(after.values()) - old_tips
    if not new_tips:
        return ()
    revisions = [*new_tips, *(f"^{tip}" for tip in old_tips)]
    # Each entry is \x01, its id and subject, and its files, with NULs between them.
    options = (f"--max-count={MAX_LISTED}", "--format=%x01%H %s", "--name-only", "-z", "--no-show-signature")
    try:
        log = git.git(repository, "log", *options, "--ignore-missing", "--stdin", stdin="\n".join(revisions))
    except git.GitError:
        return ()
    return tuple(map(_parse, log.split("\x01")[1:]))


def moves(
    repository: Path, before: Mapping[str, str], after: Mapping[str, str], appeared: tuple[Commit, ...]
) -> tuple[Move, ...]:
    """Those that the new commits do not tell of: a fast-forward, a reset, an amend, or a deletion that loses work."""
    new_ids = {commit.id for commit in appeared}
    found = []
    for ref, old_tip in before.items():
        new_tip = after.get(ref, "")
        if new_tip == old_tip or not ref.startswith(_BRANCHES):
            continue
        has_only_grown = new_tip in new_ids and _has_commit(repository, ref, old_tip)
        was_spare = not new_tip and _has_commit(repository, _BRANCHES, old_tip)
        if not has_only_grown and not was_spare:
            found.append(Move(branch=ref.removeprefix(_BRANCHES), before=old_tip, after=new_tip))
    return tuple(found)


def _has_commit(repository: Path, refs: str, commit: str) -> bool:
    """Whether it is in the history of that branch, or of any branch under that prefix."""
    try:
        return bool(git.git(repository, "for-each-ref", "--count=1", f"--contains={commit}", refs))
    except git.GitError:
        return False


def _parse(entry: str) -> Commit:
    heading, *files = entry.split("\0")
    commit_id, _, subject = heading.partition(" ")
    names = (file.removeprefix("\n") for file in files)
    return Commit(id=commit_id, subject=subject, files=tuple(filter(None, names)))
